import { expect, test } from 'vitest';
import { reconnectWithBackoff } from '../../src/index.js';
import { STEADY, marbles } from './support/scripted-watch.js';
import { expectSignals, signals } from './support/watch-signals.js';

const reconnect = reconnectWithBackoff({ ...STEADY, maxRetries: 2 });

// prettier-ignore
{
  test('a source that fails is subscribed to again, after waits that double, until maxRetries', marbles((m) => {
    const source$ = signals(m, '-#');
    const words = { 1: 'retry 1 in 2: NETWORK', 2: 'retry 2 in 4: NETWORK', t: 'terminal: NETWORK' };
    expectSignals(m, source$.pipe(reconnect), 'c1-c2---c(t|)', words);
    m.expect(source$).toHaveSubscriptions(['^!', '---^!', '--------^!']);
  }));

  test('a clean end is a failure too, and a snapshot is no progress', marbles((m) => {
    const words = { 1: 'retry 1 in 2: DISCONNECTED', 2: 'retry 2 in 4: DISCONNECTED' };
    expectSignals(m, signals(m, '-rasl|').pipe(reconnect), 'crasl1-crasl2', words, '^-------------!');
  }));

  test('an event while live starts the count over', marbles((m) => {
    const words = { 1: 'retry 1 in 2: NETWORK' };
    expectSignals(m, signals(m, '-lm#').pipe(reconnect), 'clm1-clm1', words, '^--------!');
  }));

  test('so does one after a whole snapshot, in a stream that tells no states', marbles((m) => {
    const words = { 1: 'retry 1 in 2: NETWORK', w: 'snapshot' };
    expectSignals(m, signals(m, '-wm#').pipe(reconnect), 'cwm1-cwm1', words, '^--------!');
  }));

  test('so does a checkpoint, which is not passed on, and neither is a repeated state', marbles((m) => {
    const words = { 1: 'retry 1 in 2: NETWORK' };
    expectSignals(m, signals(m, '-ll2#').pipe(reconnect), 'cl--1-cl--1', words, '^----------!');
  }));

  test('a refusal from another client is judged by its status, and kept as the cause', marbles((m) => {
    const refusal = { status: 404 };
    const events$ = signals(m, '-#', refusal).pipe(reconnect);
    expectSignals(m, events$, 'c(t|)', { t: 'terminal: NOT_FOUND' });
    let last;
    events$.subscribe((event) => (last = event));
    m.flush();
    expect(last.state.error.cause).toBe(refusal);
  }));

  test('each subscription has its own count', marbles((m) => {
    const events$ = signals(m, '-#').pipe(reconnect);
    const words = { 1: 'retry 1 in 2: NETWORK' };
    expectSignals(m, events$, 'c1', words, '^-!');
    expectSignals(m, events$, '---c1', words, '---^-!');
  }));
}
