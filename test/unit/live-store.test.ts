import fc from 'fast-check';
import { config, from, take } from 'rxjs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { LiveResourceStore, nativeSource, watchResources } from '../../src/index.js';
import {
  added,
  connection,
  deleted,
  manualSource,
  modified,
  reset,
  snapshotOf,
  sourceOf,
  synced,
} from '../support/manual-source.js';
import { describeEvent, describeSnapshot, objectAt, shortForm } from '../support/watch-wire.js';

function liveStore(...objects) {
  const { source, send, watches } = manualSource();
  const store = new LiveResourceStore<any>(source, { batchMs: 0 });
  send(snapshotOf(...objects));
  return { store, send, watches, held: () => store.snapshot.objects.map(shortForm).join(' ') };
}

function record(values$, describeValue = (value) => value) {
  const seen = [];
  values$.subscribe({
    next: (value) => seen.push(describeValue(value)),
    complete: () => seen.push('complete'),
  });
  return seen;
}

describe('objects', () => {
  test('are in arrival order, which neither a change nor a new snapshot disturbs', () => {
    const { send, held } = liveStore('c@1', 'a@2', 'b@3');
    send(modified('c@4'), snapshotOf('a@2', 'aa@5', 'b@3', 'c@4'));
    expect(held()).toBe('c@4 a@2 b@3 aa@5');
  });

  test('are replaced and never merged, even at the same version', () => {
    const { store, send } = liveStore();
    send(added('a@1', { data: { old: '1' } }), modified('a@1', { spec: { defaulted: true } }));
    expect(store.get('uid-a')).toEqual(objectAt('a@1', { spec: { defaulted: true } }));
  });

  test('are keyed by UID, so a replacement under the same name is another object', () => {
    const { store, send } = liveStore('a@1');
    const events = record(store.objectEvents$, ({ type, object }) => `${type} ${object.metadata.uid}`);
    const replacement = { ...objectAt('a@2'), metadata: { ...objectAt('a@2').metadata, uid: 'new' } };
    send(reset, { type: 'added', object: replacement }, synced);
    expect(events).toEqual(['added new', 'deleted uid-a']);
  });

  test('follow the order of the stream, since the versions of an extension server need not rise', () => {
    const { send, held } = liveStore('a@10');
    send(modified('a@900'), modified('a@123'));
    expect(held()).toBe('a@123');
    send(snapshotOf('a@9'));
    expect(held()).toBe('a@9');
  });

  test('with versions that have no order are taken as they come', () => {
    const { send, held } = liveStore('a@z');
    send(modified('a@y'));
    expect(held()).toBe('a@y');
  });

  test('cannot be changed by a caller', () => {
    const { store, send } = liveStore();
    send(added('a@1', { spec: { ports: [{ port: 80 }] } }));
    const snapshot: any = store.snapshot;
    expect(() => (snapshot.objects[0].spec.ports[0].port = 81)).toThrow(TypeError);
    expect(() => snapshot.objects.pop()).toThrow(TypeError);
    expect(() => (snapshot.connection.status = 'closed')).toThrow(TypeError);
  });

  test('keep the identity of what did not change', () => {
    const { store, send } = liveStore('b@1');
    send(added('a@2', { spec: { replicas: 1 }, status: { ready: 0 } }));
    const [b, a] = store.snapshot.objects;
    send(modified('a@3', { spec: { replicas: 1 }, status: { ready: 1 } }));
    expect(store.get('uid-a').spec).toBe(a.spec);
    expect(store.snapshot.objects[0]).toBe(b);
  });

  test('that a new snapshot repeats cause no event, and keep their list', () => {
    const { store, send } = liveStore('a@1', 'b@2');
    const { objects } = store.snapshot;
    const events = record(store.objectEvents$);
    send(connection('syncing'), snapshotOf('a@1', 'b@2'), deleted('unknown'));
    expect(events).toEqual([]);
    expect(store.snapshot.objects).toBe(objects);
  });

  test('equal those of the last snapshot and the events since, whatever came before', () => {
    const names = fc.constantFrom(...'abcde');
    const noise = fc.oneof(
      fc.constantFrom(reset, synced),
      names.map(deleted),
      fc.tuple(names, fc.integer({ min: 1, max: 99 })).map(([name, version]) => added(`${name}@${version}`)),
    );
    const changes = fc.array(fc.tuple(names, fc.boolean()));
    fc.assert(
      fc.property(fc.array(noise), fc.uniqueArray(names), changes, (before, listed, later) => {
        const { store, send } = liveStore();
        const mirror = new Map();
        store.objectEvents$.subscribe(({ type, object }) =>
          type === 'deleted' ? mirror.delete(object.metadata.name) : mirror.set(object.metadata.name, object),
        );
        const server = new Map(listed.map((name) => [name, `${name}@50`]));
        send(structuredClone(before), snapshotOf(...server.values()));
        later.forEach(([name, stays], index) => {
          if (stays) send(modified(server.set(name, `${name}@${51 + index}`).get(name)));
          else if (server.delete(name)) send(deleted(name));
          expect(store.snapshot.objects).toEqual([...mirror.values()]);
        });
        expect(store.snapshot.objects.map(shortForm).sort()).toEqual([...server.values()].sort());
        expect([...mirror.values()]).toEqual(store.snapshot.objects);
      }),
      { seed: 20_240_103, numRuns: 500 },
    );
  });
});

describe('emissions', () => {
  test('object$ follows one object, through its absence, and hears of no other', () => {
    const { store, send } = liveStore('b@1');
    const seen = record(store.object$('uid-a'), (object) => object && shortForm(object));
    send(added('a@2'), modified('b@3'), modified('a@4'), deleted('a'), added('a@5'));
    store.close();
    expect(seen).toEqual([undefined, 'a@2', 'a@4', undefined, 'a@5', 'complete']);
  });

  test('one subscriber of object$ leaving does not cut off another', () => {
    const { store, send } = liveStore('a@1');
    const seen = record(store.object$('uid-a'), shortForm);
    store.object$('uid-a').pipe(take(1)).subscribe();
    send(modified('a@2'));
    expect(seen).toEqual(['a@1', 'a@2']);
  });

  test('a modified event has the previous object, and a deleted one the last', () => {
    const { store, send } = liveStore('a@1');
    const events = record(store.objectEvents$);
    send(modified('a@2'), deleted('a'));
    expect(events).toEqual([
      { type: 'modified', object: objectAt('a@2'), previous: objectAt('a@1') },
      { type: 'deleted', object: objectAt('a@2') },
    ]);
  });

  test('no snapshot shows a store that is half pruned', () => {
    const { store, send } = liveStore('a@1', 'b@2', 'c@3');
    const seen = record(store.snapshot$, ({ objects, synced }) => [objects.length, synced]);
    send(reset, synced);
    expect(seen).toEqual([
      [3, true],
      [3, false],
      [0, true],
    ]);
  });

  test('a subscriber that causes a change sees it at once, and all subscribers see the same order', () => {
    const { store, send, held } = liveStore();
    let heldInside;
    const first = record(store.objectEvents$, (event) => {
      if (shortForm(event.object) === 'a@1') {
        send(modified('a@2'));
        heldInside = held();
      }
      return describeEvent(event);
    });
    const second = record(store.objectEvents$, describeEvent);
    send(added('a@1'));
    expect(heldInside).toBe('a@2');
    expect([first, second]).toEqual(Array(2).fill(['added a@1', 'modified a@2']));
  });

  test('whoever subscribes during an emission gets the current value, and no older one after it', () => {
    const { store, send } = liveStore('a@1');
    let late;
    store.objectEvents$.pipe(take(1)).subscribe(() => {
      send(modified('a@3'), modified('a@4'));
      late = record(store.object$('uid-a'), shortForm);
    });
    send(modified('a@2'));
    expect(late).toEqual(['a@4']);
  });

  test('a subscriber that closes the store does not rob the next of the value', () => {
    const { store, send, watches } = liveStore();
    store.objectEvents$.subscribe(() => store.close());
    const second = record(store.objectEvents$, describeEvent);
    send(added('a@1'), added('b@2'));
    expect(second).toEqual(['added a@1', 'complete']);
    expect(watches.open).toBe(0);
  });

  test('a subscriber may reconnect in answer to terminal', () => {
    const { store, send, watches } = liveStore();
    store.connection$.subscribe(({ status }) => status === 'terminal' && store.reconnect());
    const second = record(store.connection$, ({ status }) => status);
    send(connection('terminal', { error: {} }));
    expect(second).toEqual(['live', 'terminal', 'connecting']);
    expect(watches).toEqual({ started: 2, open: 1 });
  });

  test('a subscriber that throws harms no other, and its error is reported', async () => {
    const reported = (config.onUnhandledError = vi.fn());
    onTestFinished(() => void (config.onUnhandledError = null));
    const { store, send } = liveStore();
    store.objectEvents$.subscribe(() => {
      throw new Error('from a subscriber');
    });
    const second = record(store.objectEvents$, describeEvent);
    send(added('a@1'), added('b@2'));
    expect(second).toEqual(['added a@1', 'added b@2']);
    await vi.waitFor(() => expect(reported).toHaveBeenCalledTimes(2), { timeout: 60_000 });
  });

  test('after close(), state Observables give their last value and complete', () => {
    const { store } = liveStore('a@1');
    store.close();
    store.close();
    expect(record(store.snapshot$, describeSnapshot)).toEqual(['a@1 (closed)', 'complete']);
    expect(record(store.object$('uid-a'), shortForm)).toEqual(['a@1', 'complete']);
    expect(record(store.connection$)).toEqual([{ status: 'closed' }, 'complete']);
    expect(record(store.objectEvents$)).toEqual(['complete']);
  });

  test('watchResources closes its store even when the subscriber leaves at the first value', () => {
    const { source, watches } = manualSource();
    watchResources(source).pipe(take(1)).subscribe();
    expect(watches).toEqual({ started: 1, open: 0 });
  });

  test('a source that emits while it is subscribed to fills the store before the constructor returns', () => {
    const store = new LiveResourceStore(sourceOf(from(snapshotOf('a@1'))));
    expect(describeSnapshot(store.snapshot)).toBe('a@1 (live)');
  });
});

test('watchResources throws at the call for a bad source or option', () => {
  const source = nativeSource({ proxy: '/k8s', scope: { version: 'v1', resource: 'pods' } });
  expect(() => watchResources(undefined)).toThrow(/Expected a source/);
  expect(() => watchResources(source, { batchMs: -1 })).toThrow(/batchMs/);
});
