import { createServer } from 'node:http';
import { firstValueFrom, lastValueFrom, toArray } from 'rxjs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { startControllers } from '../../scripts/cluster/controllers.mjs';
import { startKubelet } from '../../scripts/cluster/kubelet.mjs';
import { startCluster } from '../../scripts/cluster/start-cluster.mjs';
import { createHostProxy, serverUpstream } from '../../src/host/index.js';
import {
  LiveResourceStore,
  canI,
  conditionIs,
  formatSelector,
  matchesSelector,
  nativeSource,
  podLogs,
  rolledOut,
  scaleObject,
  waitFor,
  webSocketTransport,
} from '../../src/index.js';
import { readManifests } from '../../src/yaml/index.js';
import { PASTES } from '../support/pasted-manifests.js';
import { listen } from '../host/support/loopback.js';
import { clusterAt, eventually } from './support/cluster.js';

// Controllers would disturb other files' objects, so this one has its own cluster.
let started, cluster, controllers, kubelet;
const held = new Set<string>();
beforeAll(async () => {
  started = await startCluster();
  cluster = clusterAt(started.info);
  controllers = await startControllers(started.info);
  kubelet = await startKubelet(started.info, { mayStart: (pod) => !held.has(pod.metadata.namespace) });
}, 240_000);
afterAll(async () => {
  await kubelet?.stop();
  await controllers?.stop();
  await started?.stop();
});

const DEPLOYMENTS = { group: 'apps', version: 'v1', resource: 'deployments' };
const PODS = { version: 'v1', resource: 'pods' };

/** A namespace, and a host that impersonates whoever a source names. */
async function portal(options = {}) {
  const namespace = await cluster.namespace();
  const audited: any[] = [];
  const proxy = createHostProxy({
    upstream: serverUpstream({ url: cluster.url, ca: cluster.ca, token: cluster.tokens.admin }),
    actAs: 'impersonate',
    authenticate: ({ headers }) => ({ user: String(headers['x-user']) }),
    authorize: () => true,
    audit: (event) => audited.push(event),
    allowSelfReviews: true,
    subresources: ['pods/log', 'deployments.apps/scale'],
    ...options,
  });
  const url = await listen(createServer(proxy).on('upgrade', proxy.upgrade));
  const sourceAs = (user, scope, overWebSocket = false) => {
    const send = (to, init) => fetch(to, { ...init, headers: { ...init.headers, 'x-user': user } });
    class Socket extends WebSocket {
      constructor(to) {
        super(to, { headers: { 'x-user': user } });
      }
    }
    const transport = overWebSocket ? webSocketTransport({ WebSocket: Socket, fetch: send }) : undefined;
    return nativeSource({ proxy: `${url}/k8s`, scope: { ...scope, namespace }, fetch: send, transport });
  };
  const grant = (user, { group = '', resource }, verbs, subresource = '') =>
    cluster.grant(user, namespace, { group, resource: resource + subresource, verbs });
  return { namespace, audited, sourceAs, grant };
}

function adminStore(scope) {
  const store = new LiveResourceStore(nativeSource({ proxy: '', scope, fetch: cluster.fetchAs() }));
  onTestFinished(() => store.close());
  return store;
}

async function workload(namespace, replicas, resource = 'deployments') {
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web:1' }] } };
  const collection = `/apis/apps/v1/namespaces/${namespace}/${resource}`;
  const spec = { replicas, selector: { matchLabels: labels }, template };
  const object = await cluster.post(collection, { metadata: { name: 'web' }, spec });
  return { object, path: `${collection}/web` };
}

describe('canI', () => {
  test("gives each person's own rights, by verb, subresource and name, and is not audited", async () => {
    const { namespace, sourceAs, grant, audited } = await portal();
    await grant('alice', DEPLOYMENTS, ['patch'], '/scale');
    const binding = await grant('bob', DEPLOYMENTS, ['patch']);
    await cluster.patch(binding.replace('rolebindings', 'roles'), {
      rules: [{ apiGroups: ['apps'], resources: ['deployments'], verbs: ['patch'], resourceNames: ['web'] }],
    });
    const ask = async (user, question) =>
      (await firstValueFrom(canI(sourceAs(user, DEPLOYMENTS), question))).type;

    expect(await ask('alice', { verb: 'patch', subresource: 'scale' })).toBe('allowed');
    expect(await ask('alice', { verb: 'patch', subresource: 'scale', namespace: `${namespace}x` })).toBe(
      'denied',
    );
    expect(await ask('alice', { verb: 'patch' })).toBe('denied');
    await eventually(async () => expect(await ask('bob', { verb: 'patch' })).toBe('denied'));
    expect(await ask('bob', { verb: 'patch', name: 'web' })).toBe('allowed');
    expect(await ask('bob', { verb: 'patch', name: 'web', subresource: 'scale' })).toBe('denied');
    expect(audited).toEqual([]);
  });

  test('denies what the host does not forward, though RBAC allows it', async () => {
    const { sourceAs, grant } = await portal();
    await grant('alice', DEPLOYMENTS, ['delete']);
    const answer = await firstValueFrom(canI(sourceAs('alice', DEPLOYMENTS), { verb: 'delete' }));
    expect(answer).toEqual({ type: 'denied', reason: "The host's proxy does not forward this verb." });
  });
});

describe('scaleObject', () => {
  test('needs only the scale role, from and to 0, while the status keeps changing', async () => {
    const { namespace, sourceAs, grant, audited } = await portal({ resources: [] });
    await grant('alice', DEPLOYMENTS, ['patch'], '/scale');
    await grant('bob', DEPLOYMENTS, ['get', 'patch']);
    const { object, path } = await workload(namespace, 0);
    let busy = true;
    const writing = (async () => {
      for (let count = 1; busy; count++)
        await cluster.patch(`${path}/status`, { status: { collisionCount: count } });
    })();
    const scale = (user, from, to) =>
      firstValueFrom(scaleObject(sourceAs(user, DEPLOYMENTS), object, to, { from }));

    try {
      for (const [from, to] of [
        [undefined, 2],
        [2, 0],
        [0, 1],
      ]) {
        expect(await scale('alice', from, to)).toMatchObject({ type: 'saved', scale: { kind: 'Scale' } });
        expect((await cluster.get(path)).spec.replicas).toBe(to);
      }
    } finally {
      busy = false;
      await writing;
    }
    expect(await scale('alice', 0, 5)).toEqual({ type: 'stale' });
    expect(await scale('bob', 1, 5)).toMatchObject({ type: 'refused', error: { code: 'FORBIDDEN' } });
    expect((await cluster.get(path)).spec.replicas).toBe(1);
    expect(audited[0]).toMatchObject({ user: 'alice', subresource: 'scale', paths: [['spec', 'replicas']] });
  });

  test("leaves a colleague's count, and an object that took the name, alone", async () => {
    const { namespace, sourceAs, grant } = await portal();
    await grant('alice', DEPLOYMENTS, ['get', 'patch'], '/scale');
    const { object, path } = await workload(namespace, 1);
    const scale = () => firstValueFrom(scaleObject(sourceAs('alice', DEPLOYMENTS), object, 3));

    for (const replicas of [2, 0]) {
      await cluster.patch(path, { spec: { replicas } });
      expect(await scale()).toEqual({ type: 'stale', replicas });
    }
    await cluster.delete(path);
    expect(await scale()).toEqual({ type: 'unavailable' });
    await workload(namespace, 1);
    expect(await scale()).toEqual({ type: 'unavailable' });
    expect((await cluster.get(path)).spec.replicas).toBe(1);
  });
});

describe('waitFor', () => {
  test.each(['deployments', 'statefulsets', 'daemonsets'])(
    'follows a rollout of %s as kubectl does',
    async (resource) => {
      const namespace = await cluster.namespace();
      const store = adminStore({ ...DEPLOYMENTS, resource, namespace });
      const { object, path } = await workload(namespace, resource === 'daemonsets' ? undefined : 2, resource);
      const status = () =>
        cluster.kubectl(['rollout', 'status', `${resource}/web`, '-n', namespace, '--watch=false']);
      expect(await firstValueFrom(waitFor(store, object, rolledOut))).toMatchObject({ type: 'met' });

      held.add(namespace);
      const changed = await cluster.patch(path, {
        spec: { template: { metadata: { annotations: { a: 'b' } } } },
      });
      let outcome;
      waitFor(store, changed, rolledOut).subscribe((value) => (outcome = value));
      await firstValueFrom(waitFor(store, changed, ({ status }: any) => status.observedGeneration === 2));
      expect(await status()).toMatch(/^Waiting/);
      expect(outcome).toBeUndefined();

      held.delete(namespace);
      await eventually(() =>
        expect(outcome).toMatchObject({ type: 'met', object: { metadata: { generation: 2 } } }),
      );
      expect(await status()).not.toMatch(/^Waiting/);
    },
  );

  test('after a scale is met only with the new count, and a deleted object is unavailable', async () => {
    const namespace = await cluster.namespace();
    const store = adminStore({ ...DEPLOYMENTS, namespace });
    const { object, path } = await workload(namespace, 1);
    await firstValueFrom(waitFor(store, object, conditionIs('Available')));
    const { scale }: any = await firstValueFrom(scaleObject(store, object, 3));
    const outcome = await firstValueFrom(waitFor(store, scale, rolledOut));
    expect(outcome).toMatchObject({ type: 'met', object: { status: { availableReplicas: 3 } } });

    await cluster.delete(path);
    await eventually(() => expect(store.snapshot.objects).toEqual([]));
    expect(await firstValueFrom(waitFor(store, object, rolledOut))).toEqual({ type: 'unavailable' });
  });
});

describe('podLogs', () => {
  const newPod = (namespace) =>
    cluster.post(`/api/v1/namespaces/${namespace}/pods`, {
      metadata: { name: 'job' },
      spec: { containers: ['main', 'sidecar'].map((name) => ({ name, image: 'job:1' })) },
    });

  /** A running Pod. Alice may read it and its log, and bob only the log. */
  async function logRig(options?) {
    const rig = await portal(options);
    await Promise.all([
      rig.grant('alice', PODS, ['get']),
      rig.grant('alice', PODS, ['get'], '/log'),
      rig.grant('bob', PODS, ['get'], '/log'),
    ]);
    const pod = await newPod(rig.namespace);
    await firstValueFrom(
      waitFor(adminStore({ ...PODS, namespace: rig.namespace }), pod, conditionIs('Ready')),
    );
    return { ...rig, pod, log: kubelet.log(pod) };
  }

  function follow(source, pod, options = {}) {
    const events: any[] = [];
    const subscription = podLogs(source, pod, { follow: true, ...options }).subscribe((event) =>
      events.push(event),
    );
    onTestFinished(() => subscription.unsubscribe());
    const texts = () => events.filter(({ type }) => type === 'line').map(({ text }) => text);
    return { events, texts, subscription };
  }

  test('reads a tail, another container and the previous run, for those whose role allows it', async () => {
    const { sourceAs, pod, log } = await logRig();
    for (const text of ['one\n', 'two\r\n', '\n', 'no line end']) log.write(text);
    kubelet.log(pod, 'sidecar').write('beside\n');
    const read = async (user, options?) =>
      (await lastValueFrom(podLogs(sourceAs(user, PODS), pod, options).pipe(toArray()))).map(
        (event: any) => event.text ?? event.reason ?? event.error.code,
      );

    expect(await read('bob', { tailLines: 3 })).toEqual(['two', '', 'no line end', 'end-of-log']);
    expect(await read('bob', { container: 'sidecar', sinceSeconds: 600 })).toEqual(['beside', 'end-of-log']);
    expect(await read('bob', { container: 'absent' })).toEqual(['BAD_REQUEST']);
    expect(await read('service')).toEqual(['FORBIDDEN']);
    await kubelet.restart(pod);
    expect(await read('bob')).toEqual(['end-of-log']);
    expect(await read('bob', { previous: true, tailLines: 1 })).toEqual(['no line end', 'end-of-log']);
  });

  test.each([
    ['alice', 'HTTP', { exitCode: 3 }],
    ['alice', 'a WebSocket', { exitCode: 3 }],
    ['bob', 'HTTP', {}],
  ])('for %s over %s, outlasts a lost kubelet and ends with the container', async (user, carrier, exit) => {
    const { sourceAs, pod, log } = await logRig();
    for (const text of ['old\n', 'same\n']) log.write(text);
    const { events, texts } = follow(sourceAs(user, PODS, carrier !== 'HTTP'), pod, { tailLines: 1 });
    await eventually(() => expect(log.followers).toBe(1));
    log.write(Buffer.from([0x61, 0xff, 0x0a]));
    log.write(`${'é'.repeat(200_000)}\n`);
    await eventually(() => expect(texts()).toHaveLength(3));

    log.drop();
    log.write('same\n');
    await eventually(() => expect(log.followers).toBe(1));
    log.write('last words');
    await kubelet.exit(pod, 3);

    await eventually(() =>
      expect(events.at(-1)).toEqual({ type: 'ended', reason: 'container-exited', ...exit }),
    );
    expect(texts()).toEqual(['same', 'a\ufffd', 'é'.repeat(65_536), 'same', 'last words']);
  });

  test("loses no line at the host's time limit, and leaves nothing open when unsubscribed", async () => {
    const { sourceAs, pod, log } = await logRig({ maxWatchMs: 1000 });
    const { events, texts, subscription } = follow(sourceAs('alice', PODS), pod);
    const written: string[] = [];
    await eventually(() => {
      log.write(`${written[written.push(`line ${written.length}`) - 1]}\n`);
      expect(events.filter(({ type }) => type === 'live')).toHaveLength(2);
    });
    await eventually(() => expect(texts()).toEqual(written));
    await eventually(() => expect(log.followers).toBe(1));
    subscription.unsubscribe();
    await eventually(() => expect(log.followers).toBe(0));
  });

  test('waits for a Pod to start, and ends when it is deleted', async () => {
    const { namespace, sourceAs, grant } = await portal();
    await Promise.all([grant('alice', PODS, ['get']), grant('alice', PODS, ['get'], '/log')]);
    held.add(namespace);
    const pod = await newPod(namespace);
    const { events, texts } = follow(sourceAs('alice', PODS), pod);
    await eventually(() => expect(events[0].error.message).toBe('The container has not started: Pending.'));
    held.delete(namespace);
    kubelet.log(pod).write('hello\n');
    await eventually(() => expect(texts()).toEqual(['hello']));
    await cluster.delete(`/api/v1/namespaces/${namespace}/pods/job`);
    await eventually(() => expect(events.at(-1)).toEqual({ type: 'ended', reason: 'pod-deleted' }));
  });
});

test('the text of formatSelector selects on the server what its structure selects', async () => {
  const path = `/api/v1/namespaces/${await cluster.namespace()}/configmaps`;
  const all = [{}, { a: '' }, { a: 'x' }, { a: 'y', in: 'notin' }];
  for (const [index, labels] of all.entries())
    await cluster.post(path, { metadata: { name: `c${index}`, labels } });
  const expressions = [
    ...['In', 'NotIn'].flatMap((operator) =>
      [[''], ['x', ''], ['y', 'x', '', '']].map((values) => ({ key: 'a', operator, values })),
    ),
    ...['Exists', 'DoesNotExist'].map((operator) => ({ key: 'in', operator })),
  ];
  const selectors = [
    {},
    { matchLabels: { a: '' } },
    { matchLabels: { in: 'notin', a: 'y' }, matchExpressions: [expressions[2]] },
    ...expressions.map((expression) => ({ matchExpressions: [expression] })),
  ];
  for (const selector of selectors) {
    const { items } = await cluster.get(
      `${path}?labelSelector=${encodeURIComponent(formatSelector(selector))}`,
    );
    const expected = all.filter((labels) => matchesSelector(selector, labels));
    expect(items.map(({ metadata }) => metadata.labels ?? {})).toEqual(expected);
  }
});

test.each(PASTES)('readManifests finds what kubectl finds in %s', async (_, text) => {
  const output = '-o=jsonpath={.kind} {.metadata.name} {.data}{"\\n"}';
  const printed = await cluster.kubectl(
    ['create', '--dry-run=client', '--validate=false', '-f-', output],
    text,
  );
  const lines = readManifests(text).objects.map(
    ({ kind, metadata, data }) => `${kind} ${metadata.name} ${JSON.stringify(data)}\n`,
  );
  expect(lines.join('')).toBe(printed);
});
