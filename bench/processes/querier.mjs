// Feeds changes to a live query or a merged view from memory, and reports the CPU time of one.
import { LiveResourceStore, StorePool, customSource, liveQuery, watchScopes } from 'krm-rx';
import { setImmediate as nextTask } from 'node:timers/promises';
import { Subject } from 'rxjs';
import { answer } from '../child.mjs';
import { cpuMs } from '../measure.mjs';
import { podRows } from '../workloads/pod-rows.mjs';

const WINDOW = 50;
const CHANGES_IN_A_TASK = 32;
const scope = { version: 'v1', resource: 'pods' };

// Each client takes the list, and returns the function that opens its query.
const clients = {
  async 'krm-rx'(objects) {
    const events$ = new Subject();
    const store = new LiveResourceStore(customSource({ scope, events$ }));
    events$.next({ type: 'snapshot', objects });
    return async () => {
      let shown;
      liveQuery(store, {
        where: (pod) => pod.status.phase === 'Running',
        orderBy: (pod) => pod.status.startTime,
        descending: true,
        limit: WINDOW,
        batchMs: 0,
      }).subscribe((result) => (shown = result.objects));
      return { change: (object) => events$.next({ type: 'modified', object }), read: () => shown };
    };
  },

  async 'TanStack DB'(objects) {
    process.env.NODE_ENV = 'production';
    const { BTreeIndex, createCollection, createLiveQueryCollection, eq } =
      await import('../peers/tanstack-db.mjs');
    let sync;
    const pods = createCollection({
      getKey: (pod) => pod.metadata.uid,
      // Its default, the locale's order, is slower, and krm-rx does not use that.
      defaultStringCollation: { stringSort: 'lexical' },
      startSync: true,
      sync: { rowUpdateMode: 'full', sync: (given) => void (sync = given) },
    });
    const write = (type, values) => {
      sync.begin();
      for (const value of values) sync.write({ type, value });
      sync.commit();
    };
    write('insert', objects);
    sync.markReady();
    return async () => {
      // The index that its documentation advises for many writes. It is used only if these match the query's.
      const compareOptions = { direction: 'asc', nulls: 'first', stringSort: 'lexical' };
      pods.createIndex((pod) => pod.status.startTime, { indexType: BTreeIndex, options: { compareOptions } });
      const query = createLiveQueryCollection((q) =>
        q
          .from({ pod: pods })
          .where(({ pod }) => eq(pod.status.phase, 'Running'))
          .orderBy(({ pod }) => pod.status.startTime, 'desc')
          .limit(WINDOW),
      );
      query.subscribeChanges(() => undefined);
      await query.preload();
      return { change: (object) => write('update', [object]), read: () => query.toArray };
    };
  },
};

/** The CPU time of one change, in microseconds. The first fifth warm the code up, and are not counted. */
async function microsPerChange(changes, apply) {
  const play = async (some) => {
    for (let n = 0; n < some.length; n++) {
      apply(some[n]);
      if (n % CHANGES_IN_A_TASK === 0) await nextTask();
    }
    await nextTask();
  };
  globalThis.gc();
  await play(changes.slice(0, changes.length / 5));
  const counted = changes.slice(changes.length / 5);
  const startedMs = cpuMs();
  await play(counted);
  return ((cpuMs() - startedMs) * 1000) / counted.length;
}

const latestOf = (pods) => [...new Map(pods.map((pod) => [pod.metadata.uid, pod])).values()];
const versionsOf = (pods) => pods.map((pod) => pod.metadata.resourceVersion);

answer({
  async window({ client, count, events }) {
    const workload = podRows(count);
    const [list, changes] = [workload.list(), workload.changes(events)];
    const open = await clients[client](list);
    globalThis.gc();
    const startedMs = cpuMs();
    const { change, read } = await open();
    const openMs = cpuMs() - startedMs;
    const micros = await microsPerChange(changes, change);

    const expected = latestOf([...list, ...changes])
      .filter((pod) => pod.status.phase === 'Running')
      .sort((a, b) => (a.status.startTime < b.status.startTime ? 1 : -1))
      .slice(0, WINDOW);
    if (`${versionsOf(read())}` !== `${versionsOf(expected)}`) throw new Error(`${client} shows other Pods.`);
    return { micros, openMs };
  },

  async merged({ count, scopes, events }) {
    const workload = podRows(count, scopes);
    const [list, changes] = [workload.list(), workload.changes(events)];
    const streams = new Map(list.map(({ metadata }) => [metadata.namespace, new Subject()]));
    const sourceFor = (scope) => customSource({ scope, events$: streams.get(scope.namespace) });
    const pool = new StorePool(sourceFor, { batchMs: 0 });
    // The stores are filled before the view opens, or it would emit once for each object of the list.
    const filled = [...streams].map(([namespace, events$]) => {
      const { store } = pool.acquire({ ...scope, namespace });
      events$.next({ type: 'snapshot', objects: list.filter((pod) => pod.metadata.namespace === namespace) });
      return store.scope;
    });
    let shown;
    watchScopes(pool, filled, { batchMs: 0 }).subscribe((view) => (shown = view.objects));
    const micros = await microsPerChange(changes, (object) =>
      streams.get(object.metadata.namespace).next({ type: 'modified', object }),
    );

    if (`${versionsOf(shown).sort()}` !== `${versionsOf(latestOf([...list, ...changes])).sort()}`) {
      throw new Error('The view does not hold what was sent.');
    }
    return { micros };
  },
});
