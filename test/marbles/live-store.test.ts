import { map, mergeMap } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { LiveResourceStore, nativeSource, watchResources } from '../../src/index.js';
import { CONFIGMAPS, modified, sourceOf } from '../support/manual-source.js';
import {
  describeEvent,
  describeSnapshot,
  describeState,
  listBody,
  shortForm,
} from '../support/watch-wire.js';
import { OK, STEADY, marbles, perFrame, scriptedServer } from './support/scripted-watch.js';

describe('batching', () => {
  const versions = Object.fromEntries([...'123456'].map((version) => [version, modified(`a@${version}`)]));
  const storeOver = (m, diagram, options?) =>
    new LiveResourceStore(sourceOf(m.cold(diagram, versions)), options);
  const version = map(({ objects }) => objects[0]?.metadata.resourceVersion ?? '0');

  test(
    'snapshot$ emits the first change at once, then at most once for each batchMs',
    marbles((m) => {
      const store = storeOver(m, '                            --123-45---------6', { batchMs: 5 });
      m.expect(store.snapshot$.pipe(version)).toBeObservable('0-1----5---------6');
    }),
  );

  test(
    'a batch is 16 ms by default',
    marbles((m) => {
      m.expect(storeOver(m, '-12').snapshot$.pipe(version)).toBeObservable('01 15ms 2');
    }),
  );

  test(
    'with batchMs 0 it emits every change',
    marbles((m) => {
      m.expect(storeOver(m, '-(123)', { batchMs: 0 }).snapshot$.pipe(version)).toBeObservable('0(123)');
    }),
  );

  test(
    'object$ and objectEvents$ are not batched',
    marbles((m) => {
      const store = storeOver(m, '-123');
      const object$ = store.object$('uid-a').pipe(map((object) => object?.metadata.resourceVersion ?? '0'));
      m.expect(object$).toBeObservable('0123');
      m.expect(store.objectEvents$.pipe(map(({ type }) => type[0]))).toBeObservable('-amm');
    }),
  );

  test(
    'a subscriber who comes in mid-batch gets the current snapshot, and not a second time',
    marbles((m) => {
      const store = storeOver(m, '-12', { batchMs: 5 });
      m.expect(store.snapshot$.pipe(version)).toBeObservable('01----2');
      m.expect(store.snapshot$.pipe(version), '---^').toBeObservable('---2');
    }),
  );

  test(
    'close() delivers what a batch still held, completes, and leaves no timer',
    marbles((m) => {
      const store = storeOver(m, '-12', { batchMs: 50 });
      m.scheduler.schedule(() => store.close(), 4);
      m.expect(store.snapshot$.pipe(version)).toBeObservable('01--(2|)');
      m.flush();
      expect(m.scheduler.now()).toBe(4);
    }),
  );
});

function sourceOver(m, answers, sent?) {
  const server = scriptedServer(m, answers, sent);
  const source = nativeSource({ proxy: '/k8s', scope: CONFIGMAPS, transport: server.transport, ...STEADY });
  return { server, source };
}

describe('over a native watch', () => {
  const changesOf = (store) => store.objectEvents$.pipe(map(describeEvent), perFrame);
  const BEFORE_CLOSE = '^ 10s !';

  /** A store that is closed before its watch would stall. */
  function storeOver(m, answers, sent?, closeAtMs = 20_000) {
    const { server, source } = sourceOver(m, answers, sent);
    const store = new LiveResourceStore(source, { batchMs: 0 });
    m.scheduler.schedule(() => store.close(), closeAtMs);
    return { server, store };
  }

  test(
    'rows stay while the stream is down, and catch up after it',
    marbles((m) => {
      const { store } = storeOver(m, ['-(p|)', '-hm#', '-hn']);
      const last = map((frame: string) => frame.split(', ').at(-1));
      m.expect(store.snapshot$.pipe(map(describeSnapshot), perFrame, last), BEFORE_CLOSE).toBeObservable(
        'abcde-fgh',
        {
          a: '(connecting)',
          b: 'a@5 (syncing)',
          c: 'a@5 (live)',
          d: 'a@11 (live)',
          e: 'a@11 (retry 1 in 2: NETWORK)',
          f: 'a@11 (connecting)',
          g: 'a@11 (live)',
          h: 'a@12 (live)',
        },
      );
    }),
  );

  test(
    'after a 410, nothing is pruned until the new list is complete and watched',
    marbles((m) => {
      const sent = { 1: [OK, listBody('20', ['b@15'], 'next')], 2: [OK, listBody('20', ['c@16'])] };
      const { store } = storeOver(m, ['-(p|)', '-hg', '-(1|)', '-(2|)', '-h'], sent);
      m.expect(changesOf(store), BEFORE_CLOSE).toBeObservable('-a----bcd', {
        a: 'added a@5',
        b: 'added b@15',
        c: 'added c@16',
        d: 'deleted a',
      });
    }),
  );

  test(
    'a list that breaks off prunes nothing, and what only it held goes with the next',
    marbles((m) => {
      const sent = { 1: [OK, listBody('20', ['b@15'], 'next')] };
      const { store } = storeOver(m, ['-(p|)', '-hg', '-(1|)', '-#', '-(p|)', '-h'], sent);
      m.expect(changesOf(store), BEFORE_CLOSE).toBeObservable('-a----b------d', {
        a: 'added a@5',
        b: 'added b@15',
        d: 'deleted b',
      });
    }),
  );

  test(
    'the store outlives terminal with its rows, and reconnect() lists again',
    marbles((m) => {
      const { store, server } = storeOver(m, ['-(p|)', '-(f|)', '-(q|)', '-h']);
      let held;
      m.scheduler.schedule(() => {
        held = store.snapshot.objects.map(shortForm);
        store.reconnect();
      }, 6);
      server.expectRequests('-W----LY');
      m.expect(store.connection$.pipe(map(describeState)), BEFORE_CLOSE).toBeObservable('cst---csl', {
        c: 'connecting',
        s: 'syncing',
        t: 'terminal: FORBIDDEN',
        l: 'live',
      });
      m.flush();
      expect([held, store.snapshot.objects.map(shortForm)]).toEqual([['a@5'], ['b@15']]);
    }),
  );

  test(
    'reconnect() while live replaces the watch',
    marbles((m) => {
      const { store, server } = storeOver(m, ['-(p|)', '-h', '-(q|)', '-h']);
      m.scheduler.schedule(() => store.reconnect(), 4);
      server.expectRequests('-W--LY');
      m.expect(server.responses[1]).toHaveSubscriptions('-^--!');
    }),
  );

  const phases = {
    connecting: ['-'],
    syncing: ['-(p|)', '-'],
    live: ['-(p|)', '-h'],
    retrying: ['---------#'],
    terminal: ['-(f|)'],
  };
  for (const [status, answers] of Object.entries(phases)) {
    test(
      `close() while ${status} ends the request, completes every Observable and leaves no timer`,
      marbles((m) => {
        const { store, server } = storeOver(m, answers, {}, 10);
        const seen = [];
        store.connection$.subscribe((state) => seen.push(state.status));
        for (const values$ of [
          store.snapshot$,
          store.connection$,
          store.objectEvents$,
          store.object$('uid-a'),
        ]) {
          m.expect((values$ as any).pipe(mergeMap(() => []))).toBeObservable('10ms |');
        }
        m.flush();
        store.reconnect();
        expect(seen.slice(-2)).toEqual([status, 'closed']);
        expect(store.connection.status).toBe('closed');
        expect(server.responses.at(-1).subscriptions[0].unsubscribedFrame).toBeLessThanOrEqual(10);
        expect(m.scheduler.now()).toBe(10);
      }),
    );
  }
});

test(
  'watchResources is cold: each subscription has a watch and a checkpoint of its own, until it leaves',
  marbles((m) => {
    const { server, source } = sourceOver(m, ['-(p|)', '-hm', '-(p|)', '-h']);
    const objects$ = watchResources(source, { batchMs: 0 }).pipe(mergeMap(() => []));
    server.expectRequests('LW---LW');
    m.expect(objects$, '   ^--------!').toBeObservable('');
    m.expect(objects$, '   -----^-----!').toBeObservable('');
    m.expect(server.responses[1]).toHaveSubscriptions('-^-------!');
    m.expect(server.responses[3]).toHaveSubscriptions('------^----!');
  }),
);
