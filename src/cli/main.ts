#!/usr/bin/env node
import { oneLine } from '../api/kubernetes/status.js';
import { parseArguments } from './arguments.js';
import { HELP } from './help.js';
import { serve } from './serve.js';

async function main(): Promise<void> {
  const options = parseArguments(process.argv.slice(2));
  if (options === 'help') return void process.stdout.write(HELP);
  const server = await serve(options, console.log);
  // A write in flight or a credential plugin could otherwise keep the process for a minute.
  const stop = (): void => void server.close().finally(() => process.exit());
  process.once('SIGINT', stop).once('SIGTERM', stop);
  const cluster =
    options.cluster.type === 'demo' ? 'the demo cluster' : `the cluster of ${options.cluster.file}`;
  console.log(`Serving ${cluster} at ${server.url}/`);
}

// A reader that has gone, such as `head`, is no reason to stop serving.
process.stdout.on('error', () => undefined);

main().catch((error: unknown) => {
  console.error(`krm-rx: ${oneLine(error instanceof Error ? error.message : error)}`);
  process.exit(1);
});
