import { onTestFinished } from 'vitest';
import { parseArguments } from '../../../src/cli/arguments.js';
import { serve } from '../../../src/cli/serve.js';
import { send } from '../../host/support/loopback.js';

/** Runs `krm-rx serve` in this process until the test ends. */
export async function served(...args: string[]) {
  const lines: string[] = [];
  const options = parseArguments(['serve', '--port=0', ...args]) as any;
  const { url, close } = await serve(options, (line) => lines.push(line));
  onTestFinished(close);
  const post = (path, body?, headers = {}) =>
    send(url, path, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json', origin: url, ...headers },
    });
  return { url, lines, post, get: (path, headers = {}) => send(url, path, { headers }) };
}
