import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { kubeconfigText, scratchFolder } from '../host/support/files.js';
import { listen, open, recordingServer, send, until } from '../host/support/loopback.js';

// Two installations: one with only what is required, and one with the optional peer too.
let bare, full;

beforeAll(async () => {
  const root = mkdtempSync(join(tmpdir(), 'krm-rx-command-'));
  async function install(name, packages) {
    const outfile = join(root, name, 'cli.mjs');
    const options = { bundle: true, packages: 'external', platform: 'node', format: 'esm' } as const;
    await build({ ...options, entryPoints: ['src/cli/main.ts'], outfile });
    for (const each of packages) {
      const link = join(root, name, 'node_modules', each);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(realpathSync(join('node_modules', each)), link, 'junction');
    }
    return outfile;
  }
  bare = await install('bare', ['rxjs', 'ws']);
  full = await install('full', ['rxjs', 'ws', '@kubernetes/client-node']);
  return () => rmSync(root, { recursive: true });
});

function run(command, args, env = {}) {
  const child = spawn(process.execPath, [command, ...args], { env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (data) => (output[name] += data));
  return {
    child,
    url: () => until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(output.stdout)[0]),
    ended: once(child, 'close').then(([code]) => ({ code, ...output })),
  };
}

async function expectOneLine(running, message) {
  const { code, stdout, stderr } = await running.ended;
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toMatch(/^krm-rx: .*\n$/);
  expect(stderr).toMatch(message);
}

test.each([[['--help']], [['serve', '-h']], [[]]])('%j prints the usage', async (args) => {
  const { code, stdout } = await run(bare, args).ended;
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Usage: krm-rx serve/);
});

test.each(['SIGINT', 'SIGTERM'] as const)(
  '--demo needs no optional peer, and %s stops it with watches open',
  async (signal) => {
    const running = run(bare, ['serve', '--demo', '--port', '0']);
    const url = await running.url();
    expect((await send(url, '/k8s/api/v1/namespaces/default/configmaps/settings')).status).toBe(200);
    (await open(url, '/k8s/api/v1/pods?watch=1')).on('error', () => {});
    await once(new WebSocket(`${url.replace('http', 'ws')}/k8s/api/v1/pods?watch=1`), 'message');
    running.child.kill(signal);
    expect(await running.ended).toMatchObject({ code: 0, stderr: '' });
  },
);

test('--kubeconfig acts as the identity in the file', async () => {
  const cluster = await recordingServer();
  const file = scratchFolder().write('config', kubeconfigText({ server: cluster.url }, { token: 'mine' }));
  const url = await run(full, ['serve', '--kubeconfig', file, '--port', '0']).url();
  await send(url, '/k8s/api/v1/pods');
  expect(cluster.seen.at(-1)).toMatchObject({
    url: '/api/v1/pods',
    headers: { authorization: 'Bearer mine' },
  });
  expect(cluster.seen.at(-1).headers['impersonate-user']).toBeUndefined();
  expect((await send(url, '/demo')).status).toBe(404);
});

test("a credential plugin's prompt is shown, and not repeated in the error", async () => {
  const cluster = await recordingServer();
  const exec = { command: 'sh', args: ['-c', 'echo Enter the code 1234 >&2; exit 3'] };
  const file = scratchFolder().write('config', kubeconfigText({ server: cluster.url }, { exec }));
  const { stderr } = await run(full, ['serve', '--kubeconfig', file, '--port', '0']).ended;
  expect(stderr).toBe(
    `Enter the code 1234\nkrm-rx: Cannot reach the cluster of ${file}: the credential plugin failed: it ended with exit code 3\n`,
  );
});

describe('a failure is one line', () => {
  const withConfig = (command, text) =>
    run(command, ['serve', '--port=0', '--kubeconfig', scratchFolder().write('config', text)]);

  test('no cluster is chosen, whatever KUBECONFIG says', async () => {
    const cluster = await recordingServer();
    const KUBECONFIG = scratchFolder().write('config', kubeconfigText({ server: cluster.url }));
    await expectOneLine(run(full, ['serve', '--port=0'], { KUBECONFIG }), /--demo or --kubeconfig FILE/);
    expect(cluster.seen).toEqual([]);
  });

  test('a missing kubeconfig', async () => {
    const file = join(scratchFolder().path, 'absent');
    await expectOneLine(run(full, ['serve', '--kubeconfig', file]), /absent: no such file/);
  });

  test('a broken kubeconfig', async () => {
    await expectOneLine(withConfig(full, 'clusters: [\n  oops: {'), /not a valid kubeconfig/);
  });

  test('a missing optional peer', async () => {
    const text = kubeconfigText({ server: 'https://cluster.invalid' });
    await expectOneLine(withConfig(bare, text), /npm install @kubernetes\/client-node/);
  });

  test('an unreachable cluster', async () => {
    const server = await listen(createServer().on('connection', (socket) => socket.destroy()));
    await expectOneLine(
      withConfig(full, kubeconfigText({ server })),
      /Cannot reach the cluster of .*config: \w/,
    );
  });

  test('credentials that the cluster rejects', async () => {
    const { url: server } = await recordingServer((_, response) => response.writeHead(401).end());
    await expectOneLine(withConfig(full, kubeconfigText({ server })), /does not accept the credentials/);
  });

  test('a credential plugin that is not installed', async () => {
    const { url: server } = await recordingServer();
    const text = kubeconfigText({ server }, { exec: { command: './absent-plugin' } });
    await expectOneLine(withConfig(full, text), /credential plugin failed: .*absent-plugin/);
  });

  test('a taken port', async () => {
    const { port } = new URL(await listen(createServer()));
    await expectOneLine(run(bare, ['serve', '--demo', '--port', port]), `Port ${port} is already in use`);
  });

  test('a missing --www', async () => {
    const www = join(scratchFolder().path, 'absent');
    await expectOneLine(run(bare, ['serve', '--demo', '--www', www]), /--www must be a folder/);
  });
});
