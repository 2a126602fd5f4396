import { readFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { KubeConfig } from '@kubernetes/client-node';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { inClusterUpstream, kubeconfigUpstream, serverUpstream } from '../../src/host/index.js';
import { selfSigned } from './support/certificates.js';
import { kubeconfigText, scratchFolder } from './support/files.js';
import { SETTINGS, proxyRig, recordingServer, until } from './support/loopback.js';

const SERVER = selfSigned('cluster');

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

/** A TLS server that answers with the credentials it was shown. */
function tlsCluster() {
  const server = https.createServer({ ...SERVER, requestCert: true, rejectUnauthorized: false });
  const answer = ({ headers, socket }, response) => {
    const certificate = socket.getPeerCertificate().subject?.CN;
    const shown = { certificate, authorization: headers.authorization, as: headers['impersonate-user'] };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(shown));
  };
  return recordingServer(answer, server, 'https');
}

async function hostWith(user, options = {}, folder = scratchFolder(), ca = SERVER.cert) {
  const cluster = await tlsCluster();
  folder.write('ca.crt', ca);
  const file = folder.write(
    'config',
    kubeconfigText({ server: cluster.url, 'certificate-authority': 'ca.crt' }, user),
  );
  const host = await proxyRig({ upstream: await kubeconfigUpstream({ file }), actAs: 'host', ...options });
  return { ...host, seen: cluster.seen, shown: async () => (await host.get(SETTINGS)).json };
}

function writeCertificate(folder, name) {
  const { cert, key } = selfSigned(name);
  folder.write('client.crt', cert);
  folder.write('client.key', key);
  return { 'client-certificate': 'client.crt', 'client-key': 'client.key' };
}

const IMPERSONATION = {
  as: 'admin',
  'as-uid': '7',
  'as-groups': ['a', 'b'],
  'as-user-extra': { 'x/y': ['1'] },
};

const impersonationIn = ({ headersDistinct }) =>
  Object.fromEntries(Object.entries(headersDistinct).filter(([name]) => name.startsWith('impersonate-')));

const freezeClocks = () => vi.useFakeTimers({ toFake: ['Date', 'performance'] });

describe('a kubeconfig', () => {
  test('gives a token, over one connection for many requests', async () => {
    freezeClocks();
    const host = await hostWith({ token: 'static' });
    expect(await host.shown()).toEqual({ authorization: 'Bearer static' });
    vi.advanceTimersByTime(5000);
    await host.shown();
    expect(host.seen[1].socket).toBe(host.seen[0].socket);
  });

  test('gives a client certificate, and follows its renewal', async () => {
    freezeClocks();
    const folder = scratchFolder();
    const host = await hostWith(writeCertificate(folder, 'first'), { actAs: 'impersonate' }, folder);
    expect(await host.shown()).toEqual({ certificate: 'first', as: 'alice' });
    writeCertificate(folder, 'second');
    vi.advanceTimersByTime(5000);
    expect(await host.shown()).toEqual({ certificate: 'second', as: 'alice' });
    await until(() => expect(host.seen[0].socket.destroyed).toBe(true));
  });

  test('gives a token file, and follows its rotation', async () => {
    freezeClocks();
    const folder = scratchFolder();
    folder.write('token', 'first\n');
    const host = await hostWith({ tokenFile: 'token' }, {}, folder);
    expect(await host.shown()).toEqual({ authorization: 'Bearer first' });
    folder.write('token', 'second\n');
    vi.advanceTimersByTime(61_000);
    expect(await host.shown()).toEqual({ authorization: 'Bearer second' });
  });

  test('runs a credential plugin once for a burst, and again when its token has expired', async () => {
    freezeClocks();
    const folder = scratchFolder();
    const runs = folder.write('runs', '');
    const expirationTimestamp = new Date(Date.now() + 600_000).toISOString();
    const script = `const fs = require('fs'); fs.appendFileSync(process.argv[2], 'x');
      const token = 'run-' + fs.statSync(process.argv[2]).size;
      console.log(JSON.stringify({ status: { token, expirationTimestamp: '${expirationTimestamp}' } }));`;
    folder.write('bin/plugin.cjs', `#!/usr/bin/env node\n${script}`, 0o700);
    const host = await hostWith({ exec: { command: './bin/plugin.cjs', args: [runs] } }, {}, folder);
    await Promise.all([host.shown(), host.shown(), host.shown()]);
    vi.advanceTimersByTime(300_000);
    expect(await host.shown()).toEqual({ authorization: 'Bearer run-1' });
    vi.advanceTimersByTime(301_000);
    expect(await host.shown()).toEqual({ authorization: 'Bearer run-2' });
    expect(readFileSync(runs, 'utf8')).toBe('xx');
  });

  test("keeps a broken plugin's output from the browser and the log", async () => {
    const host = await hostWith({ exec: { command: process.execPath, args: ['-p', '"hunter" + 2'] } });
    expect(await host.shown()).toMatchObject({ code: 502, message: 'The cluster cannot be reached.' });
    expect(host.errors[0].cause.message).toBe('the credential plugin failed: it printed no JSON');
    expect(inspect(host.errors)).not.toContain('hunter2');
  });

  test("shows nothing of the host's beside a person's token", async () => {
    const folder = scratchFolder();
    const user = { ...writeCertificate(folder, 'host'), token: 'host', ...IMPERSONATION };
    const authenticate = () => ({ user: 'alice', token: 'hers' });
    const host = await hostWith(user, { actAs: 'token', authenticate }, folder);
    expect(await host.shown()).toEqual({ authorization: 'Bearer hers' });
    expect(impersonationIn(host.seen[0])).toEqual({});
  });

  test('makes the host the user that it names, with all that it says of them', async () => {
    const host = await hostWith({ token: 'host', ...IMPERSONATION });
    await host.shown();
    expect(impersonationIn(host.seen[0])).toEqual({
      'impersonate-user': ['admin'],
      'impersonate-uid': ['7'],
      'impersonate-group': ['a', 'b'],
      'impersonate-extra-x%2fy': ['1'],
    });
  });

  test('impersonates nobody when those fields are empty', async () => {
    const host = await hostWith({
      token: 'host',
      as: '',
      'as-uid': '',
      'as-groups': [],
      'as-user-extra': null,
    });
    await host.shown();
    expect(impersonationIn(host.seen[0])).toEqual({});
  });

  test('impersonates the person in place of the user that it names', async () => {
    const options = { actAs: 'impersonate', authenticate: () => ({ user: 'alice' }) };
    const host = await hostWith({ token: 'host', ...IMPERSONATION }, options);
    expect(await host.shown()).toEqual({ authorization: 'Bearer host', as: 'alice' });
    expect(impersonationIn(host.seen[0])).toEqual({ 'impersonate-user': ['alice'] });
  });

  test('sends nothing to a server that its authority did not sign', async () => {
    const host = await hostWith({ token: 'host' }, {}, scratchFolder(), selfSigned('other').cert);
    expect(await host.shown()).toMatchObject({ code: 502 });
    expect(host.seen).toEqual([]);
  });

  test('uses the context that is asked for', async () => {
    const cluster = await recordingServer();
    const text = kubeconfigText(
      { server: cluster.url },
      { username: 'a', password: 'b' },
      { 'current-context': '' },
    );
    const upstream = await kubeconfigUpstream({
      file: scratchFolder().write('config', text),
      context: 'test',
    });
    await (await proxyRig({ upstream })).get(SETTINGS);
    expect(cluster.seen[0].headers.authorization).toBe('Basic YTpi');
  });

  const server = { server: 'https://cluster.invalid' };
  test.each([
    ['users:\n- user:\n    token: hunter2\n  x: [', /not a valid kubeconfig \(line \d\)/],
    ['', /not a valid kubeconfig/],
    ['just text', /no current context/],
    [kubeconfigText(server, {}, { 'current-context': 'gone' }), /no context "gone"\. Its contexts: test\./],
    [kubeconfigText(server, {}, { clusters: [] }), /no cluster "test"/],
    [kubeconfigText(server, {}, { users: [] }), /no user "test"/],
    [kubeconfigText({ server: 'ftp://cluster.invalid' }), /must be an https/],
    [kubeconfigText(server, { 'as-groups': ['a'] }), /as-groups needs as/],
    [kubeconfigText(server, { 'as-uid': '7' }), /as-uid needs as/],
    [kubeconfigText(server, { 'as-user-extra': { a: ['b'] } }), /as-user-extra needs as/],
    [kubeconfigText(server, { as: ['a'] }), /as must be a name/],
    [kubeconfigText(server, { as: 'a', 'as-uid': 7 }), /as-uid must be text/],
    [kubeconfigText(server, { as: 'a', 'as-groups': 'b' }), /as-groups must be a list/],
    [kubeconfigText(server, { as: 'a', 'as-groups': ['b\nc'] }), /as-groups must be a list/],
    [kubeconfigText(server, { as: 'a', 'as-user-extra': { k: 'hunter2' } }), /as-user-extra must be a map/],
  ])('%j is refused, without quoting it', async (text, message) => {
    const error = await kubeconfigUpstream({ file: scratchFolder().write('config', text) }).catch((e) => e);
    expect(error.message).toMatch(message);
    expect(inspect(error)).not.toContain('hunter2');
  });

  test.each([undefined, 'config', {}, { file: '' }])(
    'must be named as { file }, not as %j',
    async (options: any) => {
      await expect(kubeconfigUpstream(options)).rejects.toThrow(/file is required/);
    },
  );
});

test("a server's token may end in a line break, as one read from a file does", async () => {
  const cluster = await recordingServer();
  const host = await proxyRig({ upstream: serverUpstream({ url: cluster.url, token: () => 'read\n' }) });
  await host.get(SETTINGS);
  expect(cluster.seen.map(({ headers }) => headers.authorization)).toEqual(['Bearer read']);
});

describe('in a cluster', () => {
  test("the Pod's service account is used", async () => {
    const [cluster, folder] = [await tlsCluster(), scratchFolder()];
    const account = 'var/run/secrets/kubernetes.io/serviceaccount';
    folder.write(join(account, 'ca.crt'), SERVER.cert);
    folder.write(join(account, 'token'), 'projected');
    vi.stubEnv('KUBERNETES_SERVICE_HOST', '127.0.0.1');
    vi.stubEnv('KUBERNETES_SERVICE_PORT', new URL(cluster.url).port);
    const { loadFromCluster } = KubeConfig.prototype;
    vi.spyOn(KubeConfig.prototype, 'loadFromCluster').mockImplementation(function (this: KubeConfig) {
      loadFromCluster.call(this, folder.path);
    });
    const host = await proxyRig({ upstream: await inClusterUpstream() });
    expect((await host.get(SETTINGS)).json).toEqual({ authorization: 'Bearer projected', as: 'alice' });
  });

  test('outside a Pod there is a clear error', async () => {
    vi.stubEnv('KUBERNETES_SERVICE_HOST', '');
    await expect(inClusterUpstream()).rejects.toThrow(/Not running in a Pod/);
  });
});
