import { catchError, defer, map, of } from 'rxjs';
import { KrmError } from '../../../src/index.js';
import { describeEvent, objectAt } from '../../support/watch-wire.js';
import { perFrame } from './scripted-watch.js';

const checkpoint = (version) => ({ type: 'checkpoint', version });

/** What a user's own Observable can emit. A digit is a checkpoint. */
const SIGNALS = {
  r: { type: 'reset' },
  a: { type: 'added', object: objectAt('a@1') },
  m: { type: 'modified', object: objectAt('a@2') },
  s: { type: 'synced' },
  w: { type: 'snapshot', objects: [] },
  l: { type: 'connection', state: { status: 'live' } },
  1: checkpoint('1'),
  2: checkpoint('2'),
};

const WORDS = {
  r: 'reset',
  a: 'added a@1',
  m: 'modified a@2',
  s: 'synced',
  l: 'live',
  c: 'connecting',
  L: 'synced, live',
  1: 'checkpoint 1',
  2: 'checkpoint 2',
};

export const GONE = new KrmError('EXPIRED', 'Gone.');

/** A cold Observable of signals. `#` fails with `error`. */
export const signals = (m, diagram, error: unknown = new Error('broken')) => m.cold(diagram, SIGNALS, error);

/** An Observable that is another of these for each subscription. */
export const inTurn = (...attempts) => defer(() => attempts.shift());

function describeSignal(signal) {
  if (signal.type === 'checkpoint') return `checkpoint ${signal.version}`;
  return signal.type === 'interrupted' ? `interrupted: ${signal.error.code}` : describeEvent(signal);
}

/** Asserts what an operator emits. Its error shows as the words `failed: <message>`, and then an end. */
export function expectSignals(m, signals$, diagram, words = {}, until = '^ 20s !') {
  const texts$ = signals$.pipe(
    map(describeSignal),
    catchError((error: unknown) => of(`failed: ${(error as Error).message}`)),
    perFrame,
  );
  m.expect(texts$, until).toBeObservable(diagram, { ...WORDS, ...words });
}
