import { describe, expect, it } from 'vitest';
import { LiveResourceStore, conditionalEditors } from '../../src/index.js';
import { type Fault, fakeCluster } from '../../src/testing/index.js';
import { collection, configMap, inVirtualTime, scope, send } from './support.js';

const a = configMap('a');
const start = (options = {}) => fakeCluster({ objects: [a], ...options });
const paint = (cluster, colour = 'blue') => send(cluster, 'PATCH', `${collection}/a`, { data: { colour } });
const colourOf = (cluster) => cluster.get(a).data.colour;
const watch = (cluster, query = '') =>
  send(
    cluster,
    'GET',
    `${collection}?watch=1&resourceVersion=${cluster.get(a).metadata.resourceVersion}${query}`,
  );
const colours = (seen) => seen.json().map(({ object }) => object.data?.colour);

describe('aiming a fault', () => {
  it('refuses a Kind as its resource, which no request would ever match', () => {
    expect(() => fakeCluster().inject({ type: 'lost-request', resource: 'ConfigMap' })).toThrow(/plural/);
  });

  it('goes by verb, skip and count', () => {
    const cluster = start();
    cluster.inject({ type: 'status', status: 503, verb: 'patch', skip: 1, count: 2 });
    const read = () => send(cluster, 'GET', `${collection}/a`);
    const answers = [paint(cluster), read(), paint(cluster), read(), paint(cluster), paint(cluster)];
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 503, 200, 503, 200]);
    expect(cluster.requests.map(({ fault }) => fault)).toEqual([
      ...Array(2),
      'status',
      undefined,
      'status',
      undefined,
    ]);
  });

  it('goes by resource, namespace and name', () => {
    const cluster = start();
    for (const target of [{ resource: 'secrets' }, { namespace: 'other' }, { name: 'b' }]) {
      cluster.inject({ type: 'status', status: 500, ...target });
    }
    cluster.inject({ type: 'status', status: 403, resource: 'configmaps', namespace: 'app', name: 'a' });
    expect([paint(cluster).status, paint(cluster).status]).toEqual([403, 200]);
  });

  it('lasts until it is withdrawn or cleared', () => {
    const cluster = start();
    const withdraw = cluster.inject({ type: 'status', status: 500, count: Infinity });
    cluster.inject({ type: 'status', status: 503, count: Infinity });
    expect([paint(cluster).status, paint(cluster).status]).toEqual([500, 500]);
    withdraw();
    expect(paint(cluster).status).toBe(503);
    cluster.clearFaults();
    expect(paint(cluster).status).toBe(200);
  });

  it.each([
    [{ type: 'explode' }, /type must be one of/],
    [{ type: 'status' }, /from 400 to 599/],
    [{ type: 'status', status: 200 }, /from 400 to 599/],
    [{ type: 'status', status: 500, verb: 'PATCH' }, /must be one of get, list/],
    [{ type: 'status', status: 410, inStream: true, verb: 'list' }, /must be one of watch\./],
    [{ type: 'dropped-watch', verb: 'patch' }, /must be one of watch\./],
    [{ type: 'dropped-watch', ending: 'gently' }, /"error", "end" or "cut"/],
    [{ type: 'late-write' }, /needs delayMs/],
    [{ type: 'late-write', delayMs: Infinity }, /delayMs must be/],
    [{ type: 'lost-request', count: -1 }, /count must be/],
  ])('refuses %j', (fault, message) => {
    expect(() => start().inject(fault as Fault)).toThrow(message);
  });
});

describe('faults of a request', () => {
  it.each([
    [
      { type: 'status', status: 429, retryAfterSeconds: 3 },
      'red',
      429,
      { status: 429, headers: { 'retry-after': '3' } },
    ],
    [{ type: 'lost-request' }, 'red', undefined, { status: undefined, ending: 'error' }],
    [{ type: 'lost-request', silent: true }, 'red', undefined, { status: undefined, ending: undefined }],
    [{ type: 'lost-response' }, 'blue', 200, { status: undefined, ending: 'error' }],
    [{ type: 'lost-response', silent: true }, 'blue', 200, { status: undefined, ending: undefined }],
    [{ type: 'lost-response', status: 502 }, 'blue', 200, { status: 502, ending: 'end' }],
  ])('%j leaves the object %s', (fault, colour, logged, seen) => {
    const cluster = start();
    cluster.inject(fault as Fault);
    expect(paint(cluster)).toMatchObject(seen);
    expect([colourOf(cluster), cluster.requests[0].status]).toEqual([colour, logged]);
  });

  it('answers a slow read with what was stored when it arrived', () => {
    const cluster = start();
    inVirtualTime(({ at }) => {
      cluster.inject({ type: 'slow-response', delayMs: 100 });
      const read = send(cluster, 'GET', `${collection}/a`);
      cluster.patch(a, { data: { colour: 'blue' } });
      at(99, () => expect(read.status).toBeUndefined());
      at(101, () => expect(read.json()[0].data.colour).toBe('red'));
    });
  });

  it('lands a late write after its sender has been told that it failed', () => {
    const cluster = start();
    inVirtualTime(({ at }) => {
      cluster.inject({ type: 'late-write', delayMs: 100 });
      expect(paint(cluster).ending).toBe('error');
      at(99, () => expect(colourOf(cluster)).toBe('red'));
      at(101, () => expect(colourOf(cluster)).toBe('blue'));
    });
  });

  it('holds a late write to its precondition', () => {
    const cluster = start();
    inVirtualTime(() => {
      cluster.inject({ type: 'late-write', delayMs: 100 });
      send(cluster, 'PATCH', `${collection}/a`, {
        metadata: cluster.get(a).metadata,
        data: { colour: 'blue' },
      });
      cluster.patch(a, { data: { colour: 'green' } });
    });
    expect([colourOf(cluster), cluster.requests[0].status]).toEqual(['green', 409]);
  });

  it('expires a later page of a list, not the first', () => {
    const cluster = start({ objects: [a, configMap('b')] });
    cluster.inject({ type: 'expired-history', verb: 'list' });
    const [{ metadata }] = send(cluster, 'GET', `${collection}?limit=1`).json();
    expect(send(cluster, 'GET', `${collection}?limit=1&continue=${metadata.continue}`).status).toBe(410);
  });
});

describe('faults of a watch', () => {
  it.each([
    ['error', 'error', []],
    ['end', 'end', []],
    ['cut', 'end', [expect.not.stringContaining('\n')]],
  ] as const)('drops it by %s, at once or later', (how, ending, lines) => {
    const cluster = start();
    inVirtualTime(({ at }) => {
      cluster.inject({ type: 'dropped-watch', ending: how });
      cluster.inject({ type: 'dropped-watch', ending: how, afterMs: 100 });
      expect(watch(cluster)).toMatchObject({ status: 200, ending, lines });
      const later = watch(cluster);
      at(99, () => expect(later.ending).toBeUndefined());
      at(101, () => expect(later).toMatchObject({ status: 200, ending, lines }));
    });
    expect(cluster.openWatches).toBe(0);
  });

  it('stalls it past its timeout', () => {
    const cluster = start();
    let seen;
    inVirtualTime(({ at }) => {
      cluster.inject({ type: 'stalled-watch', afterMs: 100 });
      seen = watch(cluster, '&timeoutSeconds=1');
      at(50, () => paint(cluster));
      at(150, () => paint(cluster, 'green'));
    });
    expect([colours(seen), seen.ending, cluster.openWatches]).toEqual([['blue'], undefined, 1]);
  });

  it('makes its events lag', () => {
    const cluster = start();
    inVirtualTime(({ at }) => {
      cluster.inject({ type: 'lagging-watch', delayMs: 100 });
      const seen = watch(cluster);
      expect(seen.status).toBe(200);
      at(10, () => paint(cluster));
      at(109, () => expect(colours(seen)).toEqual([]));
      at(111, () => expect(colours(seen)).toEqual(['blue']));
    });
  });

  it.each([{ type: 'expired-history' }, { type: 'status', status: 410, inStream: true }] as const)(
    'reports %j in the stream',
    (fault) => {
      const cluster = start();
      cluster.inject(fault);
      const seen = watch(cluster);
      expect([seen.status, seen.ending]).toEqual([200, 'end']);
      expect(seen.json()).toMatchObject([{ type: 'ERROR', object: { code: 410, reason: 'Expired' } }]);
    },
  );

  it('holds an echo and all that follows, in order, from new watches too', () => {
    const cluster = start();
    inVirtualTime(({ at }) => {
      const first = watch(cluster);
      cluster.inject({ type: 'held-echo', delayMs: 100 });
      expect(paint(cluster).status).toBe(200);
      const second = watch(cluster);
      at(50, () => paint(cluster, 'green'));
      at(99, () => expect([first, second].map(colours)).toEqual([[], []]));
      at(101, () => expect([first, second].map(colours)).toEqual([['blue', 'green'], ['green']]));
    });
  });

  it('holds events until every hold is released, and sends no bookmark past them', () => {
    const cluster = start();
    inVirtualTime(({ at }) => {
      const seen = watch(cluster, '&allowWatchBookmarks=true');
      const releases = [cluster.holdEvents(), cluster.holdEvents()];
      paint(cluster);
      at(61_000, () => {
        releases[0]();
        expect(seen.lines).toEqual([]);
        releases[1]();
        expect(seen.json().map(({ type }) => type)).toEqual(['MODIFIED', 'BOOKMARK']);
        seen.stop();
      });
    });
  });

  it('leaves no timer for a held echo that nobody waits on', () => {
    const cluster = start();
    const end = inVirtualTime(() => {
      const seen = watch(cluster);
      cluster.inject({ type: 'held-echo', delayMs: 5000 });
      paint(cluster);
      seen.stop();
    });
    expect(end).toBe(0);
  });
});

describe('latency', () => {
  it('takes half before the server acts, and half for the answer and the echo', () => {
    const cluster = start({ latencyMs: 100 });
    inVirtualTime(({ at }) => {
      const [seen, write] = [watch(cluster), paint(cluster)];
      at(49, () => expect(colourOf(cluster)).toBe('red'));
      at(51, () => expect(colourOf(cluster)).toBe('blue'));
      at(99, () => expect([write.status, colours(seen)]).toEqual([undefined, []]));
      at(101, () => expect([write.status, colours(seen)]).toEqual([200, ['blue']]));
    });
  });

  it('can differ by request', () => {
    const cluster = start();
    cluster.setLatency(({ verb }) => (verb === 'patch' ? 100 : 0));
    const end = inVirtualTime(() => {
      paint(cluster);
      expect(send(cluster, 'GET', collection).status).toBe(200);
    });
    expect(end).toBe(100);
  });

  it('lands a write whose sender gave up, and forgets a read', () => {
    const cluster = start({ latencyMs: 100 });
    expect(inVirtualTime(() => send(cluster, 'GET', collection).stop())).toBe(0);
    expect(inVirtualTime(() => paint(cluster).stop())).toBe(50);
    expect(colourOf(cluster)).toBe('blue');
  });
});

describe('an editor', () => {
  it.each([
    [undefined, ['saved'], 'blue', 0],
    [{ type: 'status', status: 403 }, ['refused'], 'red', 1],
    [{ type: 'lost-request' }, ['unknown', 'confirmed'], 'red', 1],
    [{ type: 'lost-response' }, ['unknown', 'confirmed'], 'blue', 0],
    [{ type: 'late-write', delayMs: 10_000 }, ['unknown', 'confirmed'], 'blue', 0],
    [{ type: 'held-echo', delayMs: Infinity }, ['saved', 'confirmed'], 'blue', 0],
  ])('that meets %j reports %j', (fault, expected, colour, changes) => {
    const cluster = start();
    const outcomes = [];
    inVirtualTime(({ at }) => {
      const store = new LiveResourceStore(cluster.source(scope));
      const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
      editor.outcome$.subscribe(({ type }) => outcomes.push(type));
      if (fault) cluster.inject({ ...fault, verb: 'patch' } as Fault);
      editor.set(['data', 'colour'], 'blue');
      editor.save();
      at(20_000, () => {
        expect(editor.state.changes).toHaveLength(changes);
        store.close();
      });
    });
    expect([outcomes, colourOf(cluster)]).toEqual([expected, colour]);
  });
});
