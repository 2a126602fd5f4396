import { NEVER, Observable, of, throwError } from 'rxjs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  KrmError,
  LiveResourceStore,
  StorePool,
  conditionalEditors,
  connectNativeWatch,
  connectResourceStream,
  gatewaySource,
  metadataSource,
  nativeSource,
  polledSource,
  reconnectWithBackoff,
  resourceStreamURL,
  resumeFromCheckpoint,
  watchResources,
  watchScopes,
  webSocketTransport,
} from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { SSE_HEAD, sse } from '../gateway/support/objects.js';
import { configMap, inVirtualTime, scope } from '../kit/support.js';
import { failure, listBody } from '../support/watch-wire.js';

const at = { proxy: '/k8s', scope };
const sourceFor = (scope) => nativeSource({ proxy: '/k8s', scope, transport: () => NEVER });
const misspelt: any = { version: 'v1', resource: 'pods', namspace: 'shop' };
const loose = (options): any => options;

describe('a misspelt key', () => {
  test.each<[string, string, () => unknown]>([
    ['a native scope', 'namespace', () => nativeSource({ ...at, scope: misspelt })],
    ['a polled scope', 'namespace', () => polledSource({ ...at, scope: misspelt })],
    ['a gateway scope', 'namespace', () => gatewaySource({ url: '/s', scope: misspelt })],
    ['a pooled scope', 'namespace', () => new StorePool(sourceFor).acquire(misspelt)],
    ['one of several scopes', 'namespace', () => watchScopes(sourceFor, [scope, misspelt])],
    ["a stream's URL", 'target', () => resourceStreamURL('/s', loose({ ...scope, traget: 'eu' }))],
    ['nativeSource', 'streamingList', () => nativeSource(loose({ ...at, streaminglist: true }))],
    ['connectNativeWatch', 'pageSize', () => connectNativeWatch('/k8s', loose({ page_size: 5 }))],
    ['metadataSource', 'transport', () => metadataSource(loose({ ...at, tranport: () => NEVER }))],
    ['polledSource', 'intervalMs', () => polledSource(loose({ ...at, intervalMS: 5 }))],
    ['a gateway stream', 'reauthenticate', () => connectResourceStream('/s', loose({ reAuthenticate() {} }))],
    ['reconnectWithBackoff', 'maxRetries', () => reconnectWithBackoff(loose({ maxRetires: 1 }))],
    ['backoff', 'initialMs', () => nativeSource({ ...at, backoff: loose({ intialMs: 1 }) })],
    ['resumeFromCheckpoint', 'probe', () => resumeFromCheckpoint(() => NEVER, loose({ Probe() {} }))],
    ['a store', 'batchMs', () => new LiveResourceStore(sourceFor(scope), loose({ batchMS: 0 }))],
    ['watchResources', 'batchMs', () => watchResources(sourceFor(scope), loose({ batchms: 0 }))],
    ['watchScopes', 'batchMs', () => watchScopes(sourceFor, [], loose({ bathMs: 0 }))],
    ['a pool', 'lingerMs', () => new StorePool(sourceFor, loose({ lingerMS: 0 }))],
    ['a transport', 'WebSocket', () => webSocketTransport(loose({ websocket: class {} }))],
  ])('in %s is refused, naming %s', (_where, meant, call) => {
    expect(call).toThrow(`Did you mean "${meant}"?`);
  });

  test('is told from the further keys of a wider object', () => {
    const discovered = {
      ...scope,
      namespace: undefined,
      namespaced: true,
      kind: 'ConfigMap',
      verbs: ['list'],
    };
    expect(nativeSource({ ...at, scope: discovered }).scope.resource).toBe('configmaps');
  });
});

describe('an error', () => {
  test('keeps what a custom fetch threw as its cause', async () => {
    const bug = new TypeError('token is undefined');
    const store = new LiveResourceStore(
      nativeSource({ ...at, fetch: () => Promise.reject(bug), maxRetries: 0 }),
    );
    await vi.waitFor(() => expect(store.connection.status).toBe('terminal'));
    const { error } = store.connection as any;
    expect(error.code).toBe('NETWORK');
    expect(error.cause).toBe(bug);
  });

  test('has its message in the JSON of a connection state, and neither its Status nor its cause', () => {
    const status = failure(403, 'password: hunter2');
    const error = new KrmError('FORBIDDEN', 'Denied.', { httpStatus: 403, status, cause: status });
    const store = new LiveResourceStore(nativeSource({ ...at, transport: () => throwError(() => error) }));
    expect(JSON.parse(JSON.stringify(store.connection))).toEqual({
      status: 'terminal',
      error: { name: 'KrmError', code: 'FORBIDDEN', message: 'Denied.', httpStatus: 403, causes: [] },
    });
  });

  test('has its message in the JSON of an outcome', async () => {
    const cluster = fakeCluster({ objects: [configMap('a')], authorize: ({ verb }) => verb !== 'patch' });
    const store = new LiveResourceStore(cluster.source(scope));
    onTestFinished(() => store.close());
    const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
    editor.set(['data', 'colour'], 'blue');
    const outcome = await new Promise((resolve) => editor.save().subscribe(resolve));
    const { error } = JSON.parse(JSON.stringify(outcome));
    expect(error.message).toMatch(/denied/);
    expect(error).not.toHaveProperty('status');
  });
});

test('a subclass of the store may have members of any name', () => {
  class Mine extends LiveResourceStore {
    core = 1;
    port = 2;
  }
  const cluster = fakeCluster({ objects: [configMap('a')] });
  const store = new Mine(cluster.source(scope));
  const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
  expect([store.core, editor.state.draft.data]).toEqual([1, { colour: 'red' }]);
  store.close();
  expect(cluster.openWatches).toBe(0);
});

test("a gateway's object without a version is shown, and so are its changes", () => {
  const upsert = (seq, type, colour) => sse(seq, type, { object: configMap('a', { colour }, { uid: 'u' }) });
  const sent = [
    SSE_HEAD,
    sse(1, 'reset'),
    upsert(2, 'added', 'red'),
    sse(3, 'synced'),
    upsert(4, 'modified', 'blue'),
  ];
  const transport = () =>
    new Observable<any>((subscriber) => sent.forEach((piece) => subscriber.next(piece)));
  const store = new LiveResourceStore(gatewaySource({ url: '/s', scope, transport }));
  onTestFinished(() => store.close());
  expect(store.snapshot).toMatchObject({
    connection: { status: 'live' },
    objects: [{ data: { colour: 'blue' } }],
  });
});

test.each([nativeSource, metadataSource])(
  'a WebSocket handshake that hangs is not presumed accepted',
  (makeSource) => {
    class Hanging extends EventTarget {
      close() {}
    }
    const kinds = [];
    const plain = ({ kind }) => (kinds.push(kind), of({ status: 200, headers: {} }, listBody('10', [])));
    const transport = webSocketTransport({ WebSocket: Hanging as any, transport: plain });
    inVirtualTime(({ at }) => {
      const store = new LiveResourceStore<any>(
        makeSource({ proxy: 'http://localhost/k8s', scope, transport }),
      );
      at(20_000, () => {
        expect([store.connection.status, kinds]).toEqual(['syncing', ['list']]);
        store.close();
      });
    });
  },
);
