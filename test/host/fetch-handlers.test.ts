import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createFetchGateway, createFetchProxy, fetchUpstream } from '../../src/host/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { CONFIGMAPS, PATCH, SETTINGS, until } from './support/loopback.js';

// What no server stands in front of here: the handlers get a Request, and the tests read the Response.

const ORIGIN = 'https://app.example';
const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'app' } };
const MERGE = { 'content-type': 'application/merge-patch+json' };

function setUp(create: (options) => any = createFetchProxy, options = {}) {
  const cluster = fakeCluster({ objects: [settings] });
  const authenticate = vi.fn<(request: Request) => object>(() => ({ user: 'alice' }));
  const handler = create({
    upstream: fetchUpstream(cluster.fetch),
    actAs: 'host',
    resources: [{ resource: 'configmaps' }],
    authenticate,
    authorize: () => true,
    onError: () => {},
    ...options,
  });
  const call = (path, init?) => handler(new Request(ORIGIN + path, init));
  return { cluster, authenticate, handler, call };
}

function stopClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
}

describe.each([
  ['proxy', createFetchProxy, `${CONFIGMAPS}?watch=1`, { maxWatchMs: 3_600_000 }],
  ['gateway', createFetchGateway, '/resource-stream/v1?version=v1&resource=configmaps&namespace=app', {}],
])('the %s', (_, create, stream, options) => {
  test('leaves another path, and its body, alone', async () => {
    const { handler, authenticate } = setUp(create);
    const request = new Request(`${ORIGIN}/k8sy`, { method: 'POST', body: 'mine' });
    expect([await handler(request), await request.text()]).toEqual([undefined, 'mine']);
    expect(authenticate).not.toHaveBeenCalled();
  });

  test.each(['aborted', 'cancelled'])('ends a stream that is %s, and gives its place back', async (how) => {
    const { cluster, handler, call, authenticate } = setUp(create, { maxStreamsPerIdentity: 1 });
    const abort = new AbortController();
    const request = new Request(ORIGIN + stream, { signal: abort.signal });
    const response = await handler(request);
    await until(() => expect(cluster.openWatches).toBe(1));
    expect(authenticate.mock.calls[0][0]).toBe(request);

    if (how === 'aborted') abort.abort();
    else await response.body.cancel();
    await until(() => expect(cluster.openWatches).toBe(0));
    const next = await call(stream);
    await until(() => expect(cluster.openWatches).toBe(1));
    await next.body.cancel();
  });

  test('starts no watch for a client that has left, and still resolves', async () => {
    const { cluster, call } = setUp(create);
    expect(await call(stream, { signal: AbortSignal.abort() })).toBeInstanceOf(Response);
    await new Promise(setImmediate);
    expect(cluster.requests).toEqual([]);
  });

  test('ends a stream that the server neither reads nor cancels', async () => {
    const { call } = setUp(create, options);
    stopClock();
    const response = await call(stream);
    vi.advanceTimersByTime(300_000);
    await expect(response.text()).rejects.toThrow();
  });
});

test("the proxy takes from the cluster at the reader's pace", async () => {
  let pulled = 0;
  const pull = (controller) => controller.enqueue(new Uint8Array(2 ** 20).fill(++pulled));
  const upstream = fetchUpstream(() => Promise.resolve(new Response(new ReadableStream({ pull }))));
  const reader = (await setUp(createFetchProxy, { upstream }).call(CONFIGMAPS)).body.getReader();
  for (let turn = 0; turn < 100; turn++) await new Promise(setImmediate);
  expect(pulled).toBeLessThan(10);
  while (pulled < 20) expect((await reader.read()).done).toBe(false);
  await reader.cancel();
});

test('a watch that is cut before the cluster has answered is a 504', async () => {
  const never = vi.fn(() => new Promise<Response>(() => {}));
  const { call } = setUp(createFetchProxy, { upstream: fetchUpstream(never), maxWatchMs: 10_000 });
  stopClock();
  const answer = call(`${CONFIGMAPS}?watch=1`);
  await until(() => expect(never).toHaveBeenCalled());
  vi.advanceTimersByTime(11_000);
  expect((await answer).status).toBe(504);
});

test('dot segments are resolved before any rule sees the path', async () => {
  const { call, cluster } = setUp();
  expect((await call(`${CONFIGMAPS}/%2e%2e/secrets`)).status).toBe(403);
  expect(cluster.requests).toEqual([]);
});

test.each([
  [{ origin: ORIGIN }, 409],
  [{ origin: 'http://app.example' }, 403],
  [{ origin: ORIGIN, host: 'other.example' }, 403],
])('a write to an https URL with %j gets %i', async (headers, status) => {
  const init = { method: 'PATCH', headers: { ...MERGE, ...headers }, body: JSON.stringify(PATCH) };
  expect((await setUp().call(SETTINGS, init)).status).toBe(status);
});

describe('a body', () => {
  test('that other code has read says what is wrong', async () => {
    const request = new Request(ORIGIN + SETTINGS, { method: 'PATCH', headers: MERGE, body: '{}' });
    await request.text();
    const answer = await setUp().handler(request);
    expect(await answer.json()).toMatchObject({ code: 500, message: expect.stringContaining('body parser') });
  });

  test.each([
    ['never ends', (controller) => controller.enqueue(new Uint8Array(2 ** 16)), 413],
    ['fails', (controller) => controller.error(new Error('reset')), 400],
  ])('that %s is refused, whatever length it declares', async (_, pull, status) => {
    const headers = { ...MERGE, 'content-length': '2' };
    const init = { method: 'PATCH', headers, body: new ReadableStream({ pull }), duplex: 'half' };
    expect((await setUp().call(SETTINGS, init)).status).toBe(status);
  });

  // No server limits these headers here, so a check that is not linear would outlast the test.
  test.each(['content-type', 'origin'])('with a %s of four million spaces is refused', async (name) => {
    const headers = { ...MERGE, [name]: `a;${' '.repeat(2 ** 22)}b` };
    const { status } = await setUp().call(SETTINGS, { method: 'PATCH', headers, body: '{}' });
    expect(status).toBe(name === 'origin' ? 403 : 415);
  });
});
