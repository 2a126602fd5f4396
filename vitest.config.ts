import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

// The limits are far above what a test needs. They end a hang, and never judge speed.
const common = { testTimeout: 180_000, hookTimeout: 180_000, expect: { requireAssertions: true } };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...common,
          name: 'default',
          // Examples import the package by name, and are tested without a build.
          alias: { 'krm-rx/host': fileURLToPath(new URL('src/host/index.ts', import.meta.url)) },
          include: ['test/**/*.test.ts'],
          exclude: ['test/cluster/**', 'test/browser/**'],
        },
      },
      {
        test: {
          ...common,
          name: 'cluster',
          include: ['test/cluster/**/*.test.ts'],
          globalSetup: 'test/cluster/support/global-setup.ts',
          fileParallelism: false,
        },
      },
      {
        test: {
          ...common,
          expect: { ...common.expect, poll: { timeout: 90_000, interval: 20 } },
          name: 'browser',
          include: ['test/browser/**/*.test.ts'],
          globalSetup: 'test/browser/support/global-setup.ts',
          fileParallelism: false,
        },
      },
    ],
  },
});
