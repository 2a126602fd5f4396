// A host with a proxy and a gateway, and a page that saves through each.
import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { LiveResourceStore, commit, conditionalEditors, gatewaySource, nativeSource } from 'krm-rx';
import {
  type Access,
  type AuditEvent,
  type GatewayOptions,
  type HostOptions,
  type HostProxyOptions,
  type Identity,
  type Upstream,
  createGateway,
  createHostProxy,
  fetchUpstream,
  inClusterUpstream,
  kubeconfigUpstream,
  serverUpstream,
  validateNativeMergePatch,
} from 'krm-rx/host';
import { fakeCluster } from 'krm-rx/testing';
import { firstValueFrom as first } from 'rxjs';
import { type ConfigMap, listen, ref, scope, settings, until } from './shared.js';

interface Employee extends Identity {
  team: string;
}

const cluster = fakeCluster({
  objects: [settings, { ...settings, kind: 'Secret', data: { password: btoa('x') } }],
});
const [asked, audited]: [Access<Employee>[], AuditEvent[]] = [[], []];
const rules: HostOptions<Employee> = {
  actAs: 'host',
  authenticate: (request) =>
    request.socket.remoteAddress && !request.headers['x-guest'] ? { user: 'alice', team: 'web' } : null,
  authorize: async (access) => asked.push(access) > 0 && access.identity.team === 'web',
  audit: (event) => audited.push(event),
};
// One object configures both handlers, so each gets the other's keys, and some that neither knows.
const shared = {
  ...rules,
  upstream: fetchUpstream(cluster.fetch),
  resources: [{ resource: 'configmaps' }, { resource: 'secrets' }],
  editing: true,
  allowCreate: true,
  port: 8080,
};
const proxyOptions: HostProxyOptions<Employee> = { ...shared, resources: [{ resource: 'configmaps' }] };
const gatewayOptions: GatewayOptions<Employee> = shared;
const [proxy, gateway] = [createHostProxy(proxyOptions), createGateway(gatewayOptions)];
const server = createServer((request, response) =>
  proxy(request, response, () => gateway(request, response, () => response.writeHead(418).end())),
);
const origin = await listen(server.on('upgrade', proxy.upgrade));
const asPage = (url: string, init: RequestInit) =>
  fetch(url, { ...init, headers: [...new Headers(init.headers), ['origin', origin]] });

const url = `${origin}/resource-stream/v1`;
const sources = {
  blue: nativeSource<ConfigMap>({ proxy: `${origin}/k8s`, scope, fetch: asPage }),
  pink: gatewaySource<ConfigMap>({ url, scope, fetch: asPage }),
};
for (const [colour, source] of Object.entries(sources)) {
  const store = new LiveResourceStore(source);
  await until(() => store.connection.status === 'live');
  const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
  editor.set(['data', 'colour'], colour);
  assert.equal((await first(commit(editor))).type, 'committed');
  assert.equal(cluster.get<ConfigMap>(ref)?.data.colour, colour);
  store.close();
}
await until(() => audited.length === 2);
for (const {
  user,
  verb,
  outcome,
  httpStatus,
  paths,
  dryRun,
  scope: { name },
} of audited) {
  assert.deepEqual(
    [user, verb, outcome, httpStatus < 300, paths, dryRun, name],
    ['alice', 'patch', 'accepted', true, [['data', 'colour']], false, 'settings'],
  );
}
assert.deepEqual(asked.find(({ verb }) => verb === 'patch')?.paths, [['data', 'colour']]);

const secrets = new LiveResourceStore(gatewaySource({ url, scope: { ...scope, resource: 'secrets' } }));
const { state } = conditionalEditors(secrets).open(await until(() => secrets.snapshot.objects[0]));
assert.deepEqual([state.server.data, state.redacted], [undefined, [{ path: ['data', 'password'], rev: 1 }]]);
secrets.close();

const status = async (path: string, init: RequestInit = {}) => (await asPage(origin + path, init)).status;
const object = '/k8s/api/v1/namespaces/default/configmaps/settings';
assert.equal(await status(object, { headers: { 'x-guest': '1' } }), 401);
assert.equal(await status('/k8s/api/v1/namespaces/default/secrets'), 403);
assert.equal(await status('/elsewhere'), 418);

assert.deepEqual(
  validateNativeMergePatch('{"metadata":{"uid":"u","resourceVersion":"1"},"data":{"a":"b"}}'),
  [['data', 'a']],
);
const own: Upstream = serverUpstream({ url: origin, token: async () => 'token' });
assert.equal(own.kind, 'Upstream');
export const later: (() => Promise<Upstream>)[] = [
  inClusterUpstream,
  () => kubeconfigUpstream({ file: 'config', context: undefined }),
];

server.close();
server.closeAllConnections();
