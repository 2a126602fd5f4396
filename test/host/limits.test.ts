import { once } from 'node:events';
import http from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { serverUpstream } from '../../src/host/index.js';
import { CONFIGMAPS, PATCH, SETTINGS, proxyRig, recordingServer, textOf, until } from './support/loopback.js';

const LARGE = JSON.stringify(PATCH).padEnd(200_000);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Stops the clock. Unlike `until`, the wait that it returns leaves the clock alone. */
function stopClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  return async (holds) => {
    while (!holds()) await new Promise(setImmediate);
  };
}

describe('uploads', () => {
  /** Sends all but the last byte of a body. */
  function stall(host, body = LARGE) {
    const headers = { 'content-type': 'application/merge-patch+json', 'content-length': body.length };
    const request = http.request(host.url + SETTINGS, { method: 'PATCH', headers, agent: false });
    onTestFinished(() => void request.destroy());
    request.on('error', () => {}).write(body.slice(0, -1));
    const answer = new Promise<any>((resolve) => request.on('response', resolve));
    return { request, finish: () => request.end(body.slice(-1)), answer };
  }

  test('one user has eight large ones at a time, which block neither small ones nor other users', async () => {
    const host = await proxyRig();
    const reach = stopClock();
    const uploads = times(9, () => stall(host));
    // Each has a deadline, and the ninth a limit to its wait as well.
    await reach(() => vi.getTimerCount() === 10);
    vi.advanceTimersByTime(10_000);
    const refused = await Promise.race(uploads.map(({ answer }) => answer));
    expect([refused.statusCode, refused.headers['retry-after']]).toEqual([429, '5']);
    expect(host.audited).toMatchObject([{ user: 'alice', outcome: 'refused', httpStatus: 429 }]);

    expect((await host.patch(SETTINGS, PATCH)).status).toBe(200);
    expect((await host.patch(SETTINGS, LARGE, { 'x-user': 'bob' })).status).toBe(200);
    for (const { request } of uploads) request.destroy();
    expect((await host.patch(SETTINGS, LARGE)).status).toBe(200);
  });

  test('a burst of large ones takes turns, and all arrive', async () => {
    const host = await proxyRig();
    const answers = await Promise.all(times(30, () => host.patch(SETTINGS, LARGE)));
    expect(answers.map(({ status }) => status)).toEqual(times(30, () => 200));
    expect(host.seen.every(({ body }) => body === LARGE)).toBe(true);
  });

  test('a body has a minute to arrive', async () => {
    const host = await proxyRig();
    const reach = stopClock();
    const [slow, stalled] = times(2, () => stall(host, JSON.stringify(PATCH)));
    await reach(() => vi.getTimerCount() === 2);
    vi.advanceTimersByTime(59_999);
    slow.finish();
    expect((await slow.answer).statusCode).toBe(200);
    vi.advanceTimersByTime(1);
    expect(JSON.parse(await textOf(await stalled.answer))).toMatchObject({ code: 408, reason: 'Timeout' });
    expect(host.seen).toHaveLength(1);
  });
});

describe('requests to the cluster', () => {
  /** A proxy whose cluster answers only when the test does. */
  async function slowRig() {
    const host = await proxyRig({ maxStreamsPerIdentity: 200 }, () => {});
    const ask = (user, path = SETTINGS) => {
      const request = http.get(host.url + path, { headers: { 'x-user': user }, agent: false });
      onTestFinished(() => void request.destroy());
      return request.on('error', () => {});
    };
    return { host, ask };
  }

  test('one person has 25 at a time, and all people 100', async () => {
    const { host, ask } = await slowRig();
    const reach = stopClock();
    times(30, () => ask('alice'));
    await reach(() => host.asked.length === 30 && host.seen.length >= 25);
    times(80, (index) => ask(`user-${index}`));
    await reach(() => host.asked.length === 110 && host.seen.length >= 100);
    ask('bob', `${CONFIGMAPS}?watch=1`);
    await reach(() => host.seen.some(({ url }) => url.includes('watch')));
    expect(host.seen).toHaveLength(101);
    expect(host.seen.filter(({ headers }) => headers['impersonate-user'] === 'alice')).toHaveLength(25);

    for (const { response } of host.seen) response.end('{}');
    await reach(() => host.seen.length === 111);
  });

  test('watches take no turn, even when the cluster holds their headers', async () => {
    const { host, ask } = await slowRig();
    times(101, () => ask('alice', `${CONFIGMAPS}?watch=1`));
    await until(() => expect(host.seen).toHaveLength(101));
    ask('alice');
    await until(() => expect(host.seen).toHaveLength(102));
  });

  test('a write that never has its turn is a 429, and is not sent later', async () => {
    const { host, ask } = await slowRig();
    const reach = stopClock();
    times(25, () => ask('alice'));
    await reach(() => host.seen.length === 25);
    const answer = host.patch(SETTINGS, PATCH);
    await reach(() => host.asked.length === 26);
    vi.advanceTimersByTime(10_000);
    expect((await answer).status).toBe(429);
    expect(host.audited).toMatchObject([{ outcome: 'refused', httpStatus: 429 }]);

    host.seen[0].response.end('{}');
    ask('alice');
    await reach(() => host.seen.length === 26);
    expect(host.seen[25].method).toBe('GET');
  });

  test('an answer that is slow to end keeps nobody waiting', async () => {
    const { host, ask } = await slowRig();
    const reach = stopClock();
    const begun = times(25, () => once(ask('alice'), 'response'));
    await reach(() => host.seen.length === 25);
    for (const { response } of host.seen) response.write('{');
    await Promise.all(begun);
    ask('alice');
    vi.advanceTimersByTime(1000);
    await reach(() => host.seen.length > 25);
    expect(host.seen).toHaveLength(26);
  });
});

describe('an upstream that is a function', () => {
  test('is called at the first request, once for a burst, and again only after it failed', async () => {
    const cluster = await recordingServer();
    const cause = new Error('no kubeconfig');
    const upstream = vi
      .fn(async () => serverUpstream({ url: cluster.url }))
      .mockImplementationOnce(() => {
        throw cause;
      })
      .mockResolvedValueOnce({} as any);
    const [host, other] = [await proxyRig({ upstream }), await proxyRig({ upstream })];
    expect(upstream).not.toHaveBeenCalled();

    const failed = [await host.get(SETTINGS), await host.get(SETTINGS)];
    expect(failed.map(({ json }) => json.message)).toEqual(times(2, () => 'The cluster cannot be reached.'));
    expect(host.errors.map((error) => error.cause.message)).toEqual([
      'no kubeconfig',
      expect.stringContaining('must return an upstream'),
    ]);

    const answers = await Promise.all([host.get(SETTINGS), host.get(SETTINGS), other.get(SETTINGS)]);
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(upstream).toHaveBeenCalledTimes(3);
  });
});
