// Watches and saves through a host whose kubeconfig names a client certificate, which is replaced in between.
// It prints each save's outcome, with the certificate that the API server saw.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { setTimeout } from 'node:timers/promises';
import { LiveResourceStore, commit, conditionalEditors, nativeSource } from 'krm-rx';
import { createHostProxy, fetchUpstream, kubeconfigUpstream } from 'krm-rx/host';
import { fakeCluster } from 'krm-rx/testing';
import { filter, firstValueFrom } from 'rxjs';

const { server, first, second } = JSON.parse(readFileSync('certificates.json', 'utf8'));
const rules = { actAs: 'host', authenticate: () => ({ user: 'alice' }), authorize: () => true };

async function listen(listener) {
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${listener.address().port}`;
}

function install({ cert, key }) {
  writeFileSync('client.crt', cert);
  writeFileSync('client.key', key);
}

let shown;
const metadata = { namespace: 'default', name: 'settings' };
const cluster = fakeCluster({ objects: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata }] });
const api = createHostProxy({ ...rules, upstream: fetchUpstream(cluster.fetch) });
const tls = { ...server, requestCert: true, ca: [first.cert, second.cert] };
const apiServer = https.createServer(tls, (request, response) => {
  shown = request.socket.getPeerCertificate().subject.CN;
  api(request, response);
});

install(first);
writeFileSync(
  'kubeconfig',
  `current-context: test
contexts: [{ name: test, context: { cluster: test, user: test } }]
users: [{ name: test, user: { client-certificate: client.crt, client-key: client.key } }]
clusters:
  - name: test
    cluster:
      server: https://${await listen(apiServer)}/k8s
      certificate-authority-data: ${btoa(server.cert)}`,
);
const host = createHostProxy({ ...rules, upstream: await kubeconfigUpstream({ file: 'kubeconfig' }) });
const proxy = `http://${await listen(http.createServer(host))}/k8s`;
const scope = { version: 'v1', resource: 'configmaps', namespace: 'default' };
const store = new LiveResourceStore(nativeSource({ proxy, scope }));
await firstValueFrom(store.connection$.pipe(filter(({ status }) => status === 'live')));
const editor = conditionalEditors(store).open(store.snapshot.objects[0]);

async function save(colour) {
  editor.set(['data', 'colour'], colour);
  console.log((await firstValueFrom(commit(editor))).type, shown);
}

await save('blue');
install(second);
for (
  const deadline = Date.now() + 60_000;
  shown !== 'second' && Date.now() < deadline;
  await setTimeout(50)
) {
  await (await fetch(`${proxy}/api/v1/namespaces/default/configmaps/settings`)).text();
}
await save('green');
process.exit();
