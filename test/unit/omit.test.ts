import { NEVER, of } from 'rxjs';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  LiveResourceStore,
  conditionalEditors,
  createObject,
  machineryPaths,
  metadataSource,
  nativeSource,
  polledSource,
  preview,
} from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { configMap, scope } from '../kit/support.js';
import { listBody, objectAt } from '../support/watch-wire.js';

const APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const ref = { ...scope, name: 'a' };
const omit = [...machineryPaths, ['data', 'large']];
const applied = (name) =>
  configMap(
    name,
    { colour: 'red', large: 'x' },
    { annotations: { [APPLIED]: '{}' }, managedFields: [{ manager: 'kubectl' }] },
  );

function storeOf(source) {
  const store = new LiveResourceStore<any>(source);
  onTestFinished(() => store.close());
  return store;
}

function editing() {
  const cluster = fakeCluster({ objects: [applied('a')] });
  const store = storeOf(cluster.source(scope, { omit }));
  const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
  return { cluster, store, editor };
}

function lastOf(values$) {
  let last;
  values$.subscribe((value) => (last = value));
  return last;
}

function expectOmitted({ metadata, data }) {
  expect(metadata).not.toHaveProperty('managedFields');
  expect(metadata.annotations).toEqual({});
  expect(data ?? {}).not.toHaveProperty('large');
}

describe('omit', () => {
  test.each([
    ['a paged list', nativeSource, {}],
    ['a streaming list', nativeSource, { streamingList: true }],
    ['a metadata source', metadataSource, {}],
  ])('drops its paths from %s and its events, and keeps emptied parents', (_name, source, options) => {
    const cluster = fakeCluster({ objects: [applied('a')], streamingLists: 'served' });
    expect(cluster.get(ref).metadata.managedFields).not.toHaveLength(0);
    const store = storeOf(source({ proxy: '', scope, transport: cluster.transport, omit, ...options }));
    expectOmitted(store.snapshot.objects[0]);

    const { metadata } = cluster.patch(ref, { data: { large: 'y' } });
    cluster.create(applied('b'));
    expect(store.get(metadata.uid).metadata.resourceVersion).toBe(metadata.resourceVersion);
    expect(store.snapshot.objects).toHaveLength(2);
    store.snapshot.objects.forEach(expectOmitted);
  });

  test('drops its paths from a polled list', () => {
    const { transport } = fakeCluster({ objects: [applied('a')] });
    const [object] = storeOf(polledSource({ proxy: '', scope, transport, omit })).snapshot.objects;
    expectOmitted(object);
    expect(object.data).toEqual({ colour: 'red' });
  });

  test('drops its paths from a read', () => {
    const { cluster, store, editor } = editing();
    cluster.holdEvents();
    cluster.patch(ref, { data: { shape: 'round' } });
    editor.set(['data', 'colour'], 'blue');
    editor.save();
    expect(store.snapshot.objects[0].data).toEqual({ colour: 'red', shape: 'round' });
    expectOmitted(store.snapshot.objects[0]);
  });

  test('drops its paths from a preview and from a created object', () => {
    const { store, editor } = editing();
    editor.set(['data', 'colour'], 'blue');
    const { object } = lastOf(preview(editor));
    expectOmitted(object);
    expect(object.data).toEqual({ colour: 'blue' });
    const created = lastOf(createObject(store, configMap('b', { large: 'x' })));
    expect(created.object.data).toEqual({});
  });

  test("applies to objects only: not to a list's own fields, nor to the bookmark that ends a streaming list", () => {
    const cluster = fakeCluster({ objects: [applied('a'), applied('b')], streamingLists: 'served' });
    const omit = [['items'], ['metadata', 'continue'], ['metadata', 'annotations']];
    for (const options of [{ pageSize: 1 }, { streamingList: true }]) {
      const { snapshot } = storeOf(cluster.source(scope, { omit, ...options }));
      expect([snapshot.connection.status, snapshot.objects.length]).toEqual(['live', 2]);
    }
  });

  test('takes any text as a key, and does not look into a list', () => {
    const spec = JSON.parse('{"__proto__":{"a":1,"b":2},"a.b":3,"list":[{"a":4}],"none":null}');
    const body = listBody('5', [objectAt('a@5', { spec })]);
    const transport = ({ kind }) => (kind === 'list' ? of({ status: 200, headers: {} }, body) : NEVER);
    const omit = [['__proto__', 'a'], ['a.b'], ['list', 'a'], ['list', '0'], ['none'], ['toString', 'name']];
    const source = nativeSource({ proxy: '', scope, transport, omit: omit.map((path) => ['spec', ...path]) });
    expect(JSON.stringify(storeOf(source).snapshot.objects[0].spec)).toBe(
      '{"__proto__":{"b":2},"list":[{"a":4}]}',
    );
  });

  test.each<[unknown, string]>([
    ['metadata.managedFields', 'takes a list of paths'],
    [['metadata', 'managedFields'], 'takes a list of paths'],
    [null, 'takes a list of paths'],
    [[['spec', 'containers', 0, 'env']], 'cannot reach into a list'],
    [[['spec', 'containers', { name: 'web' }]], 'cannot reach into a list'],
    [[[]], 'cannot drop apiVersion'],
    [[['kind']], 'cannot drop kind'],
    [[['metadata']], 'cannot drop metadata.uid'],
    [[['metadata', 'name']], 'cannot drop metadata.name'],
    [[['metadata', 'namespace']], 'cannot drop metadata.namespace'],
    [[['metadata', 'resourceVersion']], 'cannot drop metadata.resourceVersion'],
  ])('refuses %j', (omit: any, message) => {
    for (const source of [nativeSource, polledSource, metadataSource]) {
      expect(() => source({ proxy: '', scope, omit })).toThrow(message);
    }
  });

  test('cannot be used to change what hosts and editors protect', () => {
    expect(() => (machineryPaths as any).pop()).toThrow(TypeError);
    expect(() => (machineryPaths[0] as any).pop()).toThrow(TypeError);
  });
});
