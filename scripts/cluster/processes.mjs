import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';

const START_LIMIT_MS = 120_000;

/** Distinct loopback ports that were free a moment ago. */
export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  return ports;
}

/** Starts a program and resolves once `isReady(output)` is true. The program ends with this process. */
export async function startProgram(path, args, isReady) {
  const child = spawn(path, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (data) => (output = (output + data).slice(-4000)));
  }
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  let running = true;
  const exited = once(child, 'close').finally(() => {
    running = false;
    process.off('exit', kill);
  });

  const deadline = Date.now() + START_LIMIT_MS;
  while (!(await isReady(output))) {
    if (!running || Date.now() > deadline) {
      kill();
      throw new Error(`${path} did not become ready. Its last output:\n${output}`);
    }
    await delay(100);
  }
  return {
    output: () => output,
    exited,
    async stop(signal = 'SIGKILL') {
      child.kill(signal);
      await exited;
    },
  };
}
