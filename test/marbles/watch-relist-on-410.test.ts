import { test } from 'vitest';
import { relistOn410 } from '../../src/index.js';
import { marbles } from './support/scripted-watch.js';
import { GONE, expectSignals, inTurn, signals } from './support/watch-signals.js';

const i = 'interrupted: EXPIRED';

// prettier-ignore
{
  for (const [form, error] of Object.entries({
    'a KrmError': GONE,
    'an AjaxError or HttpErrorResponse': { status: 410 },
    'a Status': { status: 'Failure', code: 410 },
    "a Node client's error": { statusCode: 410 },
  })) {
    test(`a 410 as ${form} subscribes again after a second`, marbles((m) => {
      const source$ = inTurn(signals(m, 'ral#', error), signals(m, '-ral'));
      expectSignals(m, source$.pipe(relistOn410()), 'rali 999ms cral', { i });
    }));
  }

  test('after 30 s of being live it subscribes again at once, and the next 410 waits', marbles((m) => {
    const source$ = inTurn(signals(m, 'l 29999ms #', GONE), signals(m, '-l#', GONE));
    expectSignals(m, source$.pipe(relistOn410()), 'l 29999ms cli', { i }, '^ 30500ms !');
  }));

  test('after less than that it waits', marbles((m) => {
    expectSignals(m, signals(m, 'l 29998ms #', GONE).pipe(relistOn410()), 'l 29998ms i', { i }, '^ 30500ms !');
  }));

  test('another error passes', marbles((m) => {
    expectSignals(m, signals(m, 'ra#').pipe(relistOn410()), 'ra(x|)', { x: 'failed: broken' });
  }));

  test('completion passes, also after a new list', marbles((m) => {
    const source$ = inTurn(signals(m, '-#', GONE), signals(m, '-r|'));
    expectSignals(m, source$.pipe(relistOn410()), '-i 999ms cr|', { i });
  }));
}
