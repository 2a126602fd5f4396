import { map } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { LiveResourceStore, conditionalEditors, polledSource } from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { configMap, inVirtualTime, scope } from '../kit/support.js';
import { describeEvent, listBody } from '../support/watch-wire.js';
import { OK, STEADY, marbles, perFrame, scriptedServer } from './support/scripted-watch.js';

const LISTS = {
  1: [OK, listBody('10', ['a@5', 'b@6'])],
  2: [OK, listBody('12', ['a@11', 'c@12'])],
  x: [OK, listBody('12', ['a@5'], 'next')],
  e: [OK, listBody('10', [])],
};

/** A store that polls scripted answers 3 ms apart, and is observed until frame `closeAt`. */
function polling(m, answers, closeAt) {
  const { transport } = scriptedServer(m, answers, LISTS);
  const source = polledSource({ ...STEADY, proxy: '', scope, transport, intervalMs: 3 });
  const store = new LiveResourceStore(source, { batchMs: 0 });
  m.scheduler.schedule(() => store.close(), closeAt + 1);
  const expectTexts = (texts$, diagram, words) =>
    m.expect(texts$.pipe(perFrame), `^ ${closeAt - 1}ms !`).toBeObservable(diagram, words);
  return {
    expectChanges: (diagram, words) =>
      expectTexts(store.objectEvents$.pipe(map(describeEvent)), diagram, words),
    expectStates: (diagram, words) =>
      expectTexts(
        store.connection$.pipe(map((state) => describeEvent({ type: 'connection', state }))),
        diagram,
        {
          c: 'connecting',
          s: 'syncing, live',
          ...words,
        },
      ),
  };
}

// prettier-ignore
{
  test('later lists arrive as changes, an interval after the last one ended, and the source stays live', marbles((m) => {
    const poll = polling(m, ['-(1|)', '-(1|)', '--(2|)'], 12);
    poll.expectStates(  'cs', {});
    poll.expectChanges( '-1--------2', { 1: 'added a@5, added b@6', 2: 'modified a@11, added c@12, deleted b' });
  }));

  test('a list that breaks off deletes nothing, and the next one is a snapshot', marbles((m) => {
    const poll = polling(m, ['-(1|)', '-(x|)', '-#', '-(2|)'], 11);
    poll.expectStates( 'cs----r-cs', { r: 'retry 1 in 2: NETWORK' });
    poll.expectChanges('-1-------2', { 1: 'added a@5, added b@6', 2: 'modified a@11, added c@12, deleted b' });
  }));

  test('two good lists in a row start the backoff over, even empty ones', marbles((m) => {
    const poll = polling(m, ['-#', '-(e|)', '-(e|)', '-#'], 13);
    poll.expectStates('cr-cs-------r', { r: 'retry 1 in 2: NETWORK' });
  }));
}

describe('on a cluster', () => {
  const metrics = { group: 'metrics.example.com', version: 'v1', resource: 'usages', namespace: 'app' };
  const usage = {
    apiVersion: 'metrics.example.com/v1',
    kind: 'Usage',
    metadata: { name: 'web', namespace: 'app' },
  };
  const clusterLacking = (...lacks) =>
    fakeCluster({
      resources: [{ group: metrics.group, version: 'v1', resource: 'usages', kind: 'Usage', lacks }],
      objects: [{ ...usage, spec: { cpu: '1m' } }],
    });

  test.each([['watch'], ['watch', 'uid', 'resourceVersion', 'listResourceVersion']])(
    'a native source on a resource that lacks %s points at polledSource, which shows it',
    (...lacks) => {
      const cluster = clusterLacking(...lacks);
      inVirtualTime(({ at }) => {
        const native = new LiveResourceStore(cluster.source(metrics));
        expect(native.connection).toMatchObject({
          status: 'terminal',
          error: { message: expect.stringContaining('Use polledSource') },
        });

        const store = new LiveResourceStore(
          polledSource({ proxy: '', scope: metrics, transport: cluster.transport }),
        );
        const changes = [];
        store.objectEvents$.subscribe(({ type, object }) => changes.push([type, object.spec]));
        expect(store.snapshot).toMatchObject({ synced: true, objects: [{ spec: { cpu: '1m' } }] });
        at(15_000, () => cluster.patch({ ...metrics, name: 'web' }, { spec: { cpu: '2m' } }));
        at(35_000, () => {
          expect(changes).toEqual([['modified', { cpu: '2m' }]]);
          store.close();
        });
      });
    },
  );

  test.each(['uid', 'resourceVersion'])(
    'an object without a %s gets a stand-in, and is never written to',
    (field) => {
      const cluster = clusterLacking(field);
      inVirtualTime(() => {
        const store = new LiveResourceStore(
          polledSource({ proxy: '', scope: metrics, transport: cluster.transport }),
        );
        const { metadata } = store.snapshot.objects[0];
        expect(metadata[field]).toBe(field === 'uid' ? 'app/web' : '');

        const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
        editor.set(['spec', 'cpu'], '2m');
        const outcomes = [];
        editor.save().subscribe((outcome) => outcomes.push(outcome));
        expect(outcomes).toMatchObject([{ type: 'refused', error: { code: 'READ_ONLY' } }]);
        expect(cluster.requests.map(({ verb }) => verb)).toEqual(['list']);
        store.close();
      });
    },
  );

  test('someone who may not watch can edit, and the echo does not wait for the interval', () => {
    const cluster = fakeCluster({
      objects: [configMap('a')],
      authorize: ({ verb }) => verb !== 'watch',
      latencyMs: 10,
    });
    inVirtualTime(({ at }) => {
      const store = new LiveResourceStore(polledSource({ proxy: '', scope, transport: cluster.transport }));
      let editor;
      at(100, () => {
        editor = conditionalEditors(store).open(store.snapshot.objects[0]);
        editor.set(['data', 'colour'], 'blue');
        editor.save().subscribe();
      });
      at(200, () => {
        expect(editor.state.changes).toEqual([]);
        expect(store.snapshot.objects).toMatchObject([{ data: { colour: 'blue' } }]);
        expect(cluster.requests.map(({ verb }) => verb)).toEqual(['list', 'patch', 'list']);
        store.close();
      });
    });
  });
});
