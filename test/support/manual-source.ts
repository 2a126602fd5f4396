import { NEVER, Observable, Subject } from 'rxjs';
import type { KrmObject, Scope } from '../../src/index.js';
import { nativeOperations } from '../../src/streams/native/native-operations.js';
import { defineSource } from '../../src/streams/source.js';
import { objectAt } from './watch-wire.js';

export const CONFIGMAPS = { version: 'v1', resource: 'configmaps', namespace: 'app' };

/** A source that replays the given stream events, and answers no request. */
export const sourceOf = (events$, scope: Scope = CONFIGMAPS) =>
  defineSource<KrmObject>(scope, { ...nativeOperations('', scope, () => NEVER), events$ });

export const reset = { type: 'reset' };
export const synced = { type: 'synced' };
export const connection = (status, details = {}) => ({ type: 'connection', state: { status, ...details } });
export const added = (short, rest?) => ({ type: 'added', object: objectAt(short, rest) });
export const modified = (short, rest?) => ({ type: 'modified', object: objectAt(short, rest) });
export const deleted = (name) => ({ type: 'deleted', identity: { uid: `uid-${name}`, name } });

/** The events of a whole snapshot, up to `live`. */
export const snapshotOf = (...objects) => [
  reset,
  ...objects.map((short) => added(short)),
  synced,
  connection('live'),
];

/** A source whose events a test sends by hand. It counts the watches that were started and are still open. */
export function manualSource(scope?: Scope) {
  const events$ = new Subject();
  const watches = { started: 0, open: 0 };
  const counted$ = new Observable((subscriber) => {
    watches.started++;
    watches.open++;
    subscriber.next(connection('connecting'));
    events$.subscribe(subscriber);
    return () => watches.open--;
  });
  const send = (...events) => events.flat().forEach((event) => events$.next(event));
  return { source: sourceOf(counted$, scope), send, watches };
}
