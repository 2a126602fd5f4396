import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { selfSigned } from '../host/support/certificates.js';
import { CLIENT, SERVER, oracle, plugin } from './support/kubeconfig-oracle.js';

const bearer = (token) => ({ authorization: `Bearer ${token}` });
const PLAIN = bearer('plain');
const FILES = { 'client-certificate': 'client.crt', 'client-key': 'client.key' };
const FAILING = plugin({ token: 'hunter2' }, { exitCode: '1' });
const SINCE = { name: 'SINCE', value: '2025-01-31' };
const NO_CA = { 'certificate-authority': '' };
const add = (list, item) => ({ edit: (config) => void config[list].unshift(item) });
const asYaml = (change) => ({ edit: (config) => change(stringify(config)) });

async function both(rig, shape) {
  const file = rig.write(shape);
  return { kubectl: await rig.byKubectl(file), ours: await rig.byUs(file) };
}

test.each<[string, object, unknown]>([
  ['an unused context without a cluster', add('contexts', { name: 'x', context: { cluster: '' } }), PLAIN],
  ['an unused context that is null', add('contexts', { name: 'x', context: null }), PLAIN],
  ['an unused cluster without a server', add('clusters', { name: 'x', cluster: { server: '' } }), PLAIN],
  ['an unused user without a name', add('users', { name: '', user: {} }), PLAIN],
  ['an unused user whose file is missing', add('users', { name: 'x', user: { 'token-file': 'no' } }), PLAIN],
  [
    'empty fields',
    { cluster: { 'proxy-url': '' }, user: { token: 'plain', tokenFile: '', exec: null } },
    PLAIN,
  ],
  ['YAML with a BOM and CRLF', asYaml((text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`), PLAIN],
  ['a repeated key', asYaml((text) => `current-context: old\n${text}`), PLAIN],
  ['names that look like dates', asYaml((text) => text.replaceAll(': test\n', ': 2025-01-31\n')), PLAIN],
  [
    'an unused user whose name looks like a time',
    asYaml((text) => text.replace('users:\n', 'users:\n  - name: 2025-01-31T10:00:00Z\n')),
    PLAIN,
  ],
  ['no server', { cluster: { server: '' } }, 'fails'],

  ['a token file', { user: { tokenFile: 'token' } }, bearer('from-file')],
  ['a stale token beside a file', { user: { token: 'stale', tokenFile: 'token' } }, bearer('from-file')],
  ['a token beside a missing file', { user: { token: 'plain', tokenFile: 'gone' } }, PLAIN],
  ['a token beside an empty file', { user: { token: 'plain', tokenFile: 'empty' } }, PLAIN],
  ['a token where its path belongs', { user: { tokenFile: 'hunter2' } }, 'fails'],
  ['a password', { user: { username: 'zoë', password: 'b' } }, { authorization: 'Basic em/Dqzpi' }],
  ['a name without a password', { user: { username: 'a' } }, { authorization: 'Basic YTo=' }],
  ['a certificate and a token', { user: { ...FILES, token: 'plain' } }, { certificate: 'client', ...PLAIN }],
  [
    'a certificate as data',
    { user: { 'client-certificate-data': btoa(CLIENT.cert), 'client-key-data': btoa(CLIENT.key) } },
    { certificate: 'client' },
  ],
  ['a certificate without its key', { user: { 'client-certificate': 'client.crt' } }, 'fails'],
  ['a key where its path belongs', { user: { ...FILES, 'client-key': 'hunter2'.repeat(99) } }, 'fails'],

  ['an authority as data', { cluster: { ...NO_CA, 'certificate-authority-data': btoa(SERVER.cert) } }, PLAIN],
  [
    'another authority',
    { cluster: { ...NO_CA, 'certificate-authority-data': btoa(selfSigned('other').cert) } },
    'fails',
  ],
  ['no authority', { cluster: NO_CA }, 'fails'],
  ['no verification', { cluster: { ...NO_CA, 'insecure-skip-tls-verify': true } }, PLAIN],
  [
    'no verification, by "yes"',
    asYaml((text) => text.replace('certificate-authority: ca.crt', 'insecure-skip-tls-verify: yes')),
    PLAIN,
  ],
  ['the right server name', { cluster: { 'tls-server-name': 'cluster.test' } }, PLAIN],
  ['a wrong server name', { cluster: { 'tls-server-name': 'other.test' } }, 'fails'],

  ['a plugin that reads its input', { user: { exec: plugin({ token: 'issued' }) } }, bearer('issued')],
  [
    "a plugin's certificate",
    { user: { exec: plugin({ clientCertificateData: CLIENT.cert, clientKeyData: CLIENT.key }) } },
    { certificate: 'client' },
  ],
  ['a token beside a failing plugin', { user: { token: 'plain', exec: FAILING } }, PLAIN],
  [
    'a token file beside a failing plugin',
    { user: { tokenFile: 'token', exec: FAILING } },
    bearer('from-file'),
  ],
  ['a certificate beside a failing plugin', { user: { ...FILES, exec: FAILING } }, { certificate: 'client' }],
  ['a failing plugin', { user: { exec: FAILING } }, 'fails'],
  ['a plugin that gives nothing', { user: { exec: plugin({}) } }, 'fails'],
  ['a plugin that gives only a key', { user: { exec: plugin({ clientKeyData: 'hunter2' }) } }, 'fails'],
  ['a bad expiry', { user: { exec: plugin({ token: 'hunter2', expirationTimestamp: 'soon' }) } }, 'fails'],
  ['a missing plugin', { user: { exec: plugin({}, { command: './gone', args: ['hunter2'] }) } }, 'fails'],
  [
    'a plugin with a variable that looks like a date',
    {
      user: { exec: plugin({ token: 'issued' }, { env: [...plugin({ token: 'issued' }).env, SINCE] }) },
      ...asYaml((text) => text),
    },
    bearer('issued'),
  ],
  [
    'an unknown provider',
    { user: { 'auth-provider': { name: 'other', config: { a: 'hunter2' } } } },
    'fails',
  ],
  [
    'an oidc token that is still good',
    {
      user: {
        'auth-provider': {
          name: 'oidc',
          config: {
            'client-id': 'a',
            'idp-issuer-url': 'unused',
            'id-token': 'e30.eyJleHAiOjk5OTk5OTk5OTl9.x',
          },
        },
      },
    },
    bearer('e30.eyJleHAiOjk5OTk5OTk5OTl9.x'),
  ],
])('%s', async (_, shape, expected) => {
  expect(await both(await oracle(), shape)).toEqual({ kubectl: expected, ours: expected });
});

test.each([{ version: 'v1beta1' }, { interactiveMode: 'Never', provideClusterInfo: true }])(
  'a plugin with %j is told what kubectl tells it',
  async (options) => {
    const rig = await oracle();
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'shop' } }];
    const cluster = { extensions, 'tls-server-name': 'cluster.test', 'proxy-url': rig.proxies.http };
    const file = rig.write({ cluster, user: { exec: plugin({ token: 'issued' }, options) } });
    const told = () => JSON.parse(readFileSync(join(rig.folder.path, 'info.json'), 'utf8'));
    await rig.byKubectl(file);
    const byKubectl = told();
    rig.folder.write('info.json', '');
    await rig.byUs(file);
    expect(told()).toEqual(byKubectl);
  },
);

describe('through a proxy', () => {
  const withLogin = (url, login) => url.replace('//', `//${login}${login && '@'}`);

  test.each([
    ['socks', '127.0.0.1', '', 'socks 127.0.0.1'],
    ['socks', 'cluster.test', '', 'socks cluster.test'],
    ['socks', 'cluster.test', 'me:p%40ss', 'socks cluster.test me:p@ss'],
    ['socks', 'cluster.test', 'stranger:hunter2', undefined],
    ['socks', 'other.test', 'me:hunter2', undefined],
    ['socks', '127.0.0.2', '', undefined],
    ['socks', '[::1]', '', `socks ${'1'.padStart(32, '0')}`],
    ['http', '127.0.0.1', '', 'connect 127.0.0.1'],
    ['http', '[::1]', '', 'connect [::1]'],
    ['http', '[::2]', '', undefined],
    ['http', 'cluster.test', 'me:p%40ss', 'connect cluster.test me:p@ss'],
    ['http', 'other.test', 'me:hunter2', undefined],
  ])('proxy-url of kind %s, to %s, with the login %j', async (kind, host, login, via) => {
    const rig = await oracle();
    const cluster = {
      server: rig.url.replace('127.0.0.1', host),
      'proxy-url': withLogin(rig.proxies[kind], login),
    };
    const expected = via ? { ...PLAIN, certificate: 'client', via } : 'fails';
    const user = { ...FILES, token: 'plain' };
    expect(await both(rig, { cluster, user })).toEqual({ kubectl: expected, ours: expected });
  });

  test("a key that is not the certificate's fails the request, and not the process", async () => {
    const rig = await oracle();
    const user = { 'client-certificate': 'client.crt', 'client-key-data': btoa(SERVER.key) };
    const shape = { cluster: { 'proxy-url': rig.proxies.http }, user };
    expect(await both(rig, shape)).toEqual({ kubectl: 'fails', ours: 'fails' });
  });

  // Only the proxies know cluster.test, so what NO_PROXY exempts is tested without a connection, in test/host.
  test.each<[string, (proxies) => object, string, string?]>([
    ['HTTPS_PROXY', ({ http }) => ({ HTTPS_PROXY: http }), 'connect'],
    ['https_proxy', ({ socks }) => ({ https_proxy: socks }), 'socks'],
    ['both spellings', ({ http, socks }) => ({ HTTPS_PROXY: http, https_proxy: socks }), 'connect'],
    ['no scheme', ({ http }) => ({ HTTPS_PROXY: new URL(http).host }), 'connect'],
    [
      'a NO_PROXY that nearly fits',
      ({ http }) => ({
        HTTPS_PROXY: http,
        NO_PROXY: '.cluster.test, luster.test,cluster.test:1,,10.0.0.0/8',
      }),
      'connect',
    ],
    [
      'a proxy-url, which comes first',
      ({ http }) => ({ HTTPS_PROXY: http, NO_PROXY: '*' }),
      'socks',
      'socks',
    ],
  ])('from the environment: %s', async (_, variables, kind, own) => {
    const rig = await oracle();
    for (const [name, value] of Object.entries(variables(rig.proxies))) vi.stubEnv(name, value);
    const cluster = { server: rig.url.replace('127.0.0.1', 'cluster.test'), 'proxy-url': rig.proxies[own] };
    const expected = { ...PLAIN, via: `${kind} cluster.test` };
    expect(await both(rig, { cluster })).toEqual({ kubectl: expected, ours: expected });
  });

  test('but not from the environment to this machine', async () => {
    const rig = await oracle();
    vi.stubEnv('HTTPS_PROXY', rig.proxies.http);
    expect(await both(rig, {})).toEqual({ kubectl: PLAIN, ours: PLAIN });
  });
});

test.each<[string, object, unknown]>([
  ['an authority beside no verification', { cluster: { 'insecure-skip-tls-verify': true } }, PLAIN],
  [
    'an authority as a file and as data',
    { cluster: { 'certificate-authority-data': btoa(CLIENT.cert) } },
    PLAIN,
  ],
  ['a password beside a token', { user: { token: 'x', username: 'a' } }, { authorization: 'Basic YTo=' }],
  [
    'a plugin without an apiVersion',
    { user: { exec: plugin({ token: 'issued' }, { apiVersion: '' }) } },
    bearer('issued'),
  ],
])('%s works, though kubectl refuses it', async (_, shape, ours) => {
  expect(await both(await oracle(), shape)).toEqual({ kubectl: 'fails', ours });
});
