import { ReplaySubject, map } from 'rxjs';
import { expect } from 'vitest';
import { autosave, commit } from '../../../src/index.js';
import { configMap } from '../../support/objects.js';
import { editing, OUTCOMES } from './editing.js';

const objects = {
  1: configMap(1, { colour: 'red' }),
  // The echoes of blue and then yellow, and of blue and then red.
  2: configMap(2, { colour: 'blue' }),
  3: configMap(3, { colour: 'yellow' }),
  R: configMap(3, { colour: 'red' }),
  // Somebody else writes another field, and blue and yellow follow.
  5: configMap(5, { colour: 'red', size: 'm' }),
  6: configMap(6, { colour: 'blue', size: 'm' }),
  9: configMap(9, { colour: 'yellow', size: 'm' }),
  // Somebody else writes this field.
  7: configMap(7, { colour: 'green' }),
  8: configMap(8, { colour: 'blue' }),
};
const failures = { B: 400, C: 409, F: 403, I: 422, M: 404, T: 429, U: 502 };

const letterOf = ({ type, object }) => (type !== 'committed' ? OUTCOMES[type] : object ? 'C' : 'A');

/**
 * `editing` with one more diagram. In `calls`, c commits, a starts autosave with a debounce of 3 frames, z ends
 * it, k keeps the local colour, d discards and l adds a label.
 */
export function committing(m, { calls, options = {}, user = '', ...diagrams }: any) {
  const rig = editing(m, { user, objects, failures, ...diagrams });
  const { editor } = rig;
  const results$ = new ReplaySubject<any>(Infinity);
  const report = (outcome$) => outcome$.subscribe((outcome) => results$.next(outcome));
  let subscription;
  const actions = {
    c: () => report(commit(editor, options)),
    a: () => (subscription = report(autosave(editor, { debounceMs: 3, ...options }))),
    z: () => subscription.unsubscribe(),
    k: () => editor.keepLocal(['data', 'colour']),
    d: () => editor.discard(),
    l: () => editor.set(['metadata', 'labels', 'late'], 'yes'),
  };
  m.cold(calls).subscribe((key) => actions[key]());
  return {
    ...rig,
    /** What `commit` or `autosave` emitted. C is `committed` with its object, and A without. */
    results: (diagram) => m.expect(results$.pipe(map(letterOf))).toBeObservable(diagram),
    /** Runs the diagrams, and compares the first letters of the colours that were sent. */
    sent(letters) {
      m.flush();
      expect(rig.bodies.map(({ data }) => data?.colour[0] ?? '-').join('')).toBe(letters);
    },
  };
}
