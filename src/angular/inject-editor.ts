import { NgZone, type Signal, assertInInjectionContext, computed, inject, untracked } from '@angular/core';
import {
  EMPTY,
  type Observable,
  Subject,
  distinctUntilChanged,
  endWith,
  ignoreElements,
  map,
  of,
  switchMap,
  takeUntil,
} from 'rxjs';
import { KrmError } from '../api/error.js';
import { setInternal } from '../api/internals.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { Editor } from '../editor/editor.js';
import type { SaveOutcome } from '../editor/outcome.js';
import type { EditorState } from '../editor/state.js';
import type { PersistenceState } from '../editor/storage/storage-report.js';
import { RUN_IN } from '../editor/workflows/editor-holder.js';
import type { ConnectionState } from '../streams/events.js';
import { type InjectEditorOptions, checkEditorOptions } from './editor-options.js';
import { type EditorStatus, type EditorView, editorViews } from './editor-view.js';
import { keepFocus } from './focus.js';
import { followScopes } from './follow-scopes.js';
import { warnWhileUnsaved } from './provide-krm.js';
import { insideZone, workOutsideZone } from './zone.js';

/**
 * One named object's draft as signals. Without a draft, edits throw and `save()` answers `unavailable`.
 * `commit`, `autosave`, `preview`, `undoHistory` and `yamlView` take it in place of an editor.
 * Do not implement it: members may be added. Tests get a real one under `provideKrmTesting`.
 */
export interface InjectedEditor<T extends Resource = KrmObject> extends Pick<
  Editor<T>,
  | 'set'
  | 'remove'
  | 'replaceRedacted'
  | 'rename'
  | 'revert'
  | 'keepLocal'
  | 'discard'
  | 'batch'
  | 'isEditable'
  | 'save'
  | 'confirm'
> {
  /** It stays `ready` when the watch fails later, so that the draft stays in view. */
  readonly status: Signal<EditorStatus>;
  /** Why the watch is retrying or has stopped. */
  readonly error: Signal<KrmError | undefined>;
  readonly connection: Signal<ConnectionState | undefined>;
  /** Absent without a draft. `server`, `draft`, `changes`, `conflicts`, `canSave` and `lastSave` are its fields. */
  readonly state: Signal<EditorState<T> | undefined>;
  readonly server: Signal<EditorState<T>['server'] | undefined>;
  readonly draft: Signal<EditorState<T>['draft'] | undefined>;
  readonly changes: Signal<EditorState<T>['changes']>;
  readonly conflicts: Signal<EditorState<T>['conflicts']>;
  readonly canSave: Signal<boolean>;
  /** Why `canSave` is false. Without a draft it is `unavailable`. */
  readonly blockedBy: Signal<EditorState<T>['blockedBy']>;
  readonly lastSave: Signal<EditorState<T>['lastSave']>;
  /** True while there are edits or an unsettled write. */
  readonly unsaved: Signal<boolean>;
  /** Whether the draft was restored, and what keeps it from being stored. Absent without `withStoredDrafts`. */
  readonly persistence: Signal<PersistenceState | undefined>;
  /** The core's editor, for other functions that build on one. */
  readonly editor: Signal<Editor<T> | undefined>;
  /** Like `state$` and `editor$`, it emits outside the zone and completes on destroy. */
  readonly status$: Observable<EditorStatus>;
  readonly state$: Observable<EditorState<T> | undefined>;
  readonly editor$: Observable<Editor<T> | undefined>;
  /** Each outcome from now on. It emits inside the zone, as `save()` does. */
  readonly outcome$: Observable<SaveOutcome>;
  /** Gives up the recovery copy of a deleted or replaced object, and looks for the name again. */
  openReplacement(): void;
  /** Starts the watch anew, and asks again for a schema that failed. The draft stays. */
  reconnect(): void;
}

const NONE = /* @__PURE__ */ Object.freeze([]);

/**
 * Edits the object that a reactive function names. Its unsaved draft outlives the component, unless it is private.
 *
 * @example
 * ```ts
 * readonly editor = injectEditor(this.scope, { schema: 'load' });
 *
 * // An action has a draft of its own, so that it does not send what is half typed in the form.
 * readonly action = injectEditor(this.scope, { draft: 'private' });
 * pause() {
 *   this.action.set(['spec', 'paused'], true);
 *   commit(this.action).subscribe(() => this.action.discard());
 * }
 * ```
 */
export function injectEditor<T extends Resource = KrmObject>(
  scope: () => (Scope & { readonly name: string }) | undefined,
  options: InjectEditorOptions = {},
): InjectedEditor<T> {
  assertInInjectionContext(injectEditor);
  checkEditorOptions(options);
  const zone = inject(NgZone);
  const [reopen$, reconnect$] = [new Subject<void>(), new Subject<void>()];
  const { view, view$ } = followScopes<EditorView<T>>(scope, {
    idle: { status: 'idle' },
    loading: { status: 'loading' },
    refused: (error) => ({ status: 'failed', error }),
    open: (login, [named]) => editorViews(login, named as Scope, { options, reopen$, reconnect$ }),
    isWaiting: ({ status, error }) => status === 'loading' && !error,
  });

  const state = computed(() => view().state);
  const editor = computed(() => view().editor);
  const draft = computed(() => state()?.draft);
  const unsaved = computed(() => view().unsaved ?? false);
  keepFocus(draft);
  if (options.draft === 'private') warnWhileUnsaved(unsaved);
  const field$ = <Name extends keyof EditorView<T>>(name: Name): Observable<EditorView<T>[Name]> =>
    view$.pipe(
      map((each) => each[name]),
      distinctUntilChanged(),
    );

  // An action can start a timer, which must not hold the app unstable.
  const act = <Result>(action: (current: EditorView<T>) => Result): Result =>
    untracked(() => zone.runOutsideAngular(() => action(view())));
  const edit = <Result>(action: (current: Editor<T>) => Result): Result =>
    act((current) => {
      const message = `There is no draft to edit: the editor's status is '${current.status}'.`;
      if (!current.editor) throw new KrmError('INVALID_ARGUMENT', message);
      return action(current.editor);
    });
  const request = (name: 'save' | 'confirm'): Observable<SaveOutcome> =>
    act((current) => current.editor?.[name]() ?? of({ type: 'unavailable' } as const)).pipe(insideZone(zone));

  const injected: InjectedEditor<T> = {
    status: computed(() => view().status),
    error: computed(() => view().error),
    connection: computed(() => view().connection),
    state,
    server: computed(() => state()?.server),
    draft,
    changes: computed(() => state()?.changes ?? NONE),
    conflicts: computed(() => state()?.conflicts ?? NONE),
    canSave: computed(() => state()?.canSave ?? false),
    blockedBy: computed(() => (state() ? state()?.blockedBy : 'unavailable')),
    lastSave: computed(() => state()?.lastSave),
    unsaved,
    persistence: computed(() => view().persistence),
    editor,
    status$: field$('status'),
    state$: field$('state'),
    editor$: field$('editor'),
    outcome$: field$('editor').pipe(
      switchMap((current) => current?.outcome$ ?? EMPTY),
      insideZone(zone),
      takeUntil(view$.pipe(ignoreElements(), endWith(true))),
    ),
    set: (path, value) => edit((current) => current.set(path, value)),
    remove: (path) => edit((current) => current.remove(path)),
    replaceRedacted: (path, value) => edit((current) => current.replaceRedacted(path, value)),
    rename: (path, from, to) => edit((current) => current.rename(path, from, to)),
    revert: (path) => edit((current) => current.revert(path)),
    keepLocal: (path) => edit((current) => current.keepLocal(path)),
    discard: () => act((current) => current.editor?.discard()),
    batch: (work) => edit((current) => current.batch(work)),
    // It reads the state, so that a template follows a change of redactions.
    isEditable: (path) => Boolean(state() && editor()?.isEditable(path)),
    save: () => request('save'),
    confirm: () => request('confirm'),
    openReplacement: () =>
      act((current) => {
        if (!current.state?.removed) return;
        current.editor?.discard();
        reopen$.next();
      }),
    reconnect: () =>
      act((current) => {
        current.store?.reconnect();
        reconnect$.next();
      }),
  };
  return setInternal(injected, RUN_IN, (start) => workOutsideZone(zone, start));
}
