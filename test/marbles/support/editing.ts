import {
  NEVER,
  ReplaySubject,
  Subject,
  concat,
  distinctUntilChanged,
  map,
  mergeMap,
  of,
  take,
  throwError,
  timer,
} from 'rxjs';
import { configure } from 'rxjs-marbles';
import { expect } from 'vitest';
import { LiveResourceStore, conditionalEditors, nativeSource } from '../../../src/index.js';
import { frame, head, listOf, scope } from '../../support/editor-rig.js';
import { configMap, status } from '../../support/objects.js';

export const { marbles } = configure({
  frameworkMatcher: true,
  assertDeepEqual: (a, b) => expect(a).toStrictEqual(b),
});

const END_FRAME = 2_000_000;
const PHASES = { idle: 'i', writing: 'w', 'awaiting-echo': 'a', unconfirmed: 'u', reading: 'r' };
export const OUTCOMES = {
  saved: 's',
  unchanged: 'n',
  busy: 'b',
  confirmed: 'c',
  'draft-conflict': 'd',
  'version-stale': 'v',
  recovering: 'r',
  unavailable: 'g',
  refused: 'f',
  unknown: 'u',
  'read-failed': 'e',
};

/**
 * Edits one ConfigMap, which starts red at version 1, from diagrams.
 *
 * - `user`: t types blue, y types yellow, o types red, s saves, c confirms, x closes the store.
 * - `watch`: a key of `objects` is an event, D a deletion, X a dropped connection and G a 410. The watch is
 *   back after 4 frames.
 * - `writes` and `reads` hold a cold diagram for each request: a key of `objects` is a 200 with that object,
 *   a key of `failures` that status, and # a network failure.
 */
export function editing(
  m,
  { user, watch = '', writes = [], reads = [], objects = {}, failures = {}, ...options },
) {
  let latest = configMap(1, { colour: 'red' });
  const watch$ = new Subject<string>();
  const requests$ = new ReplaySubject<string>(Infinity);
  const bodies = [];
  const responses = {
    write: writes.map((diagram) => m.cold(diagram)),
    read: reads.map((diagram) => m.cold(diagram)),
  };
  const unused = { write: [...responses.write], read: [...responses.read] };

  const toFrame = (key) => {
    if (key === 'X') return throwError(() => new Error('dropped'));
    if (key === 'G') return of(frame('ERROR', status(410)));
    return of(key === 'D' ? frame('DELETED', latest) : frame('MODIFIED', (latest = objects[key])));
  };
  const toResponse = (key) =>
    key in failures
      ? [head(failures[key]), JSON.stringify(status(failures[key]))]
      : [head(), JSON.stringify(objects[key])];
  const transport = ({ kind, body }) => {
    if (kind === 'list' || kind === 'probe') return listOf([latest]);
    if (kind === 'watch') return concat(of(head()), watch$.pipe(mergeMap(toFrame)));
    requests$.next(kind === 'write' ? 'P' : 'G');
    if (body) bodies.push(JSON.parse(body));
    return (unused[kind].shift() ?? NEVER).pipe(take(1), mergeMap(toResponse));
  };

  const backoff = { initialMs: 4, maxMs: 4 };
  const store = new LiveResourceStore<any>(
    nativeSource({ proxy: '', scope, transport, backoff, random: () => 0 }),
  );
  const editors = conditionalEditors(store, { echoWaitMs: 10, ...options });
  const editor = editors.open(latest);
  const type = (colour) => () => editor.set(['data', 'colour'], colour);
  const returned$ = new Subject<string>();
  const report = (outcome$) => outcome$.subscribe(({ type }) => returned$.next(OUTCOMES[type]));
  const actions = {
    t: type('blue'),
    y: type('yellow'),
    o: type('red'),
    s: () => report(editor.save()),
    c: () => report(editor.confirm()),
    x: () => store.close(),
  };
  m.cold(watch).subscribe((key) => watch$.next(key));
  m.cold(user).subscribe((key) => actions[key]());
  timer(END_FRAME).subscribe(actions.x);

  const select = (project) => editor.state$.pipe(map(project), distinctUntilChanged());
  const check = (values$) => (diagram) => m.expect(values$, `^ ${END_FRAME - 2}ms !`).toBeObservable(diagram);
  return {
    editor,
    editors,
    store,
    bodies,
    responses,
    /** P is a PATCH and G a GET of the object. */
    requests: check(requests$),
    phase: check(select(({ phase }) => PHASES[phase])),
    outcomes: check(editor.outcome$.pipe(map(({ type }) => OUTCOMES[type]))),
    /** The outcomes that `save()` and `confirm()` gave their callers. */
    returned: check(returned$),
    /** The first letter of the colour in the draft. */
    draft: check(select(({ draft }) => draft.data.colour[0])),
    /** The version that the store holds. */
    version: check(select(({ server }) => server.metadata.resourceVersion)),
    /** c is clean, d dirty and X in conflict. */
    dirt: check(select(({ changes, conflicts }) => (conflicts.length ? 'X' : changes.length ? 'd' : 'c'))),
  };
}
