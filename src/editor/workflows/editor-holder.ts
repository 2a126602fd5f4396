import {
  BehaviorSubject,
  EMPTY,
  type Observable,
  defer,
  endWith,
  isObservable,
  map,
  of,
  switchMap,
} from 'rxjs';
import { getInternal, internalKey } from '../../api/internals.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { EmissionQueue } from '../../store/emissions.js';
import type { Editor } from '../editor.js';

/**
 * Holds one editor after another, and none in between, as the result of Angular's `injectEditor` does. Given to
 * `autosave`, `undoHistory` or `yamlView`, it has them start anew with each editor, and end when `editor$` completes.
 */
export interface EditorHolder<T = KrmObject> {
  /** The editor now. */
  readonly editor: () => Editor<T> | undefined;
  /** The editor now and after each change. */
  readonly editor$: Observable<Editor<T> | undefined>;
}

/** Starts some work and passes on its results, such as outside and inside Angular's zone. */
export type RunIn = <Result>(start: () => Observable<Result>) => Observable<Result>;

/** Where a holder may carry its `RunIn`. */
export const RUN_IN = /* @__PURE__ */ internalKey<RunIn>('run-in');

/** Tells a holder from an editor. */
export function isHolder<T>(given: Editor<T> | EditorHolder<T>): given is EditorHolder<T> {
  return isObservable((given as Partial<EditorHolder<T>> | undefined)?.editor$);
}

/** Starts work on the editor that is held now. */
export function withHeld<T, Outcome>(
  holder: EditorHolder<T>,
  start: (editor: Editor<T>) => Observable<Outcome>,
): Observable<Outcome | { readonly type: 'unavailable' }> {
  const editor = holder.editor();
  return editor ? runIn(holder)(() => start(editor)) : of({ type: 'unavailable' });
}

/** Does work on each editor for as long as it is held. */
export function whileHeld<T, Outcome>(
  holder: EditorHolder<T>,
  start: (editor: Editor<T>) => Observable<Outcome>,
): Observable<Outcome> {
  return holder.editor$.pipe(
    endWith(undefined),
    switchMap((editor) => (editor ? runIn(holder)(() => start(editor)) : EMPTY)),
  );
}

function runIn(holder: object): RunIn {
  return getInternal(holder, RUN_IN) ?? ((start) => start());
}

/** Something that is opened on an editor, and has a state of its own. */
interface View<State> {
  readonly state: State;
  readonly state$: Observable<State>;
  close(): void;
}

/** How to show a holder's editors. */
interface ViewMaker<T, State, Opened> {
  open(editor: Editor<T>): Opened;
  /** The state while there is no editor. */
  readonly idle: State;
  /** Adapts the first state of a view, for subscribers who hold the last state of the one before. */
  bridge?(before: State, first: State): State;
}

/** One view that stands for that of whichever editor is held, which `current` gives. */
export function viewOfHeld<T, State, Opened extends View<State>>(
  holder: EditorHolder<T>,
  maker: ViewMaker<T, State, Opened>,
): View<State> & { current(): Opened | undefined } {
  const views$ = new BehaviorSubject<Opened | undefined>(undefined);
  const current = (): Opened | undefined => views$.value;
  const queue = new EmissionQueue();
  const turnTo = (editor: Editor<T> | undefined): void =>
    queue.push(() => {
      const before = current();
      if (before || editor) views$.next(editor && maker.open(editor));
      before?.close();
    });
  const following = holder.editor$.subscribe(turnTo);
  following.add(() => {
    views$.complete();
    current()?.close();
  });

  const state$ = defer(() => {
    let last: State | undefined;
    const follow = (state: State, index: number): State =>
      (last = last && index === 0 && maker.bridge ? maker.bridge(last, state) : state);
    return (following.closed ? of(current()) : views$).pipe(
      switchMap((view) => (view?.state$ ?? of(maker.idle)).pipe(map(follow))),
    );
  });
  return {
    get state() {
      return current()?.state ?? maker.idle;
    },
    state$,
    current,
    close: () => following.unsubscribe(),
  };
}
