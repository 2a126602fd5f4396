import { NEVER, concat, firstValueFrom, map, of } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import { KrmError, LiveResourceStore, waitFor } from '../../src/index.js';
import { defineSource } from '../../src/streams/source.js';
import { CONFIGMAPS, connection, reset, synced } from '../support/manual-source.js';

const job = (version, done, uid = 'u1') => ({
  apiVersion: 'v1',
  kind: 'Job',
  metadata: { name: 'job', uid, resourceVersion: String(version) },
  done,
});
const error = new KrmError('FORBIDDEN', 'Access was denied.');

// An odd version is done, and an even one is not.
const EVENTS = {
  ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [n, { type: 'modified', object: job(n, n % 2 === 1) }])),
  d: { type: 'deleted', identity: { uid: 'u1' } },
  l: connection('live'),
  r: connection('retrying'),
  t: connection('terminal', { error }),
};
const READS = { j: { object: job(2, false) }, o: { object: job(9, true, 'u2') } };
const OUTCOMES = {
  3: 'met 3',
  5: 'met 5',
  u: 'unavailable',
  t: 'timed-out',
  s: 'stopped',
  f: 'stopped FORBIDDEN',
};

// prettier-ignore
test.each<[string, any]>([
  ['is met at once by what the store holds',
    { watch: '3l', from: '--^', outcome: '--(3|)' }],
  ['is met by the first version that passes, also after a reconnect',
    { watch: '2lr-l3', outcome: '-----(3|)' }],
  ['passes over a state from before the given version',
    { watch: '1l-2-3', outcome: '-----(3|)' }],
  ['waits for an object that the store has yet to hear of',
    { watch: 'l---3', read: '-(j|)', outcome: '----(3|)' }],
  ['ends when a read finds no such object',
    { watch: 'l', read: '--#', outcome: '--(u|)' }],
  ['ends when a read finds another object of that name',
    { watch: '-l', read: '--(o|)', outcome: '---(u|)' }],
  ['ends when the object is deleted',
    { watch: '2l-d', outcome: '---(u|)' }],
  ['times out from the subscription, however busy the object is',
    { watch: '2l-4---5', from: '-^', timeoutMs: 5, outcome: '------(t|)' }],
  ['stops with the watch',
    { watch: '2l-t', outcome: '---(f|)' }],
  ['stops with the store',
    { watch: '2l', closeAt: 4, outcome: '----(s|)' }],
  ['stops at once for a store that is closed already',
    { watch: '2l', closeAt: 2, from: '---^', outcome: '---(s|)' }],
])('waitFor %s', (_, { watch, read, from, timeoutMs, closeAt, outcome }) => {
  const scheduler = new TestScheduler((actual, expected) => expect(actual).toEqual(expected));
  scheduler.run(({ cold, expectObservable }) => {
    const events$: any = concat(of(reset, synced), cold(watch, EVENTS));
    const read$: any = read ? cold(read, READS, new KrmError('NOT_FOUND', 'Not found.')) : NEVER;
    const store = new LiveResourceStore<any>(defineSource(CONFIGMAPS, { events$, read: () => read$ }));
    if (closeAt) scheduler.schedule(() => store.close(), closeAt);
    const outcome$ = waitFor(store, job(2, false), ({ done }) => done, { timeoutMs }).pipe(
      map(({ type, object, error }: any) => `${type} ${object?.metadata.resourceVersion ?? error?.code ?? ''}`.trim()),
    );
    expectObservable(outcome$, from).toBe(outcome, OUTCOMES);
  });
});

test('waitFor refuses an asynchronous predicate, and a limit that it would ignore', async () => {
  const events$: any = concat(of(reset, EVENTS[2], synced, EVENTS.l), NEVER);
  const store = new LiveResourceStore<any>(defineSource(CONFIGMAPS, { events$ }));
  const wait = (predicate, options?) => waitFor(store, job(2, false), predicate, options);
  await expect(firstValueFrom(wait(() => Promise.resolve(false)))).rejects.toThrow(/synchronous/);
  for (const limit of [5000, { timeout: 5000 }]) expect(() => wait(() => false, limit)).toThrow(/timeoutMs/);
  store.close();
});
