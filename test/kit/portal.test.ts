import { describe, expect, test } from 'vitest';
import {
  LiveResourceStore,
  canI,
  createObject,
  deleteObject,
  metadataSource,
  podLogs,
  scaleObject,
} from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { inVirtualTime } from './support.js';

const PODS = { version: 'v1', resource: 'pods', namespace: 'default' };
const DEPLOYMENTS = { group: 'apps', version: 'v1', resource: 'deployments', namespace: 'default' };
const WEB = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec: { replicas: 1 } };

function collect(values$) {
  const values: any[] = [];
  return Object.assign(values, { subscription: values$.subscribe((value) => values.push(value)) });
}
const only = (values$) => collect(values$)[0];

describe('canI', () => {
  test('equal questions share a request while it is in flight, and no answer is kept', () => {
    const cluster = fakeCluster({ latencyMs: 10, authorize: ({ verb }) => verb !== 'delete' });
    const source = cluster.source(DEPLOYMENTS);
    const ask = (verb) => canI(source, { verb });
    const answers: string[] = [];
    inVirtualTime(({ at, now }) => {
      const note = ({ type }) => answers.push(`${now()} ${type}`);
      const leaver = ask('patch').subscribe(note);
      at(2, () => ask('patch').subscribe(note));
      at(3, () => leaver.unsubscribe());
      const askAgain = () => ask('delete').subscribe(note);
      at(4, () => ask('delete').subscribe((answer) => note(answer) && askAgain()));
      at(30, () => ask('patch').subscribe().unsubscribe());
      at(31, () => ask('patch').subscribe(note));
    });
    expect(answers).toEqual(['10 allowed', '14 denied', '24 denied', '41 allowed']);
    expect(cluster.requests).toHaveLength(5);
  });

  test("asks about the scope's name and namespace unless given others", () => {
    const cluster = fakeCluster({
      authorize: ({ name, namespace }) => `${namespace}/${name}` === 'default/web',
    });
    const source = cluster.source({ ...DEPLOYMENTS, name: 'web' });
    const types = [DEPLOYMENTS, {}, { name: 'api' }, { namespace: 'shop' }].map(
      (q) => only(canI(source, { verb: 'get', ...q })).type,
    );
    expect(types).toEqual(['allowed', 'allowed', 'denied', 'denied']);
  });

  test.each([
    [{ type: 'status', status: 403 }, 'FORBIDDEN'],
    [{ type: 'lost-request', silent: true }, 'TIMEOUT'],
  ])('a review that meets %j is unknown, and not a denial', (fault: any, code) => {
    const cluster = fakeCluster();
    cluster.inject(fault);
    let answers;
    inVirtualTime(() => (answers = collect(canI(cluster.source(PODS), { verb: 'get' }))));
    expect([...answers]).toMatchObject([{ type: 'unknown', error: { code } }]);
  });
});

describe('scaleObject', () => {
  test('is sent once, subscribed or not, and a lost answer is unknown', () => {
    const cluster = fakeCluster();
    const web = cluster.create(WEB);
    cluster.inject({ type: 'lost-response' });
    const outcome$ = scaleObject(cluster.source(DEPLOYMENTS), web, 4);
    expect(cluster.get<any>(web)?.spec.replicas).toBe(4);
    expect([only(outcome$).type, only(outcome$).type]).toEqual(['unknown', 'unknown']);
    expect(cluster.requests).toHaveLength(1);
  });

  test('a 422 that no failed test explains is a refusal', () => {
    const cluster = fakeCluster();
    cluster.inject({ type: 'status', status: 422 });
    const outcome = only(scaleObject(cluster.source(DEPLOYMENTS), cluster.create(WEB), 4));
    expect(outcome).toMatchObject({ type: 'refused', error: { code: 'INVALID' } });
  });

  test.each([
    [true, { type: 'saved', scale: { spec: { replicas: 2 } } }],
    [false, { type: 'refused', error: { code: 'NOT_FOUND' } }],
  ])('of a custom resource with scaleSubresource %s', (scaleSubresource, outcome) => {
    const scope = { group: 'example.com', version: 'v1', resource: 'pools' };
    const cluster = fakeCluster({ resources: [{ ...scope, kind: 'Pool', scaleSubresource }] });
    const pool = cluster.create({ ...WEB, apiVersion: 'example.com/v1', kind: 'Pool' });
    expect(only(scaleObject(cluster.source(scope), pool, 2))).toMatchObject(outcome);
  });
});

describe("the fake's logs", () => {
  const POD = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'web' },
    spec: { containers: [{ name: 'app' }] },
  };
  const words = (events) => events.map(({ text, reason, type }) => text ?? reason ?? type);

  test('are followed across a drop until the container exits, and kept for one restart', () => {
    const cluster = fakeCluster();
    const [pod, source] = [cluster.create(POD), cluster.source(PODS)];
    cluster.writeLog(pod, 'one\ntwo\n');
    const events = collect(podLogs(source, pod, { follow: true, tailLines: 1 }));
    cluster.writeLog(pod, 'two');
    expect(cluster.openWatches).toBe(1);
    inVirtualTime(() => {
      cluster.dropWatches('cut');
      cluster.writeLog(pod, 'three');
      const status = { name: 'app', restartCount: 1, lastState: { terminated: { exitCode: 1 } } };
      cluster.patch(pod, { status: { containerStatuses: [status] } });
      cluster.writeLog(pod, 'again');
    });
    expect(words(events)).toEqual(['two', 'live', 'two', 'three', 'retrying', 'container-exited']);
    expect(cluster.openWatches).toBe(0);
    expect(words(collect(podLogs(source, pod)))).toEqual(['again', 'end-of-log']);
    expect(words(collect(podLogs(source, pod, { previous: true, tailLines: 1 })))).toEqual([
      'three',
      'end-of-log',
    ]);
  });

  test('end with their Pod, and need one', () => {
    const cluster = fakeCluster();
    const pod = cluster.create(POD);
    const events = collect(podLogs(cluster.source(PODS), pod, { follow: true }));
    expect(() => cluster.writeLog(pod, 'text', 'other')).toThrow(/one of its containers/);
    cluster.delete(pod);
    expect(words(events)).toEqual(['live', 'pod-deleted']);
    expect(() => cluster.writeLog(pod, 'text')).toThrow(/a stored Pod/);
  });
});

test('a metadata source lends its login to the actions that need no whole object', () => {
  const cluster = fakeCluster();
  const storeOf = (scope) =>
    new LiveResourceStore(metadataSource({ proxy: '', scope, transport: cluster.transport }));
  const [deployments, pods] = [storeOf(DEPLOYMENTS), storeOf(PODS)];
  const spec = { containers: [{ name: 'app' }] };
  cluster.writeLog(cluster.create({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web' }, spec }), 'up');
  expect(only(podLogs(pods, pods.snapshot.objects[0])).text).toBe('up');

  expect(only(canI(deployments, { verb: 'delete' })).type).toBe('allowed');
  expect(only(createObject<any>(deployments, WEB)).object.kind).toBe('Deployment');
  const [row] = deployments.snapshot.objects;
  expect(only(scaleObject(deployments, row, 2, { from: 1 })).type).toBe('saved');
  expect(only(deleteObject(deployments, row)).type).toBe('saved');
  expect(deployments.snapshot.objects).toEqual([]);
  for (const store of [deployments, pods]) store.close();
});

test('misuse throws at the call, and sends nothing', () => {
  const cluster = fakeCluster();
  const web = cluster.create(WEB);
  const store = new LiveResourceStore(cluster.source(DEPLOYMENTS));
  const pod = { metadata: web.metadata };
  cluster.clearRequests();
  for (const [call, message] of <[() => unknown, RegExp][]>[
    [() => canI(store, { verb: 'PATCH' }), /lowercase verb/],
    [() => canI(store, { verb: 'get', subResource: 'log' } as any), /Did you mean "subresource"/],
    [() => canI(store, { verb: 'get', resource: 'secrets' } as any), /source's resource, deployments/],
    [() => canI(store, { ...DEPLOYMENTS, verb: 'get', group: 'example.com' } as any), /source's resource/],
    [() => scaleObject(store, web, '3' as any), /whole number/],
    [() => scaleObject(store, web, -1), /whole number/],
    [() => scaleObject(store, pod, 1), /the count that was seen/],
    [() => scaleObject(store, web, 0, { dryRun: true } as any), /no dry run/],
    [() => scaleObject(store, web, 0, { dryrun: 'All' } as any), /no dry run/],
    [() => scaleObject(store, WEB, 1), /metadata.uid/],
    [() => podLogs(store, web), /needs a Pod/],
    [() => podLogs(store, pod, { tailLines: -1 }), /tailLines/],
    [() => podLogs(store, pod, { taillines: 5 } as any), /Did you mean "tailLines"/],
  ]) {
    expect(call).toThrow(message);
  }
  expect(cluster.requests).toEqual([]);
  store.close();
});
