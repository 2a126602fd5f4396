import { NEVER, asyncScheduler, delay, filter, identity, observeOn } from 'rxjs';
import { describe, test } from 'vitest';
import { reconnectWithBackoff, relistOn410, resumeFromCheckpoint } from '../../src/index.js';
import { VERSION_TOO_LARGE } from '../support/watch-wire.js';
import { STEADY, marbles } from './support/scripted-watch.js';
import { GONE, expectSignals, inTurn, signals } from './support/watch-signals.js';

const reconnect = reconnectWithBackoff(STEADY);

/** Resumes with each of these watches in turn. */
const resume = (...watches) => resumeFromCheckpoint(() => watches.shift() ?? NEVER);

// prettier-ignore
{
  describe('an operator that delays items, between the others', () => {
    test('leaves the waits as they are announced', marbles((m) => {
      const events$ = signals(m, '1|').pipe(
        resume(signals(m, '-#'), signals(m, '-#'), signals(m, '-l')),
        delay(1),
        relistOn410(),
        reconnectWithBackoff({ ...STEADY, backoff: { initialMs: 2000 } }),
      );
      const words = { 1: 'retry 1 in 2000: NETWORK', 2: 'retry 2 in 4000: NETWORK' };
      expectSignals(m, events$, 'c--1 2s c2 4s cL', words);
    }));

    test('lets a 403 be counted once, and resumed from', marbles((m) => {
      const list$ = signals(m, '1|');
      const events$ = list$.pipe(
        resume(signals(m, '-l-#', { status: 403 }), signals(m, '-l')),
        observeOn(asyncScheduler, 1),
        reconnect,
      );
      expectSignals(m, events$, 'c--L-1--cl', { 1: 'retry 1 in 2: FORBIDDEN' });
      m.expect(list$).toHaveSubscriptions('^!');
    }));
  });

  test('a filter that drops interruptions leaves a pause of a second', marbles((m) => {
    const events$ = signals(m, '1|').pipe(
      resume(signals(m, '-lm#'), signals(m, '-l')),
      filter(({ type }) => type !== 'interrupted'),
      reconnect,
    );
    expectSignals(m, events$, 'c-Lm 1s cl');
  }));

  const orders: Record<string, any> = {
    'resume, relist, reconnect': (resumed) => [resumed, relistOn410(), reconnect],
    'relist, resume, reconnect': (resumed) => [relistOn410(), resumed, reconnect],
    'resume, reconnect, relist': (resumed) => [resumed, reconnect, relistOn410()],
    'resume, reconnect': (resumed) => [resumed, reconnect, identity],
  };
  for (const [order, operators] of Object.entries(orders)) {
    test(`a 410 brings a new list in the order ${order}`, marbles((m) => {
      const [first, second, third] = operators(resume(signals(m, '-l#', GONE), signals(m, '-l')));
      const events$ = signals(m, '-ra1|').pipe(first, second, third);
      expectSignals(m, events$, 'cra--L1-cra--L', { 1: 'retry 1 in 2: EXPIRED' });
    }));
  }

  test('a watch that tells no states is live from its first change, also after a resume', marbles((m) => {
    const events$ = signals(m, '-ra1|').pipe(resume(signals(m, '-m2#'), signals(m, '-m2#')), reconnect);
    const words = { x: 'synced, live, modified a@2', y: 'live, modified a@2', 1: 'retry 1 in 2: NETWORK' };
    expectSignals(m, events$, 'cra--x-1-cy-1-c', words);
  }));

  test('a snapshot is no progress in a stream that says `live` before it', marbles((m) => {
    const words = { 1: 'retry 1 in 2: NETWORK', 2: 'retry 2 in 4: NETWORK' };
    expectSignals(m, signals(m, '-lras#').pipe(reconnect), 'clras1-clras2', words, '^-------------!');
  }));

  test('a stream that tells no states is healthy 30 s after its snapshot', marbles((m) => {
    const source$ = inTurn(signals(m, 's 29999ms #', GONE), NEVER);
    expectSignals(m, source$.pipe(relistOn410()), 's 29999ms c', {}, '^ 40s !');
  }));

  test('a Status that a watch throws keeps its meaning', marbles((m) => {
    const events$ = signals(m, '-r1|').pipe(resume(signals(m, '-#', VERSION_TOO_LARGE)), reconnect);
    const words = { 1: 'retry 1 in 2: UPSTREAM_UNAVAILABLE' };
    expectSignals(m, events$, 'cr--1-cr', words);
  }));
}
