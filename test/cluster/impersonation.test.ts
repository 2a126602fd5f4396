import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, inject, test } from 'vitest';
import { kubeconfigUpstream } from '../../src/host/index.js';
import { kubeconfigText, scratchFolder } from '../host/support/files.js';
import { serveProxy } from '../host/support/loopback.js';
import { eventually, sharedCluster } from './support/cluster.js';
import { gatewayOn, scopeFor } from './support/gateway.js';

const cluster = sharedCluster();
const { kubectl } = inject('cluster' as never) as any;

/** Who the API server takes this kubeconfig user for: through the proxy, and through kubectl. */
async function whoAmI(user, options = {}) {
  const folder = scratchFolder();
  const server = { server: cluster.url, 'certificate-authority': folder.write('ca.crt', cluster.ca) };
  const file = folder.write('config', kubeconfigText(server, { token: cluster.tokens.admin, ...user }));
  const host = await serveProxy({
    upstream: await kubeconfigUpstream({ file }),
    actAs: 'host',
    authenticate: () => ({ user: 'alice' }),
    authorize: () => true,
    allowCreate: true,
    ...options,
  });
  const { json } = await host.post('/k8s/apis/authentication.k8s.io/v1/selfsubjectreviews', {});
  const flags = [`--kubeconfig=${file}`, `--cache-dir=${folder.path}`];
  const { stdout } = await promisify(execFile)(kubectl, [...flags, 'auth', 'whoami', '-ojson']);
  return { byProxy: json.status.userInfo, byKubectl: JSON.parse(stdout).status.userInfo };
}

const ZOE = {
  as: 'zoë',
  'as-uid': 'uid-7',
  'as-groups': ['a, b', 'équipe'],
  'as-user-extra': { 'example.com/Team (é) 5%': ['x', 'y, z'], scopes: ['view'] },
};

test("a kubeconfig's impersonation gives the identity that it gives kubectl", async () => {
  const { byProxy, byKubectl } = await whoAmI(ZOE);
  expect(byProxy).toEqual(byKubectl);
  expect(byProxy).toEqual({
    username: 'zoë',
    uid: 'uid-7',
    groups: ['a, b', 'équipe', 'system:authenticated'],
    extra: { 'example.com/team (é) 5%': ['x', 'y, z'], scopes: ['view'] },
  });
});

test('a person who is impersonated inherits nothing of it', async () => {
  const { byProxy } = await whoAmI(ZOE, { actAs: 'impersonate' });
  expect(byProxy).toEqual({ username: 'alice', groups: ['system:authenticated'] });
});

test.each([
  ['system:authenticated', { user: 'guest' }, 'reset'],
  ['system:authenticated', { user: 'system:anonymous' }, 'error FORBIDDEN'],
  ['system:authenticated', { user: 'guest', groups: ['system:unauthenticated'] }, 'error FORBIDDEN'],
  ['system:unauthenticated', { user: 'system:anonymous' }, 'reset'],
  ['system:unauthenticated', { user: 'guest' }, 'error FORBIDDEN'],
])('with a right for %s, a shared watch treats %j as an own one does', async (group, identity, first) => {
  const { scope, allow } = await scopeFor(cluster, 'configmaps');
  await cluster.patch(await allow('other'), { subjects: [{ kind: 'Group', name: group }] });
  await eventually(async () => {
    const spec = { groups: [group], resourceAttributes: { ...scope, verb: 'watch' } };
    const review = await cluster.post('/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
    expect(review.status.allowed).toBe(true);
  });
  for (const sharedWatches of [false, true]) {
    const options = { sharedWatches, allowSystemIdentities: true, authenticate: () => identity };
    const stream = await (await gatewayOn(cluster, options)).stream(scope);
    await eventually(() => expect(stream.summary()).not.toEqual([]));
    expect([sharedWatches, stream.summary()[0]]).toEqual([sharedWatches, first]);
  }
});
