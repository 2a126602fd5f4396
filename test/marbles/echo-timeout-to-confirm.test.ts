import { map } from 'rxjs';
import { expect, test } from 'vitest';
import { echoTimeoutToConfirm } from '../../src/index.js';
import { marbles } from './support/editing.js';

const states = {
  i: { phase: 'idle' },
  a: { phase: 'awaiting-echo' },
  // The same wait, while the watch is down.
  x: { phase: 'awaiting-echo', blockedBy: 'recovering' },
  u: { phase: 'unconfirmed' },
  r: { phase: 'reading', blockedBy: 'busy' },
} as const;

// prettier-ignore
test.for([
  ['once for a wait, whatever else changes', 'ia-a-------',   '-----a'],
  ['nothing when the echo comes in time',    'ia--i------',   ''],
  ['only after enough live time',            'ia-x---a----',  '---------a'],
  ['again after a read that failed',         'u----ru------', '----u-----u'],
  ['nothing once the states end',            'ia-|',          '---|'],
])('echoTimeoutToConfirm emits %s', ([, given, expected]) => marbles((m) => {
  const due$ = m.cold(given, states).pipe(echoTimeoutToConfirm(4), map(({ phase }) => phase[0]));
  m.expect(due$).toBeObservable(expected);
})());

test('echoTimeoutToConfirm refuses a wait that no timer takes', () => {
  expect(() => echoTimeoutToConfirm(-1)).toThrow('echoWaitMs must be a number');
});
