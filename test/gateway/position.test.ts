import fc from 'fast-check';
import { Subject } from 'rxjs';
import { expect, test } from 'vitest';
import { Backlog } from '../../src/host/gateway/backlog.js';
import { Position } from '../../src/host/gateway/position.js';
import { sendCoalescing } from '../../src/host/gateway/send-coalescing.js';
import { SharedState } from '../../src/host/gateway/shared-state.js';
import { sharedWatches } from '../../src/host/gateway/shared-watches.js';

/** A scope whose bodies are numbers that never repeat. */
function scopeOn(emit) {
  const objects = new Map<string, number>();
  let version = 0;
  const scope = {
    objects,
    synced: false,
    put(uid) {
      const type = objects.has(uid) ? 'modified' : 'added';
      objects.set(uid, ++version);
      emit({ type, uid, body: version });
    },
    remove: (uid) => objects.delete(uid) && emit({ type: 'deleted', uid, body: 0 }),
    reset() {
      objects.clear();
      scope.synced = false;
      emit({ type: 'reset' });
    },
    sync() {
      if (scope.synced) return;
      scope.synced = true;
      emit({ type: 'synced' });
    },
  };
  return scope;
}

/** A subscriber that takes as many updates as it is told to, and checks each against what it holds. */
function subscriberOf(feed, scope) {
  const held = new Map<string, number>();
  const drained$ = new Subject<void>();
  // What was in the scope when it became whole, or at joining, and still is. `synced` must not drop any of it.
  let lasting = new Set<string>(scope.objects.keys());
  let room = 0;
  // RxJS would report an error in `send` later, where the property could not see it.
  const faults = [];
  const receive = ({ type, uid, body }) => {
    if (type === 'reset') {
      held.clear();
      subscriber.synced = false;
    } else if (type === 'synced') {
      expect([subscriber.synced, scope.synced]).toEqual([false, true]);
      expect([...lasting].filter((one) => !held.has(one))).toEqual([]);
      subscriber.synced = true;
    } else if (type === 'deleted') {
      expect(held.delete(uid)).toBe(true);
    } else {
      expect([type, body]).toEqual([held.has(uid) ? 'modified' : 'added', scope.objects.get(uid)]);
      expect(body).not.toBe(held.get(uid));
      held.set(uid, body);
    }
  };
  const outlet = {
    drained$,
    get full() {
      return room <= 0;
    },
    send(update) {
      room--;
      subscriber.received++;
      try {
        receive(update);
      } catch (error) {
        faults.push(error);
      }
    },
  };
  const subscriber = {
    held,
    synced: false,
    received: 0,
    coalesced: 0,
    unsent: feed.unsent,
    faults,
    notice({ type, uid }) {
      if (type === 'synced') lasting = new Set(scope.objects.keys());
      if (type === 'deleted') lasting.delete(uid);
    },
    read(count) {
      room = count;
      drained$.next();
    },
    subscription: undefined as any,
  };
  subscriber.subscription = sendCoalescing(
    feed,
    outlet,
    1e9,
    (count) => (subscriber.coalesced += count),
  ).subscribe();
  return subscriber;
}

test('subscribers that join at any time and read at any pace get each latest state once, and converge', () => {
  const uid = fc.constantFrom(...'abcde');
  const step = fc.oneof(
    { weight: 6, arbitrary: fc.record({ put: uid }) },
    { weight: 3, arbitrary: fc.record({ remove: uid }) },
    { weight: 6, arbitrary: fc.record({ reader: fc.nat(5), count: fc.nat(3) }) },
    {
      weight: 2,
      arbitrary: fc.constantFrom({ join: true }, { sync: true }, { sync: true }, { reset: true }),
    },
  );
  const holds = fc.property(fc.array(step, { maxLength: 120, size: 'max' }), (steps: any[]) => {
    const [watch$, shared] = [new Subject<any>(), sharedWatches()];
    const subscribers = [];
    let updates = 0;
    const scope = scopeOn((change) => {
      updates++;
      for (const { notice } of subscribers) notice(change);
      watch$.next(change);
    });
    const join = () => subscribers.push(subscriberOf(shared('key', watch$), scope));
    // One with a watch of its own is held to the same rules.
    subscribers.push(subscriberOf({ updates$: watch$, unsent: new Backlog() }, scope));
    join();
    scope.reset();
    for (const { put, remove, reader, count, ...other } of steps) {
      if (put) scope.put(put);
      if (remove) scope.remove(remove);
      if (count) subscribers[reader % subscribers.length].read(count);
      if (other.join) join();
      if (other.sync) scope.sync();
      if (other.reset) scope.reset();
      for (const { unsent } of subscribers) expect(unsent.size).toBeLessThanOrEqual(2 * 5 + 2);
    }
    for (const subscriber of subscribers) {
      subscriber.read(Infinity);
      expect(subscriber.faults).toEqual([]);
      expect([subscriber.held, subscriber.synced, subscriber.unsent.size]).toEqual([
        scope.objects,
        scope.synced,
        0,
      ]);
      subscriber.subscription.unsubscribe();
    }
    for (const { received, coalesced } of subscribers.slice(0, 2)) expect(received + coalesced).toBe(updates);
  });
  fc.assert(holds, { seed: 15, numRuns: 300 });
});

function stateWith(count) {
  const state = new SharedState();
  const positions: Position[] = [];
  const scope = scopeOn((change) => state.record(change) && positions.forEach((one) => one.add(change)));
  scope.reset();
  for (let n = 0; n < count; n++) scope.put(`${n}`);
  scope.sync();
  const join = () => positions[positions.push(new Position(state)) - 1];
  return { state, scope, join };
}

test('a joiner touches only the objects that it takes', () => {
  const { state, join } = stateWith(10_000);
  let touched = 0;
  state.slots = new Proxy(state.slots, { get: (slots, key) => (touched++, slots[key]) });
  const position = join();
  expect([position.take().type, position.take().type, position.size]).toEqual(['reset', 'added', 10_000]);
  expect(touched).toBeLessThan(30);
});

test('objects that come and go leave nothing behind, though a subscriber has stopped reading', () => {
  const { state, scope, join } = stateWith(10);
  const stalled = join();
  while (stalled.take());
  scope.remove('3');
  for (let n = 0; n < 1000; n++) {
    scope.put(`passing ${n}`);
    scope.remove(`passing ${n}`);
    expect(state.slots.length).toBeLessThan(25);
  }
  expect([stalled.take(), stalled.take()]).toMatchObject([{ type: 'deleted', uid: '3' }, undefined]);
  expect(state.readers.size).toBe(0);
});

test('a reader slower than the changes still gets its snapshot, and then every object in turn', () => {
  const { scope, join } = stateWith(3);
  const position = join();
  const taken = Array.from({ length: 9 }, () => {
    for (const uid of '012') scope.put(uid);
    const update: any = position.take();
    return update.uid ?? update.type;
  });
  expect(taken.join(' ')).toBe('reset 0 1 2 synced 0 1 2 0');
});
