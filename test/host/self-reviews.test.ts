import { expect, test } from 'vitest';
import { proxyRig } from './support/loopback.js';

const REVIEWS = '/k8s/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
const scope = { version: 'v1', resource: 'pods', namespace: 'app' };
const REASON = 'RBAC: allowed by RoleBinding "portal" to ServiceAccount "portal/host"';

async function reviewRig(options = {}, status: object = { allowed: true, reason: REASON }) {
  const host = await proxyRig({ allowSelfReviews: true, ...options }, (_, response) =>
    response.writeHead(201, { 'content-type': 'application/json' }).end(JSON.stringify({ status })),
  );
  const ask = (attributes, headers?) =>
    host.post(REVIEWS, { spec: { resourceAttributes: { ...scope, ...attributes } } }, headers);
  return { ...host, ask };
}

test('a review is put to the policy without paths, then to the cluster as the person, and is not audited', async () => {
  const host = await reviewRig({ resources: [{ resource: 'pods' }] });
  const { status, json } = await host.ask({ verb: 'patch' });
  expect([status, json.status]).toEqual([201, { allowed: true, reason: REASON }]);
  expect(host.asked).toEqual([{ identity: expect.anything(), verb: 'patch', scope, paths: [] }]);
  expect(host.seen).toMatchObject([{ url: REVIEWS.slice(4), headers: { 'impersonate-user': 'alice' } }]);
  expect(JSON.parse(host.seen[0].body).spec).toEqual({ resourceAttributes: { ...scope, verb: 'patch' } });
  expect(host.audited).toEqual([]);
});

test('there are no reviews by default', async () => {
  const host = await reviewRig({ allowSelfReviews: undefined });
  expect((await host.ask({ verb: 'get' })).status).toBe(405);
  expect(host.seen).toEqual([]);
});

test.each([
  [{ verb: 'get', resource: 'secrets' }, {}],
  [{ verb: 'get' }, { resources: [{ resource: 'configmaps' }] }],
  [{ verb: 'create' }, { allowDelete: true }],
  [{ verb: 'delete' }, { allowCreate: true }],
  [{ verb: 'update' }, {}],
  [{ verb: '*' }, {}],
  [{ verb: 'get', subresource: 'log' }, {}],
  [{ verb: 'get', subresource: 'exec' }, { subresources: ['pods/log'] }],
  [{ verb: 'patch', subresource: 'log' }, { subresources: ['pods/log'] }],
])('%j is denied unasked under %j', async (attributes, options) => {
  const host = await reviewRig(options);
  expect((await host.ask(attributes)).json.status).toMatchObject({
    allowed: false,
    reason: expect.any(String),
  });
  expect([host.asked, host.seen]).toEqual([[], []]);
});

test('the policy sees a listed subresource, and its refusal is a denial, while its failure is none', async () => {
  const authorize = ({ subresource, verb }) => (verb === 'list' ? JSON.parse('') : subresource === 'log');
  const host = await reviewRig({ subresources: ['pods/log'], authorize });
  expect((await host.ask({ verb: 'get' })).json.status.allowed).toBe(false);
  expect((await host.ask({ verb: 'list' })).status).toBe(500);
  expect(host.seen).toEqual([]);
  expect((await host.ask({ verb: 'get', subresource: 'log' })).json.status.allowed).toBe(true);
});

test("under actAs: 'host', the cluster's words about the host's account are dropped", async () => {
  const host = await reviewRig(
    { actAs: 'host' },
    { allowed: false, reason: REASON, evaluationError: REASON },
  );
  const { json } = await host.ask({ verb: 'get' });
  expect(json.status).toEqual({ allowed: false, evaluationError: "The cluster's authorizer failed." });
});

test('a foreign origin and a malformed question are refused', async () => {
  const host = await reviewRig();
  const answers = await Promise.all([
    host.ask({ verb: 'get' }, { origin: 'https://other.example' }),
    host.ask({}),
    host.ask({ verb: 'get', resource: '*' }),
    host.ask({ verb: 'get', Subresource: 'exec' }),
    host.post(REVIEWS, { spec: { nonResourceAttributes: { path: '/metrics', verb: 'get' } } }),
    host.ask({ verb: 'get', name: 'x'.repeat(300_000) }),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([403, 400, 400, 400, 400, 413]);
  expect([host.asked, host.seen]).toEqual([[], []]);
});
