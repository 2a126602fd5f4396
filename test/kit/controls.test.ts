import { describe, expect, it } from 'vitest';
import { fakeCluster } from '../../src/testing/index.js';
import { collection, configMap, inVirtualTime, scope, send } from './support.js';

const a = configMap('a');
const widgets = {
  group: 'example.com',
  version: 'v1',
  resource: 'widgets',
  kind: 'Widget',
  statusSubresource: true,
};
const widget = {
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  metadata: { name: 'w' },
  status: { ready: false },
};
const versionOf = (object) => object.metadata.resourceVersion;

describe('writing as somebody else', () => {
  it('may set the status, and passes hooks, faults and the log by', () => {
    const cluster = fakeCluster({
      resources: [widgets],
      admit: ({ deny }) => deny('no'),
      authorize: () => false,
    });
    cluster.inject({ type: 'lost-request' });
    expect(cluster.create(widget)).toMatchObject({
      metadata: { namespace: 'default', generation: 1 },
      status: { ready: false },
    });
    expect(cluster.patch(widget, { spec: { size: 2 }, status: { ready: true } })).toMatchObject({
      metadata: { generation: 2 },
      status: { ready: true },
    });
    expect(cluster.requests).toEqual([]);
  });

  it("takes a resource's definition as a scope, kind and all", () => {
    const cluster = fakeCluster({ resources: [widgets], objects: [widget] });
    const named = { ...widgets, name: 'w' };
    expect(cluster.patch(named, { spec: { size: 2 } })).toBe(cluster.get(widget));
    cluster.delete(named);
    expect(cluster.list(widgets)).toEqual([]);
  });

  it('creates a missing namespace, unless it is among the objects', () => {
    const given = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'app', labels: { team: 'a' } } };
    const cluster = fakeCluster({ objects: [a, given], namespaces: ['empty'] });
    cluster.create(configMap('b', {}, { namespace: 'new' }));
    const namespaces = { version: 'v1', resource: 'namespaces' };
    expect(cluster.list(namespaces).map(({ metadata }) => metadata.name)).toEqual([
      'app',
      'default',
      'empty',
      'new',
    ]);
    expect(cluster.list({ ...namespaces, labelSelector: 'team' })).toMatchObject([given]);
  });

  it('copies what it is given, and freezes what it returns', () => {
    const cluster = fakeCluster();
    const manifest = configMap('a');
    const stored = cluster.create(manifest);
    Object.assign(manifest.data, { colour: 'blue' });
    expect(stored.data).toEqual({ colour: 'red' });
    expect(() => Object.assign(stored.data, { colour: 'blue' })).toThrow(TypeError);
  });

  it('keeps the UID of a starting object, and never gives it out again', () => {
    const first = configMap('a', {}, { uid: 'given', finalizers: ['example.com/hold'] });
    const cluster = fakeCluster({ objects: [first] });
    expect(cluster.get(a).metadata.uid).toBe('given');
    cluster.delete(a);
    const { metadata, data } = cluster.recreate(a, { metadata: { finalizers: null }, data: { size: '1' } });
    expect(data).toEqual({ size: '1' });
    expect(Object.keys(metadata).sort()).toEqual([
      'creationTimestamp',
      'name',
      'namespace',
      'resourceVersion',
      'uid',
    ]);
    cluster.delete(a);
    expect(new Set(['given', metadata.uid, cluster.create(first).metadata.uid]).size).toBe(3);
  });

  it('gives the same objects in every run', () => {
    const run = () => {
      const cluster = fakeCluster();
      inVirtualTime(({ at }) =>
        at(61_000, () => cluster.create(configMap(undefined, {}, { generateName: 'a-' }))),
      );
      return cluster.list(scope);
    };
    expect(run()).toEqual(run());
    expect(run()[0].metadata.creationTimestamp).toBe('1970-01-01T00:01:01Z');
  });

  const cycle: any = configMap('b');
  cycle.data = cycle;

  it.each([
    [(cluster) => cluster.create(a), 'CONFLICT', /already exists/],
    [(cluster) => cluster.create(widget), 'INVALID_ARGUMENT', /Widget of example.com\/v1.*resources option/],
    [(cluster) => cluster.create({ metadata: { name: 'b' } }), 'INVALID_ARGUMENT', /apiVersion and kind/],
    [(cluster) => cluster.create(configMap('B')), 'INVALID', /metadata.name/],
    [
      (cluster) => cluster.create(configMap('b', { port: 80 })),
      'INVALID_ARGUMENT',
      /data has a value of the wrong type/,
    ],
    [(cluster) => cluster.create(cycle), 'INVALID_ARGUMENT', /cycles/],
    [(cluster) => cluster.patch(a, { spec: {} }), 'INVALID_ARGUMENT', /no field "spec"/],
    [(cluster) => cluster.patch(configMap('b'), {}), 'NOT_FOUND', /"b" not found/],
    [(cluster) => cluster.recreate(a, { data: { 'a b': '' } }), 'INVALID', /data\[a b\]/],
    [(cluster) => cluster.delete(scope), 'INVALID_ARGUMENT', /name is needed/],
    [(cluster) => cluster.list({ ...scope, resource: 'ConfigMap' }), 'SCOPE_INVALID', /not a Kind/],
    [(cluster) => cluster.list({ ...scope, labelSelector: 'a b' }), 'BAD_REQUEST', /label selector/],
    [(cluster) => cluster.setLatency(-1), 'INVALID_ARGUMENT', /latencyMs/],
    [() => fakeCluster({ resources: [widgets, widgets] }), 'INVALID_ARGUMENT', /defined already/],
    [
      () => fakeCluster({ objects: ['a', 'b'].map((name) => configMap(name, {}, { uid: 'u' })) }),
      'INVALID_ARGUMENT',
      /UID u/,
    ],
  ])('names the cause of misuse %#, and changes nothing', (misuse, code, message) => {
    const cluster = fakeCluster({ objects: [a] });
    const before = cluster.list(scope);
    expect(() => misuse(cluster)).toThrow(
      expect.objectContaining({ code, message: expect.stringMatching(message) }),
    );
    expect(cluster.list(scope)).toEqual(before);
  });
});

describe('the logs', () => {
  it('keeps the latest requests', () => {
    const cluster = fakeCluster({ objects: [a], requestLimit: 2 });
    const ids = [];
    cluster.requests$.subscribe(({ id }) => ids.push(id));
    send(cluster, 'GET', '/version');
    send(cluster, 'GET', `/k8s${collection}/b`);
    send(cluster, 'PATCH', `${collection}/a?fieldManager=ui`, { data: null });
    expect(ids).toEqual([1, 2, 3]);
    expect(cluster.requests).toMatchObject([
      { id: 2, verb: 'get', ...scope, name: 'b', status: 404 },
      { id: 3, verb: 'patch', query: { fieldManager: 'ui' }, body: { data: null }, status: 200 },
    ]);
    cluster.clearRequests();
    expect(cluster.requests).toEqual([]);
  });

  it('shows each applied write with its cause, before watches hear of it', () => {
    const cluster = fakeCluster({ objects: [a] });
    const red = cluster.get(a);
    const watch = send(cluster, 'GET', `${collection}?watch=1&resourceVersion=${versionOf(red)}`);
    const writes = [];
    cluster.writes$.subscribe((write) => writes.push({ ...write, heard: watch.lines.length }));
    for (const query of ['?dryRun=All', '', ''])
      send(cluster, 'PATCH', `${collection}/a${query}`, { data: null });
    const empty = cluster.get(a);
    cluster.delete(a);
    expect(writes).toEqual([
      {
        before: red,
        after: empty,
        resourceVersion: versionOf(empty),
        request: cluster.requests[2],
        heard: 0,
      },
      { before: empty, resourceVersion: versionOf(watch.json()[1].object), heard: 1 },
    ]);
  });
});

describe('history', () => {
  it('forgets beyond its limit, for each resource separately', () => {
    const cluster = fakeCluster({ objects: [a], historyLimit: 2 });
    const versions = ['1', '2', '3', '4'].map((size) => versionOf(cluster.patch(a, { data: { size } })));
    const types = (path, version) =>
      send(cluster, 'GET', `${path}?watch=1&resourceVersion=${version}`)
        .json()
        .map(({ type }) => type);
    expect(types(collection, versions[0])).toEqual(['ERROR']);
    expect(types(collection, versions[1])).toEqual(['MODIFIED', 'MODIFIED']);
    expect(types('/api/v1/secrets', versions[0])).toEqual([]);
  });

  it('continues a list from its own version after many others, until that expires', () => {
    const cluster = fakeCluster({ objects: [a, configMap('b')] });
    const b = cluster.get(configMap('b'));
    const [{ metadata }] = send(cluster, 'GET', `${collection}?limit=1`).json();
    const nextPage = () => send(cluster, 'GET', `${collection}?continue=${metadata.continue}`);
    for (let round = 0; round < 20; round++) {
      cluster.recreate(b);
      cluster.create(configMap(`c${round}`));
      send(cluster, 'GET', collection);
    }
    expect(nextPage().json()[0].items).toEqual([{ metadata: b.metadata, data: b.data }]);
    cluster.expireHistory();
    expect(nextPage().status).toBe(410);
  });

  it('sends bookmarks every minute, and just before the timeout', () => {
    const cluster = fakeCluster({ resources: [widgets] });
    let seen, version;
    const end = inVirtualTime(({ at }) => {
      seen = send(cluster, 'GET', `${collection}?watch=1&allowWatchBookmarks=true&timeoutSeconds=90`);
      at(61_000, () => (version = versionOf(cluster.create(widget))));
      at(87_999, () => expect(seen.lines).toHaveLength(1));
    });
    const object = { kind: 'ConfigMap', apiVersion: 'v1', metadata: { resourceVersion: version } };
    expect([end, seen.json().slice(1)]).toEqual([90_000, [{ type: 'BOOKMARK', object }]]);
  });

  it('keeps events in order for every watch when a subscriber writes or watches', () => {
    const cluster = fakeCluster({ objects: [a] });
    const url = `${collection}?watch=1&resourceVersion=${versionOf(cluster.get(a))}`;
    const watches = [];
    cluster.transport({ kind: 'watch', method: 'GET', url, headers: {} }).subscribe((event) => {
      if (!String(event).includes('blue')) return;
      cluster.patch(a, { data: { colour: 'green' } });
      watches.push(send(cluster, 'GET', url));
    });
    watches.push(send(cluster, 'GET', url));
    cluster.patch(a, { data: { colour: 'blue' } });
    const colours = watches.map((seen) => seen.json().map(({ object }) => object.data.colour));
    expect(colours).toEqual(Array(2).fill(['blue', 'green']));
  });
});

describe('the admission hook', () => {
  const answerWith = (admit) => {
    const cluster = fakeCluster({ objects: [a], admit: (review) => admit(review, cluster) });
    const [body] = send(cluster, 'PATCH', `${collection}/a`, { data: { colour: 'blue' } }).json();
    return { ...body, stored: cluster.get(a).data };
  };

  it('can refuse a field', () => {
    expect(answerWith(({ invalid }) => invalid('data[colour]', 'too loud'))).toMatchObject({
      code: 422,
      details: { causes: [{ field: 'data[colour]', message: 'too loud' }] },
      stored: a.data,
    });
  });

  it.each([
    [() => JSON.parse('{'), /SyntaxError/],
    [async () => {}, /must not be async/],
    [({ object }) => (object.data.colour = 1), /data has a value of the wrong type/],
  ])('fails like a broken webhook when it is wrong (%#)', (admit, message) => {
    expect(answerWith(admit)).toMatchObject({
      code: 500,
      message: expect.stringMatching(message),
      stored: a.data,
    });
  });

  it('never overwrites what it wrote itself', () => {
    const race = (_, cluster) => cluster.patch(a, { data: { colour: 'green' } });
    expect(answerWith(race)).toMatchObject({ code: 409, stored: { colour: 'green' } });
  });
});

describe('the authorization hook', () => {
  it('allows nothing when it is async', async () => {
    const cluster = fakeCluster({ objects: [a], authorize: (async () => false) as any });
    const review = JSON.stringify({ spec: { resourceAttributes: { verb: 'get', resource: 'pods' } } });
    for (const response of [
      await cluster.fetch('/api/v1/configmaps'),
      await cluster.fetch('/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', {
        method: 'POST',
        body: review,
      }),
    ]) {
      expect(await response.json()).toMatchObject({
        code: 500,
        message: expect.stringContaining('must not be async'),
      });
    }
  });
});
