import { EMPTY, NEVER, map, tap, timer } from 'rxjs';
import { expect, test } from 'vitest';
import { KrmError, reconnectWithBackoff, relistOn410, resumeFromCheckpoint } from '../../src/index.js';
import { STEADY, marbles } from './support/scripted-watch.js';
import { GONE, expectSignals, inTurn, signals } from './support/watch-signals.js';

const i = 'interrupted: NETWORK';

/** A watch function that gives these answers in turn, and notes the checkpoints that it was asked for. */
function watches(...answers) {
  const asked = [];
  const watch = (checkpoint) => {
    asked.push(checkpoint);
    return answers.shift() ?? NEVER;
  };
  return { asked, watch };
}

// prettier-ignore
{
  test('a list is followed by a watch from its checkpoint, whose first `live` brings `synced`', marbles((m) => {
    const { watch, asked } = watches(signals(m, '-lm2'));
    expectSignals(m, signals(m, 'ra1|').pipe(resumeFromCheckpoint(watch)), 'ra1-Lm2');
    m.flush();
    expect(asked).toEqual(['1']);
  }));

  test('a watch that fails is resumed from the last checkpoint after a second, with no list', marbles((m) => {
    const list$ = signals(m, 'ra1|');
    const { watch, asked } = watches(signals(m, '-lm2#'), signals(m, '-l'));
    expectSignals(m, list$.pipe(resumeFromCheckpoint(watch)), 'ra1-Lm2i 999ms cl', { i });
    m.expect(list$).toHaveSubscriptions('^--!');
    m.flush();
    expect(asked).toEqual(['1', '2']);
  }));

  test('a watch that completes is renewed at once, and a repeated checkpoint is dropped', marbles((m) => {
    const { watch, asked } = watches(signals(m, '-lm2|'), signals(m, '-l2'));
    expectSignals(m, signals(m, 'ra1|').pipe(resumeFromCheckpoint(watch)), 'ra1-Lm2-l');
    m.flush();
    expect(asked).toEqual(['1', '2']);
  }));

  test('a watch that completes at once with nothing does not spin', marbles((m) => {
    const resumed$ = signals(m, '1|').pipe(resumeFromCheckpoint(() => EMPTY));
    const words = { i: 'interrupted: DISCONNECTED', x: 'connecting, interrupted: DISCONNECTED' };
    expectSignals(m, resumed$, '1i 999ms x', words, '^ 2s !');
  }));

  test('a source may go on as the first watch, and its own `synced` waits for `live`', marbles((m) => {
    const { watch, asked } = watches(signals(m, '-l'));
    expectSignals(m, signals(m, 'ra1slm2#').pipe(resumeFromCheckpoint(watch)), 'ra1-Lm2i 999ms cl', { i });
    m.flush();
    expect(asked).toEqual(['2']);
  }));

  test('a failure inside a snapshot passes, even if a checkpoint came before it', marbles((m) => {
    const resumed$ = signals(m, '1ra#').pipe(resumeFromCheckpoint(() => NEVER));
    expectSignals(m, resumed$, '1ra(x|)', { x: 'failed: broken' });
  }));

  test('a list that ends without a checkpoint fails, however long it took', marbles((m) => {
    const resumed$ = signals(m, 'ra 2s |').pipe(resumeFromCheckpoint(() => NEVER));
    expectSignals(m, resumed$, 'ra 2s (x|)', { x: 'failed: The list ended without a checkpoint.' });
  }));

  test('a 410 passes', marbles((m) => {
    const resumed$ = signals(m, '1|').pipe(resumeFromCheckpoint(() => signals(m, '-l#', GONE)));
    expectSignals(m, resumed$, '1-L(x|)', { x: 'failed: Gone.' });
  }));

  test('an error that waiting would not mend passes when nothing answers the interruption', marbles((m) => {
    const missing = new KrmError('NOT_FOUND', 'Missing.');
    const resumed$ = signals(m, '1|').pipe(resumeFromCheckpoint(() => signals(m, '-#', missing)));
    expectSignals(m, resumed$, '1-i 999ms (x|)', { i: 'interrupted: NOT_FOUND', x: 'failed: Missing.' });
  }));

  test('whoever answers an interruption sets the wait, and a probe follows a watch that was never live', marbles((m) => {
    const { watch } = watches(signals(m, '-#'), signals(m, '-l'));
    const probe$ = m.cold('--x|');
    const resumed$ = signals(m, '1|').pipe(
      resumeFromCheckpoint(watch, { probe: () => probe$ }),
      tap((signal: any) => signal.type === 'interrupted' && signal.waitUntil(timer(2))),
    );
    expectSignals(m, resumed$,           '1-i-c---L', { i });
    m.expect(probe$).toHaveSubscriptions('----^--!');
  }));

  test('each subscription has its own checkpoint', marbles((m) => {
    const { watch, asked } = watches(signals(m, '-lm2#'), signals(m, '-l'));
    const resumed$ = signals(m, 'ra1|').pipe(resumeFromCheckpoint(watch));
    expectSignals(m, resumed$, 'ra1-Lm2i', { i }, '^-------!');
    expectSignals(m, resumed$, '---------ra1-L', {}, '---------^ 1s !');
    m.flush();
    expect(asked).toEqual(['1', '1']);
  }));

  test('in a whole pipe failures are counted as one row, and an operator in between sees every event', marbles((m) => {
    const list$ = inTurn(signals(m, '-#'), signals(m, '-1|'), signals(m, '-1|'));
    const { watch } = watches(signals(m, '-#'), signals(m, '-#', GONE), signals(m, '-l#'), signals(m, '-lm'));
    const events$ = list$.pipe(
      resumeFromCheckpoint(watch),
      map((signal: any) => (signal.type === 'modified' ? { ...signal, type: 'added' } : signal)),
      relistOn410(),
      reconnectWithBackoff({ ...STEADY, backoff: { initialMs: 2, maxMs: 2 } }),
    );
    expectSignals(m, events$, 'c1-c--2-c3-c--L4-cla', {
      1: 'retry 1 in 2: NETWORK',
      2: 'retry 2 in 2: NETWORK',
      3: 'retry 3 in 2: EXPIRED',
      4: 'retry 4 in 2: NETWORK',
      a: 'added a@2',
    });
  }));
}

test('an Observable in place of the watch function throws at the call', () => {
  expect(() => resumeFromCheckpoint(NEVER as any)).toThrow('watch must be a function.');
});
