import { firstValueFrom } from 'rxjs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';
import { startDemo } from '../../src/cli/demo/demo.js';
import { DEPLOYMENTS, PODS, REPLICA_SETS } from '../../src/cli/demo/workloads.js';
import { LiveResourceStore, conditionalEditors, nativeSource, webSocketTransport } from '../../src/index.js';
import { until } from '../host/support/loopback.js';
import { served } from './support/served.js';

const SETTINGS = { version: 'v1', resource: 'configmaps', namespace: 'default', name: 'settings' };
const WEB = { ...DEPLOYMENTS, namespace: 'default', name: 'web' };
const CONTAINERS = ['spec', 'template', 'spec', 'containers'];

describe('the demo cluster', () => {
  function demo(pods = 0) {
    vi.useFakeTimers();
    const { cluster, stop } = startDemo(pods);
    onTestFinished(() => {
      stop();
      vi.useRealTimers();
    });
    const podsOf = (app) => cluster.list<any>({ ...PODS, labelSelector: `app=${app}` });
    return { cluster, podsOf, status: () => cluster.get<any>(WEB).status };
  }
  const template = (image) => ({ spec: { template: { spec: { containers: [{ name: 'web', image }] } } } });

  test('has as many loose Pods as asked, across namespaces, and keeps them moving', () => {
    const { cluster } = demo(1000);
    const loose = cluster.list(PODS).filter((pod) => !pod.metadata.ownerReferences);
    expect(loose).toHaveLength(1000);
    expect(new Set(loose.map((pod) => pod.metadata.namespace)).size).toBe(8);
    vi.advanceTimersByTime(1000);
    expect(loose.filter((pod) => cluster.get(pod) !== pod)).toHaveLength(10);
  });

  test('lists no Pods at a tick, and restarts those that crashed at the one before', () => {
    const { cluster } = demo(300);
    const list = vi.spyOn(cluster, 'list');
    const written = [];
    cluster.writes$.subscribe(({ after }) => written.push(after.status.containerStatuses[0].ready));
    vi.advanceTimersByTime(2000);
    expect(list.mock.calls.map(([scope]) => scope.resource)).not.toContain('pods');
    expect(written).toEqual([false, false, false, true, true, true, false, false, false]);
  });

  test("gives a Deployment's Pods one ReplicaSet, also after a rollout and a replacement", () => {
    const { cluster, podsOf } = demo();
    const owners = (object) => object.metadata.ownerReferences.map(({ uid }) => uid);
    for (const change of [() => cluster.patch(WEB, template('nginx:2')), () => cluster.recreate(WEB)]) {
      change();
      vi.advanceTimersByTime(7000);
      const sets = cluster.list({ ...REPLICA_SETS, labelSelector: 'app=web' });
      expect(sets.flatMap(owners)).toEqual([cluster.get(WEB).metadata.uid]);
      expect(podsOf('web').flatMap(owners)).toEqual(Array(3).fill(sets[0].metadata.uid));
    }
  });

  test("moves every Deployment's status, and leaves the ConfigMap alone", () => {
    const { cluster } = demo();
    const moved = new Set();
    cluster.writes$.subscribe(({ after }) => after.kind !== 'Pod' && moved.add(after.metadata.name));
    vi.advanceTimersByTime(16_000);
    expect(moved).toEqual(new Set(['api', 'web', 'worker']));
  });

  test('rolls a new image out one Pod at a time', () => {
    const { cluster, podsOf, status } = demo();
    cluster.patch(WEB, template('nginx:2'));
    const steps = [1, 2, 3, 4].map(() => {
      vi.advanceTimersByTime(1000);
      const { observedGeneration, replicas, updatedReplicas, readyReplicas, conditions } = status();
      return [observedGeneration, replicas, updatedReplicas, readyReplicas, conditions[1].reason];
    });
    expect(steps).toEqual([
      [2, 4, 1, 3, 'ReplicaSetUpdated'],
      [2, 4, 2, 3, 'ReplicaSetUpdated'],
      [2, 4, 3, 3, 'ReplicaSetUpdated'],
      [2, 3, 3, 3, 'NewReplicaSetAvailable'],
    ]);
    expect(podsOf('web').map((pod) => pod.spec.containers[0].image)).toEqual(Array(3).fill('nginx:2'));
  });

  test.each([
    [0, 0],
    [5, 5],
    [1e9, 200],
  ])('scales to %i replicas with %i Pods', (replicas, pods) => {
    const { cluster, podsOf, status } = demo();
    cluster.patch(WEB, { spec: { replicas } });
    vi.advanceTimersByTime(2000);
    expect([podsOf('web').length, status().readyReplicas ?? 0]).toEqual([pods, pods]);
  });

  test('removes the Pods of a deleted Deployment, and runs on beside a malformed one', () => {
    const { cluster, podsOf } = demo();
    cluster.patch({ ...WEB, name: 'api' }, { spec: { template: null } });
    cluster.delete(WEB);
    vi.advanceTimersByTime(1000);
    expect([podsOf('web').length, podsOf('api').length]).toEqual([0, 2]);
  });
});

describe('a page on the demo', () => {
  async function page(scope, options = {}, sourceOptions = {}) {
    const server = await served('--demo');
    const backoff = { initialMs: 1 };
    const store = new LiveResourceStore<any>(
      nativeSource({ proxy: `${server.url}/k8s`, scope, backoff, ...sourceOptions }),
    );
    onTestFinished(() => store.close());
    const statuses = [];
    await until(() => expect(store.connection.status).toBe('live'));
    store.connection$.subscribe(({ status }) => statuses.push(status));
    await until(() => expect(store.snapshot.objects).toHaveLength(1));
    const editor = conditionalEditors<any>(store, options).open(store.snapshot.objects[0]);
    const act = async (name, body?) => (await server.post(`/demo/${name}`, body)).status;
    return { server, store, editor, statuses, act, save: () => firstValueFrom(editor.save()) };
  }

  test.each([
    [['spec', 'replicas'], -1, 'spec.replicas'],
    [['spec', 'replicas'], 'three', 'spec.replicas'],
    [[...CONTAINERS, 1, 'image'], '', 'spec.template.spec.containers[1].image'],
    [[...CONTAINERS, 1, 'name'], 'web', 'spec.template.spec.containers[1].name'],
    [[...CONTAINERS, 0, 'env', 0, 'name'], '', 'spec.template.spec.containers[0].env[0].name'],
    [
      [...CONTAINERS, 0, 'ports', 0, 'containerPort'],
      70_000,
      'spec.template.spec.containers[0].ports[0].containerPort',
    ],
    [CONTAINERS, [], 'spec.template.spec.containers'],
    [['spec', 'selector', 'matchLabels', 'app'], 'other', 'spec.selector'],
    [['spec', 'template', 'metadata', 'labels', 'app'], 'other', 'spec.template.metadata.labels'],
  ])('gets a 422 for a Deployment with %j set to %j', async (path, value, field) => {
    const { editor, save } = await page(WEB, { precondition: 'fields' });
    editor.set(path, value);
    expect(await save()).toMatchObject({ type: 'refused', error: { httpStatus: 422, causes: [{ field }] } });
  });

  test('can have somebody else edit a field, also within a list', async () => {
    const { editor, act } = await page(WEB);
    const path = [...CONTAINERS, { name: 'metrics' }, 'image'];
    expect(await act('edit', { scope: WEB, path, value: 'theirs' })).toBe(204);
    expect(await act('edit', { scope: WEB, path: ['metadata', 'labels', 'app'], value: null })).toBe(204);
    await until(() => expect(editor.state.server.metadata.labels).toBeUndefined());
    const images = editor.state.server.spec.template.spec.containers.map(({ image }) => image);
    expect(images).toEqual(['nginx:1.27', 'theirs']);
  });

  test.each([
    ['HTTP', {}],
    ['a WebSocket', { transport: webSocketTransport({ WebSocket }) }],
  ])('resumes a dropped watch and lists again after an expiry, over %s', async (_, sourceOptions) => {
    const { act, statuses } = await page(SETTINGS, {}, sourceOptions);
    const backToLive = () => until(() => expect(statuses.slice(1).at(-1)).toBe('live'));
    await act('drop-watches');
    await backToLive();
    expect(statuses.splice(1)).not.toContain('syncing');
    await act('expire-history');
    await until(() => expect(statuses).toContain('syncing'));
    await backToLive();
  });

  test('can lose the response to one write, which lands', async () => {
    const { editor, act, save } = await page(SETTINGS, { autoConfirm: false });
    await act('lose-response');
    await act('lose-response');
    editor.set(['data', 'colour'], 'red');
    expect((await save()).type).toBe('unknown');
    await until(() => expect(editor.state.server.data.colour).toBe('red'));
    expect((await firstValueFrom(editor.confirm())).type).toBe('confirmed');
    editor.set(['data', 'colour'], 'green');
    expect((await save()).type).toBe('saved');
  });

  test('can hold the echo of a write whose response is lost too', async () => {
    const { editor, act, save } = await page(SETTINGS, { autoConfirm: false });
    await act('hold-echo');
    await act('lose-response');
    editor.set(['data', 'colour'], 'red');
    expect((await save()).type).toBe('unknown');
    // A further round trip would have let an echo through.
    await act('hold-echo');
    expect(editor.state.server.data.colour).toBe('blue');
    await firstValueFrom(editor.confirm());
    expect(editor.state.lastSave).toBe('stored');
  });

  test('can replace, delete and restore the object', async () => {
    const { store, editor, act } = await page(SETTINGS);
    const { data } = editor.state.server;
    const body = { scope: SETTINGS };
    await act('replace', body);
    await until(() => expect(editor.state.removed?.replacedBy).toBeDefined());
    expect(await act('restore', body)).toBe(409);
    await act('delete', body);
    await until(() => expect(store.snapshot.objects).toEqual([]));
    expect(await act('restore', body)).toBe(204);
    await until(() => expect(store.snapshot.objects).toMatchObject([{ data }]));
  });
});

describe('the controls', () => {
  test('say that this is the demo', async () => {
    const { json } = await (await served('--demo')).get('/demo');
    expect(json).toMatchObject({ demo: true, actions: expect.arrayContaining(['edit', 'restore']) });
  });

  test('take a POST from their own origin alone', async () => {
    const server = await served('--demo');
    expect(
      (await server.post('/demo/delete', { scope: SETTINGS }, { origin: 'https://a.example' })).status,
    ).toBe(403);
    expect((await server.get('/demo/drop-watches')).status).toBe(405);
    expect((await server.get('/k8s/api/v1/namespaces/default/configmaps/settings')).status).toBe(200);
  });

  test.each([
    ['constructor', {}, 404, /actions are edit/],
    ['delete', undefined, 400, /needs a scope/],
    ['delete', { scope: { ...SETTINGS, name: 'absent' } }, 404, /no such object/],
    ['delete', { scope: { ...SETTINGS, resource: 'ConfigMap' } }, 400, /lowercase plural/],
    ['restore', { scope: { ...SETTINGS, name: 'absent' } }, 404, /can be restored/],
    ['edit', { scope: SETTINGS, path: 'data.colour', value: '' }, 400, /needs a path/],
    ['edit', { scope: SETTINGS, path: ['data', 'colour'] }, 400, /needs a value/],
    ['edit', { scope: SETTINGS, path: ['data', 'colour'], value: 5 }, 400, /ConfigMap/],
    ['edit', { scope: WEB, path: [...CONTAINERS, 7, 'image'], value: '' }, 400, /no item \[7\]/],
  ])('refuse %s with %j', async (action, body, code, message) => {
    const { json } = await (await served('--demo')).post(`/demo/${action}`, body);
    expect(json).toMatchObject({ code, message: expect.stringMatching(message) });
  });
});
