import { describe, expect, it } from 'vitest';
import { fakeCluster } from '../../src/testing/index.js';
import { collection, configMap, inVirtualTime, send } from './support.js';

const a = configMap('a');

function start() {
  const cluster = fakeCluster({ objects: [a] });
  cluster.inject({ type: 'held-headers', count: Infinity });
  const since = cluster.get(a).metadata.resourceVersion;
  const watch = (query = '') =>
    send(cluster, 'GET', `${collection}?watch=1&resourceVersion=${since}${query}`);
  return { cluster, watch };
}

describe('held headers', () => {
  it('come with the first event, though the server has accepted the watch', () => {
    const { cluster, watch } = start();
    const seen = watch();
    expect(seen.status).toBeUndefined();
    expect(cluster.requests).toMatchObject([{ status: 200, fault: 'held-headers' }]);
    cluster.patch(a, { data: { colour: 'blue' } });
    expect([seen.status, seen.json()]).toMatchObject([200, [{ type: 'MODIFIED' }]]);
  });

  it('come at the end of a quiet watch', () => {
    const { watch } = start();
    inVirtualTime(({ at }) => {
      const seen = watch('&timeoutSeconds=1');
      at(999, () => expect(seen.status).toBeUndefined());
      at(1001, () => expect(seen).toMatchObject({ status: 200, lines: [], ending: 'end' }));
    });
  });

  it.each([
    ['end', { status: 200, ending: 'end' }],
    ['error', { status: undefined, ending: 'error' }],
  ] as const)('of a watch that is dropped by %s give %j', (ending, expected) => {
    const { cluster, watch } = start();
    const seen = watch();
    cluster.dropWatches(ending);
    expect(seen).toMatchObject(expected);
  });

  it('leave room for a fault that is injected later', () => {
    const { cluster, watch } = start();
    cluster.inject({ type: 'status', status: 403 });
    cluster.inject({ type: 'stalled-watch' });
    expect([watch().status, watch().status]).toEqual([403, undefined]);
    expect(cluster.requests.map(({ fault }) => fault)).toEqual(['status', 'stalled-watch']);
  });
});
