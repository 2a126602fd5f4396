import { ChildProcess, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { kubeconfigUpstream, serverUpstream } from '../../src/host/index.js';
import { Entry } from '../../src/host/shared/kubeconfig/entry.js';
import { proxyFor } from '../../src/host/shared/kubeconfig/proxy-url.js';
import { kubeconfigText, scratchFolder } from './support/files.js';
import { SETTINGS, proxyRig, recordingServer, until } from './support/loopback.js';

vi.mock('node:child_process', async (original) => {
  const module: any = await original();
  return { ...module, spawn: vi.fn(module.spawn) };
});

afterEach(() => void vi.useRealTimers());

describe('a plugin that gives no expiry', () => {
  /** The plugin's tokens are 1, 2 and so on. The server refuses those in `revoked`. */
  async function hostWithPlugin(options = {}, firstStep = ':') {
    const [folder, revoked] = [scratchFolder(), new Set<string>()];
    const runs = folder.write('runs', '');
    const cluster = await recordingServer(({ headers }, response) =>
      response.writeHead(revoked.has(headers.authorization.slice('Bearer '.length)) ? 401 : 200).end('{}'),
    );
    const script = `printf x >>"$0"; n=$(($(wc -c <"$0"))); ${firstStep}; echo '{"status":{"token":"'$n'"}}'`;
    const exec = { command: 'sh', args: ['-c', script, runs] };
    const file = folder.write('config', kubeconfigText({ server: cluster.url }, { exec }));
    const host = await proxyRig({ upstream: await kubeconfigUpstream({ file }), ...options });
    const status = async (headers = {}) => (await host.get(SETTINGS, headers)).status;
    return { revoked, status, errors: host.errors, runs: () => readFileSync(runs).length };
  }

  test('runs once, and once more after a burst of 401s', async () => {
    vi.useFakeTimers({ toFake: ['Date', 'performance'] });
    const { revoked, status, runs } = await hostWithPlugin();
    await status();
    vi.advanceTimersByTime(86_400_000);
    expect([await status(), runs()]).toEqual([200, 1]);
    revoked.add('1');
    expect(await Promise.all([status(), status(), status()])).toContain(401);
    expect([await status(), runs()]).toEqual([200, 2]);
  });

  test("is not run because a person's token is refused", async () => {
    const authenticate = () => ({ user: 'alice', token: 'hers' });
    const { revoked, status, runs } = await hostWithPlugin({ actAs: 'token', authenticate });
    revoked.add('hers');
    expect([await status(), await status(), runs()]).toEqual([401, 401, 0]);
  });

  test('is ended when it hangs, and runs again', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
    const { status, runs } = await hostWithPlugin({}, '[ $n = 1 ] && exec sleep 600');
    const first = status();
    await until(() => expect(runs()).toBe(1));
    await vi.advanceTimersByTimeAsync(182_000);
    expect([await first, await status()]).toEqual([504, 200]);
  });

  test('fails the request, and not the process, when no file descriptor is left for it', async () => {
    const { status, errors } = await hostWithPlugin();
    vi.mocked(spawn).mockImplementationOnce(() => {
      const child = new ChildProcess();
      process.nextTick(() => child.emit('error', Object.assign(new Error(), { code: 'EMFILE' })));
      return Object.assign(child, { kill: () => false });
    });
    expect(await status()).toBe(502);
    expect(errors[0].cause.message).toBe('the credential plugin failed: cannot run sh: EMFILE');
  });

  test('is ended when it prints without end', async () => {
    const { status, errors } = await hostWithPlugin({}, 'exec yes hunter2 2>/dev/null');
    expect(await status()).toBe(502);
    expect(errors[0].cause.message).toBe('the credential plugin failed: it printed more than 1 MiB');
  });
});

const server = { server: 'https://127.0.0.1' };
test.each([
  [kubeconfigText({}), 'cluster "test": server must be an https://'],
  [kubeconfigText({ ...server, 'proxy-url': 'ftp://a:hunter2@b' }), 'cluster "test": proxy-url must be'],
  [kubeconfigText(server, { token: ['hunter2'] }), 'user "test": token must be text'],
  [kubeconfigText(server, { 'client-key-data': 'hunter2' }), 'user "test": client-key-data must be PEM'],
  [kubeconfigText(server, { exec: { args: ['hunter2'] } }), 'user "test", exec: command is missing'],
  [kubeconfigText(server, { exec: { command: 'a', args: 'hunter2' } }), 'exec: args must be a list'],
  [kubeconfigText(server, { exec: { command: 'a', args: ['hunter2\0'] } }), 'cannot hold a NUL'],
  [kubeconfigText(server, {}, { contexts: [{ name: 'test' }] }), 'context "test": cluster is missing'],
  [
    kubeconfigText(server, { token: 'TIME' }).replace('"TIME"', ' 2025-01-31T10:00:00Z'),
    'token must be text, so put a time in quotes',
  ],
  ['a: hunter2\n---\nb: 1', 'several YAML documents'],
  [Buffer.from('\uFEFFa: hunter2', 'utf16le'), 'Save it as UTF-8'],
])('a fault is named, and no value quoted (%#)', async (text, message) => {
  const error = await kubeconfigUpstream({ file: scratchFolder().write('config', text) }).catch((e) => e);
  expect(error.message).toContain(message);
  expect(inspect(error)).not.toContain('hunter2');
});

test('a misspelt option is refused, since it would reach another cluster or none', async () => {
  await expect(kubeconfigUpstream({ file: 'config', contex: 'staging' } as any)).rejects.toThrow(
    '"context"?',
  );
  expect(() => serverUpstream({ url: 'https://127.0.0.1', CA: '' } as any)).toThrow('"ca"?');
});

test.each([
  ['https://api.shop.test', '*', true],
  ['https://api.shop.test', 'other.test, SHOP.test ', true],
  ['https://shop.test', 'shop.test', true],
  ['https://api.shop.test', '*.shop.test', true],
  ['https://shop.test', '.shop.test', false],
  ['https://workshop.test', 'shop.test', false],
  ['https://shop.test', 'shop.test:443', true],
  ['https://shop.test:6443', 'shop.test:443', false],
  ['https://shop.test.', ',', false],
  ['https://192.0.2.7', '192.0.2.0/24', true],
  ['https://192.0.2.7', '192.0.2.0/30,192.0.2.0/99,192.0.2.0/,2.7', false],
  ['https://192.0.2.7:6443', '192.0.2.7:6443', true],
  ['https://[2001:db8::1]', '2001:db8::/32', true],
  ['https://[2001:db8::1]', '[2001:db8:0::1]:443', true],
  ['https://localhost', '', true],
  ['https://[::1]', '', true],
  ['http://shop.test', '', true],
])('%s, with no_proxy=%j, goes around HTTPS_PROXY: %s', (url, no_proxy, direct) => {
  const proxy = proxyFor(new URL(url), new Entry({}, '', ''), { HTTPS_PROXY: 'proxy.test:3128', no_proxy });
  expect(proxy).toBe(direct ? undefined : 'http://proxy.test:3128/');
});
