import type { Observable } from 'rxjs';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { Transport } from '../api/http/transport.js';
import type { DeepReadonly } from '../json/value.js';
import { nativeSource } from '../streams/native/native-source.js';
import type { NativeWatchOptions } from '../streams/native/native-watch.js';
import type { ResourceSource } from '../streams/source.js';
import type { WatchEnding } from './fault-types.js';
import { type Fault, checkEnding } from './faults.js';
import { fetchOver } from './fetch.js';
import type { AdmissionHook, AuthorizationHook, Hooks } from './hooks.js';
import { type Latency, Network } from './network.js';
import { type FakeClusterOptions, checkClusterOptions } from './options.js';
import { type Manifest, type ObjectRef, OtherWriter } from './other-writer.js';
import type { FakeRequest } from './request.js';
import { type ResourceType, findType, resourceTypes } from './resource-types.js';
import { EventGate } from './server/event-gate.js';
import { Logs } from './server/logs.js';
import { type AppliedWrite, Storage } from './server/storage.js';

/**
 * An in-memory API server. Its functions need no `this`, so they can be passed around. Do not implement it: members
 * may be added.
 *
 * `get`, `list`, `create`, `patch`, `delete` and `recreate` act at once, as somebody else. Hooks, latency, faults
 * and the request log do not apply to them. Their results are frozen. A write that the server would refuse throws a
 * `KrmError`.
 */
export interface FakeCluster {
  /** A native source over `transport`. Its jitter is fixed unless `random` is given, so every run is the same. */
  readonly source: <T extends Resource = KrmObject>(
    scope: Scope,
    options?: Omit<NativeWatchOptions, 'fetch' | 'transport'>,
  ) => ResourceSource<T>;
  /** Uses no Promises, so it runs in virtual time. */
  readonly transport: Transport;
  /** Answers under any origin and base path, with streaming bodies. */
  readonly fetch: (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

  /** What is stored now. */
  readonly get: <T extends Resource = KrmObject>(ref: ObjectRef) => DeepReadonly<T> | undefined;
  /** What a scope holds now, by namespace and name. */
  readonly list: <T extends Resource = KrmObject>(scope: Scope) => DeepReadonly<T>[];
  /** Creates an object as somebody else, with its status and a new UID, and its namespace if that is missing. */
  readonly create: <T extends Resource = KrmObject>(manifest: Manifest) => DeepReadonly<T>;
  /** Applies a merge patch as somebody else. It may change the status too. */
  readonly patch: <T extends Resource = KrmObject>(ref: ObjectRef, patch: object) => DeepReadonly<T>;
  /** Deletes an object as somebody else. One with finalizers is only marked. */
  readonly delete: (ref: ObjectRef) => void;
  /** Removes an object, finalizers or not, and creates it again with a new UID and an optional patch. */
  readonly recreate: <T extends Resource = KrmObject>(ref: ObjectRef, patch?: object) => DeepReadonly<T>;
  /**
   * Adds lines to the log of a Pod's container, by default its first.
   *
   * Each `restartCount` has a log of its own, which keeps its latest 5,000 lines. A container without a status
   * counts as running. To end its log, patch a `terminated` state into its status.
   */
  readonly writeLog: (ref: ObjectRef, text: string, container?: string) => void;

  /** The latest requests, oldest first. */
  readonly requests: readonly FakeRequest[];
  /** Each request as it is sent, before it has a `status`. */
  readonly requests$: Observable<FakeRequest>;
  /** Empties `requests`. */
  readonly clearRequests: () => void;
  /** Each change to what is stored, before any watch hears of it. No-ops and dry runs are not changes. */
  readonly writes$: Observable<AppliedWrite>;
  /** How many watches and followed logs clients hold open. Expect 0 after a page has closed. */
  readonly openWatches: number;

  /** Applies to requests sent from now on. */
  readonly setLatency: (latencyMs: Latency) => void;
  /** Replaces the `admit` option. */
  readonly setAdmission: (hook: AdmissionHook | undefined) => void;
  /** Replaces the `authorize` option. Open watches go on. */
  readonly setAuthorization: (hook: AuthorizationHook | undefined) => void;
  /** Lays a fault in wait for requests yet to be sent. Returns a function that withdraws it. */
  readonly inject: (fault: Fault) => () => void;
  /** Withdraws all waiting faults and releases held events. A watch that is stalled or lagging stays so. */
  readonly clearFaults: () => void;
  /** Ends the open watches and followed logs, by default with a network error. */
  readonly dropWatches: (ending?: WatchEnding) => void;
  /** Makes the open watches and followed logs fall silent for good, as on a dead link. */
  readonly stallWatches: () => void;
  /** Holds back all watch events until the returned function is called. */
  readonly holdEvents: () => () => void;
  /** Forgets the history and ends the open watches, so that every client gets a 410 and lists again. */
  readonly expireHistory: () => void;
}

/**
 * Starts an in-memory API server. It runs in Node and in a browser, and needs no cleaning up.
 *
 * Its time comes from RxJS's `asyncScheduler`. UIDs and generated names come from a counter, so they are the same
 * in every run. docs/fake-cluster.md says where it differs from Kubernetes.
 *
 * @example
 * ```ts
 * import { LiveResourceStore } from 'krm-rx';
 * import { fakeCluster } from 'krm-rx/testing';
 *
 * const theme = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'theme' }, data: { colour: 'red' } };
 * const cluster = fakeCluster({ objects: [theme] });
 * const store = new LiveResourceStore(cluster.source({ version: 'v1', resource: 'configmaps' }));
 *
 * cluster.patch(theme, { data: { colour: 'green' } });
 * console.log(store.snapshot.objects[0]?.data); // { colour: 'green' }
 * store.close();
 * ```
 */
export function fakeCluster(options: FakeClusterOptions = {}): FakeCluster {
  checkClusterOptions(options);
  const { objects = [], streamingLists = 'refused', historyLimit = 5000, requestLimit = 1000 } = options;
  const types = resourceTypes(options.resources ?? []);
  const namespaces = findType(types, { version: 'v1', resource: 'namespaces' }) as ResourceType;
  const [storage, gate] = [new Storage(historyLimit), new EventGate()];
  const hooks: Hooks = { admit: options.admit, authorize: options.authorize };
  const logs = new Logs(storage);
  const state = { types, namespaces, storage, logs, gate, hooks, streamingLists };
  const network = new Network(state, requestLimit);
  const writer = new OtherWriter(state);
  const transport = network.send.bind(network);
  network.setLatency(options.latencyMs ?? 0);
  writer.seed(objects, options.namespaces ?? []);

  return {
    source(scope, sourceOptions) {
      return nativeSource({ random: () => 0.5, ...sourceOptions, proxy: '', scope, transport });
    },
    transport,
    fetch: fetchOver(transport),

    get: (ref) => writer.get(ref) as never,
    list: (scope) => writer.list(scope) as never,
    create: (manifest) => writer.create(manifest) as never,
    patch: (ref, patch) => writer.patch(ref, patch) as never,
    delete: (ref) => writer.delete(ref),
    recreate: (ref, patch = {}) => writer.recreate(ref, patch) as never,
    writeLog: (ref, text, container) => logs.write(writer.get(ref), text, container),

    get requests() {
      return network.log.toArray();
    },
    requests$: network.requests$,
    clearRequests: () => network.log.clear(),
    writes$: storage.applied$,
    get openWatches() {
      return network.openWatches;
    },

    setLatency: (latencyMs) => network.setLatency(latencyMs),
    setAdmission: (hook) => void (hooks.admit = hook),
    setAuthorization: (hook) => void (hooks.authorize = hook),
    inject: (fault) => network.faults.add(fault),
    clearFaults() {
      network.faults.clear();
      gate.releaseAll();
    },
    dropWatches(ending = 'error') {
      checkEnding(ending);
      network.interruptWatches(ending);
    },
    stallWatches: () => network.interruptWatches('stall'),
    holdEvents: () => gate.hold(Infinity),
    expireHistory() {
      storage.expire();
      network.interruptWatches('end');
    },
  };
}
