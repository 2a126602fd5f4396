import { EventEmitter } from 'node:events';
import { NEVER, Observable, Subject, catchError, defer, map, merge, mergeMap, of } from 'rxjs';
import { describe, test } from 'vitest';
import { Backlog } from '../../src/host/gateway/backlog.js';
import { deliver } from '../../src/host/gateway/deliver.js';
import { failWhenUpstreamLost } from '../../src/host/gateway/fail-when-upstream-lost.js';
import { Outlet } from '../../src/host/gateway/outlet.js';
import { projectEvents } from '../../src/host/gateway/project-events.js';
import { sendCoalescing } from '../../src/host/gateway/send-coalescing.js';
import { sharedWatches } from '../../src/host/gateway/shared-watches.js';
import { viewOf } from '../../src/host/gateway/view.js';
import { bodyOf } from '../../src/host/gateway/wire.js';
import { KrmError } from '../../src/index.js';
import { marbles, perFrame } from '../gateway/support/marbles.js';
import { eventsIn, fieldsOf, objectAt, summary } from '../gateway/support/objects.js';

const state = (status, code?) => ({
  type: 'connection',
  state: { status, ...(code && { error: new KrmError(code, code) }) },
});

const UPSTREAM = {
  r: { type: 'reset' },
  a: { type: 'added', object: objectAt('a@1') },
  b: { type: 'added', object: objectAt('b@2') },
  s: { type: 'synced' },
  m: { type: 'modified', object: objectAt('a@3', { type: 'x' }) },
  n: { type: 'modified', object: objectAt('a@4', { type: 'y' }) },
  q: { type: 'modified', object: objectAt('a@5', { status: { ready: true } }) },
  d: { type: 'deleted', identity: { uid: 'b' } },
};

const SEEN = { r: 'reset', a: 'added a@1', b: 'added b@2', s: 'synced', m: 'modified a@3', d: 'deleted b' };

const view = viewOf({ resource: 'secrets' }, 'krm-spec/v1');
const projected = projectEvents(view, { type: 'reset', body: bodyOf({ target: '' }) }) as any;
const codeAtEnd = catchError((error: unknown) => of((error as KrmError).code));
const inWords = (updates$) => updates$.pipe(map(fieldsOf), map(summary), codeAtEnd, perFrame);
const sendTo = (outlet, updates$) =>
  sendCoalescing({ updates$, unsent: new Backlog() }, outlet, 20, () => undefined);

describe('a shared watch', () => {
  function watchOf(m, diagram) {
    const upstream$ = m.cold(diagram, UPSTREAM, new KrmError('UPSTREAM_UNAVAILABLE', 'away'));
    const join = sharedWatches();
    const read = (key) => {
      const sent$ = new Subject();
      const outlet = { full: false, drained$: NEVER, send: (update) => sent$.next(update) };
      return merge(
        sent$,
        sendCoalescing(join(key, upstream$.pipe(projected)), outlet, 20, () => undefined),
      );
    };
    return { upstream$, of: (key = 'key') => inWords(defer(() => read(key))) };
  }

  test(
    'gives one who joins mid-snapshot what came before, and synced only when it is true',
    marbles((m) => {
      const watch = watchOf(m, '     -r-a---b-s-m');
      m.expect(watch.of()).toBeObservable('-r-a---b-s-m', SEEN);
      m.expect(watch.of(), '-----^').toBeObservable('-----j-b-s-m', { ...SEEN, j: 'reset, added a@1' });
      m.expect(watch.upstream$).toHaveSubscriptions('^');
    }),
  );

  test(
    'gives a late one the present, with the version of a suppressed event',
    marbles((m) => {
      const watch = watchOf(m, '-rabs-q-d');
      m.expect(watch.of()).toBeObservable('-rabs---d', SEEN);
      m.expect(watch.of(), '10ms ^').toBeObservable('10ms j', { j: 'reset, added a@5, synced' });
    }),
  );

  test(
    'gives one who joins during a resync nothing of the old snapshot',
    marbles((m) => {
      const watch = watchOf(m, '-rabs-rb--s');
      m.expect(watch.of()).toBeObservable('-rabs-rb--s', SEEN);
      m.expect(watch.of(), '--------^').toBeObservable('--------j-s', { ...SEEN, j: 'reset, added b@2' });
    }),
  );

  test(
    'ends when its last subscriber leaves, and starts afresh for the next',
    marbles((m) => {
      const watch = watchOf(m, '-ras--m');
      m.expect(watch.of(), '^---!').toBeObservable('-ras', SEEN);
      m.expect(watch.of(), '^------!').toBeObservable('-ras--m', SEEN);
      m.expect(watch.of(), '---------^---!').toBeObservable('----------ras', SEEN);
      m.expect(watch.upstream$).toHaveSubscriptions(['^------!', '---------^---!']);
    }),
  );

  test(
    'fails for everybody, and leaves nothing stale for the next',
    marbles((m) => {
      const watch = watchOf(m, '-ras#');
      const seen = { ...SEEN, e: 'UPSTREAM_UNAVAILABLE' };
      m.expect(watch.of()).toBeObservable('-ras(e|)', seen);
      m.expect(watch.of()).toBeObservable('-ras(e|)', seen);
      m.expect(watch.of(), '------^-!').toBeObservable('-------r', seen);
    }),
  );

  test(
    'is not shared between keys',
    marbles((m) => {
      const watch = watchOf(m, '-r');
      m.expect(watch.of('one')).toBeObservable('-r', SEEN);
      m.expect(watch.of('two'), '--^').toBeObservable('---r', SEEN);
    }),
  );
});

test(
  'the order of the stream decides, whatever the versions say',
  marbles((m) => {
    const seen = { ...SEEN, n: 'modified a@4' };
    m.expect(inWords(m.cold('rasnm-ra', UPSTREAM).pipe(projected))).toBeObservable('rasnm-ra', seen);
  }),
);

describe('a slow subscriber', () => {
  /** In `room`, f is the outlet filling up and d is it draining. */
  function through(m, upstream, room) {
    const sent$ = new Subject();
    const outlet = { full: false, drained$: new Subject<void>(), send: (update) => sent$.next(update) };
    m.hot(room).subscribe((letter) => {
      outlet.full = letter === 'f';
      if (!outlet.full) outlet.drained$.next();
    });
    const updates$ = m.cold(upstream, UPSTREAM, new KrmError('FORBIDDEN', 'revoked')).pipe(projected);
    return inWords(merge(sent$, sendTo(outlet, updates$)));
  }

  test(
    'is sent the latest of each object once it has room',
    marbles((m) => {
      const seen = { ...SEEN, x: 'modified a@4, deleted b' };
      m.expect(through(m, 'rabs-mdn', '----f----d')).toBeObservable('rabs-----x', seen);
    }),
  );

  test(
    'gets a snapshot that is whole at synced, without what came and went',
    marbles((m) => {
      const seen = { ...SEEN, x: 'added a@3, synced' };
      m.expect(through(m, 'r-absmd', '-f------d')).toBeObservable('r-------x', seen);
    }),
  );

  test(
    'is cut off at once, without what was held for it',
    marbles((m) => {
      m.expect(through(m, 'ras-m#', '---f')).toBeObservable('ras--(e|)', { ...SEEN, e: 'FORBIDDEN' });
    }),
  );

  test(
    'is given up after maxStallMs',
    marbles((m) => {
      m.expect(through(m, 'ras-m', '---f')).toBeObservable('ras- 20ms (e|)', { ...SEEN, e: 'SLOW_CONSUMER' });
    }),
  );

  test(
    'is kept when it catches up just before that',
    marbles((m) => {
      m.expect(through(m, 'ras-m', '---f 19ms d')).toBeObservable('ras- 19ms m', SEEN);
    }),
  );
});

describe('delivery', () => {
  const written = (updates$, closed$: Observable<unknown> = NEVER) =>
    new Observable<string>((subscriber) => {
      let text = '';
      const write = (piece) => {
        text += Buffer.from(piece).toString();
        if (text.endsWith('\n\n')) {
          subscriber.next(text);
          text = '';
        }
        return true;
      };
      const end = () => {
        subscriber.complete();
        response.emit('close');
      };
      const response: any = Object.assign(new EventEmitter(), { write, end });
      const outlet = new Outlet(response, closed$);
      deliver(outlet, sendTo(outlet, updates$));
    }).pipe(
      mergeMap((text) =>
        text.startsWith(':') ? ['heartbeat'] : eventsIn(text).map((e) => `${e.seq} ${summary(e)}`),
      ),
      perFrame,
    );

  test(
    'announces a resync on the same connection, and ends with an error',
    marbles((m) => {
      const updates$ = m.cold('rs-rs-#', UPSTREAM, new KrmError('FORBIDDEN', 'revoked')).pipe(projected);
      m.expect(written(updates$)).toBeObservable('ab-cd-(e|)', {
        a: '1 reset',
        b: '2 synced',
        c: '3 error RESYNC_REQUIRED, 4 reset',
        d: '5 synced',
        e: '6 error FORBIDDEN',
      });
    }),
  );

  test(
    'sends a heartbeat every 20 s until the subscriber leaves',
    marbles((m) => {
      const updates$ = m.cold('-');
      m.expect(written(updates$, m.cold('50s x'))).toBeObservable('20s h 19999ms h', {
        h: 'heartbeat',
      });
      m.expect(updates$).toHaveSubscriptions('^ 49999ms !');
    }),
  );
});

describe('an upstream watch that is away', () => {
  const states = {
    c: state('connecting'),
    s: state('syncing'),
    l: state('live'),
    r: state('retrying', 'NETWORK'),
    m: UPSTREAM.m,
    t: state('terminal', 'FORBIDDEN'),
  };
  const cases = [
    ['is not noticed when it returns in time', 'cl-rc--l', ''],
    ['fails after the grace, which further attempts do not extend', 'cl-rcrc', '--------(n|)'],
    ['fails at once when it never started', 'c-r', '--(n|)'],
    ['fails at once when its first list breaks off', 'csr', '--(n|)'],
    ['fails at once when it has given up', 'cl-t', '---(f|)'],
    ['is not back when a watch only opens and ends', 'cl-rlrlr', '--------(n|)'],
    ['is given up at once when such a watch outlasts the grace', 'cl-rl------r', '-----------(n|)'],
    ['is back once a watch delivers', 'cl-rlm-r', '------------(n|)'],
    ['is back once a watch has been open for a second', 'cl-rl 999ms r', '1009ms (n|)'],
    ['may take longer than the grace to start', 'c--------l', ''],
  ];
  for (const [name, upstream, failure] of cases) {
    test(
      name,
      marbles((m) => {
        const failure$ = (m.cold(upstream, states) as any).pipe(
          failWhenUpstreamLost(5),
          mergeMap(() => []),
          codeAtEnd,
        );
        m.expect(failure$).toBeObservable(failure, { n: 'NETWORK', f: 'FORBIDDEN' });
      }),
    );
  }
});
