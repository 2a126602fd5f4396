import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { freePorts, startProgram } from '../../../scripts/cluster/processes.mjs';

/** The folder that holds package.json. */
export const root = fileURLToPath(new URL('../../..', import.meta.url));

/**
 * Runs the built `krm-rx serve` on a free port until the test ends, and returns its origin.
 * For example, `await serve('--demo', '--www', folder)`.
 */
export async function serve(...flags: string[]): Promise<string> {
  const { origin, stop } = await startServe(...flags);
  onTestFinished(stop);
  return origin;
}

/** As `serve`, for several tests. The caller stops it. */
export async function startServe(...flags: string[]) {
  const { bin } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const [port] = await freePorts(1);
  const args = [join(root, bin['krm-rx'] ?? bin), 'serve', '--port', String(port), ...flags];
  const origin = `http://127.0.0.1:${port}`;
  const program = await startProgram(process.execPath, args, (output) => output.includes(`:${port}`));
  return { origin, stop: () => program.stop() };
}
