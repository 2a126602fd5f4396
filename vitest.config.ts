import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

// The limits are far above what a test needs. They end a hang, and never judge speed.
const common = { testTimeout: 180_000, hookTimeout: 180_000, expect: { requireAssertions: true } };

// Examples import the package by name, and are tested without a build.
const alias = Object.entries({
  'krm-rx': 'src/index.ts',
  'krm-rx/angular': 'src/angular/index.ts',
  'krm-rx/host': 'src/host/index.ts',
  'krm-rx/testing': 'src/testing/index.ts',
  'krm-rx/testing/msw': 'src/testing/msw.ts',
}).map(([name, path]) => ({
  find: new RegExp(`^${name}$`),
  replacement: fileURLToPath(new URL(path, import.meta.url)),
}));

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...common,
          name: 'default',
          alias,
          setupFiles: 'test/support/property-seed.ts',
          include: ['test/**/*.test.ts'],
          exclude: ['test/cluster/**', 'test/browser/**', 'test/package/**'],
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
      {
        test: {
          ...common,
          name: 'package',
          include: ['test/package/**/*.test.ts'],
          // Installing from git fetches every development dependency and builds.
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
