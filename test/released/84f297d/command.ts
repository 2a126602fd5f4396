// A script that starts `krm-rx serve` with each flag, and calls its routes.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listen, ref, until } from './shared.js';

const require = createRequire(import.meta.url);
const command = join(
  require.resolve('krm-rx/package.json'),
  '..',
  require('krm-rx/package.json').bin['krm-rx'],
);
const folder = mkdtempSync(join(tmpdir(), 'krm-rx-released-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

async function serve(...flags: string[]) {
  const child = spawn(process.execPath, [command, 'serve', '--port', '0', ...flags], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  process.on('exit', () => child.kill());
  let output = '';
  child.stdout.on('data', (data) => (output += data));
  const origin = (await until(() => /(http:\/\/127\.0\.0\.1:\d+)\//.exec(output)))[1];
  const get = (path: string, accept = '*/*') => fetch(origin + path, { headers: { accept } });
  const post = (path: string, body: object) =>
    fetch(origin + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
  return { get, post, stop: () => child.kill() };
}

assert.match(execFileSync(process.execPath, [command, '--help']).toString(), /^Usage: krm-rx serve/);

writeFileSync(join(folder, 'index.html'), 'the page');
const demo = await serve('--demo', '--pods', '3', '--www', folder, '--native-secrets');
const settings = '/k8s/api/v1/namespaces/default/configmaps/settings';
assert.equal(await (await demo.get('/')).text(), 'the page');
assert.equal(await (await demo.get('/deployments/web', 'text/html')).text(), 'the page');
assert.equal((await demo.get('/missing.js')).status, 404);
assert.equal((await demo.get('/k8s/api/v1/namespaces/default/secrets/credentials')).status, 200);
assert.equal((await demo.get('/k8s/apis/apps/v1/namespaces/default/deployments/web')).status, 200);

const stream = await demo.get('/resource-stream/v1?version=v1&resource=configmaps&namespace=default');
assert.equal(stream.headers.get('x-krm-stream-protocol'), '1');
assert.match(stream.headers.get('content-type') ?? '', /^text\/event-stream/);
await stream.body?.cancel();

assert.equal((await (await demo.get('/demo')).json()).demo, true);
assert.equal(
  (await demo.post('/demo/edit', { scope: ref, path: ['data', 'colour'], value: 'green' })).status,
  204,
);
assert.equal((await (await demo.get(settings)).json()).data.colour, 'green');
for (const action of ['drop-watches', 'expire-history', 'replace', 'delete', 'restore', 'lose-response']) {
  assert.deepEqual([action, (await demo.post(`/demo/${action}`, { scope: ref })).status], [action, 204]);
}
demo.stop();

const cluster = createServer(({ headers }, response) =>
  response
    .setHeader('content-type', 'application/json')
    .end(JSON.stringify({ shown: headers.authorization })),
);
const kubeconfig = {
  clusters: [{ name: 'local', cluster: { server: await listen(cluster) } }],
  users: [{ name: 'me', user: { token: 'mine' } }],
  contexts: [{ name: 'staging', context: { cluster: 'local', user: 'me' } }],
};
writeFileSync(join(folder, 'config'), JSON.stringify(kubeconfig));
const real = await serve('--kubeconfig', join(folder, 'config'), '--context', 'staging');
assert.deepEqual(await (await real.get(settings)).json(), { shown: 'Bearer mine' });
assert.equal((await real.get('/k8s/api/v1/namespaces/default/secrets')).status, 403);
real.stop();
cluster.close();
