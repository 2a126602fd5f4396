import { NgZone, assertInInjectionContext, computed, inject, untracked } from '@angular/core';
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
import { RUN_IN } from '../editor/workflows/editor-holder.js';
import { type InjectEditorOptions, checkEditorOptions } from './editor-options.js';
import { type EditorView, editorViews } from './editor-view.js';
import { keepFocus } from './focus.js';
import { followScopes } from './follow-scopes.js';
import type { InjectedEditor } from './injected-editor.js';
import { warnWhileUnsaved } from './provide-krm.js';
import { insideZone, workOutsideZone } from './zone.js';

const NONE = /* @__PURE__ */ Object.freeze([]);

/**
 * Edits the object that a reactive function names, or none while it gives `undefined`. Unless it is private, an unsaved
 * draft outlives the component and keeps its watch, so it is up to date when the same scope is opened again.
 *
 * @example
 * ```ts
 * import { commit } from 'krm-rx';
 * import { injectEditor } from 'krm-rx/angular';
 *
 * const web = { group: 'apps', version: 'v1', resource: 'deployments', namespace: 'app', name: 'web' };
 *
 * class Web {
 *   readonly editor = injectEditor(() => web, { schema: 'load' });
 *   // An action has a draft of its own, so that it does not send what is half typed in the form.
 *   readonly action = injectEditor(() => web, { draft: 'private' });
 *
 *   pause() {
 *     this.action.set(['spec', 'paused'], true);
 *     commit(this.action).subscribe(() => this.action.discard());
 *   }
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
