import {
  NgZone,
  assertInInjectionContext,
  computed,
  effect,
  inject,
  linkedSignal,
  untracked,
} from '@angular/core';
import { Subject, of } from 'rxjs';
import { KrmError } from '../../api/error.js';
import { setInternal } from '../../api/internals.js';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { equal } from '../../json/equal.js';
import { type Path, readPath } from '../../json/path.js';
import type { NewObject } from '../../objects/create-object.js';
import { BINDING } from '../binding.js';
import { DraftView } from '../draft-view.js';
import { keepFocus } from '../focus.js';
import type { Login } from '../login.js';
import { injectLogin, warnWhileUnsaved } from '../provide-krm.js';
import { workOutsideZone } from '../zone.js';
import type { InjectedNewObject } from './injected-new-object.js';
import {
  type NewDraft,
  afterSave,
  blockerOf,
  causesOf,
  draftFrom,
  manifestToSend,
  seenFrom,
  withField,
  withRenamed,
} from './new-draft.js';
import { type NewObjectOptions, sendNewObject } from './send-new-object.js';

/**
 * A draft for a form that creates an object in the scope that a reactive function gives. Where the scope has no
 * namespace, the draft's `metadata.namespace` counts.
 *
 * It follows a reactive template until the first edit, and keeps its edits when the scope changes. It ends with its
 * component or identity, and is never stored. A name that is missing or taken, and a namespace that does not exist, are
 * refusals of those fields.
 *
 * @example
 * ```ts
 * import { FormControl } from '@angular/forms';
 * import { bindControl, injectNewObject } from 'krm-rx/angular';
 *
 * const configMaps = { version: 'v1', resource: 'configmaps', namespace: 'app' };
 *
 * class NewConfigMap {
 *   readonly fresh = injectNewObject(() => configMaps, { apiVersion: 'v1', kind: 'ConfigMap', metadata: {} });
 *   readonly name = bindControl(this.fresh, ['metadata', 'name'], new FormControl(''));
 *
 *   create() {
 *     this.fresh.save().subscribe(({ type }) => type === 'saved' && this.fresh.discard());
 *   }
 * }
 * ```
 */
export function injectNewObject<T extends Resource = KrmObject>(
  scope: () => Scope | undefined,
  template: NoInfer<NewObject<T> | (() => NewObject<T>)>,
  options?: NewObjectOptions,
): InjectedNewObject<T>;
export function injectNewObject(
  scope: () => Scope | undefined,
  template: object | (() => object),
  options: NewObjectOptions = {},
): InjectedNewObject {
  assertInInjectionContext(injectNewObject);
  const keys = { fieldManager: 'string', fieldValidation: 'string', timeoutMs: 'number' } as const;
  refuseNearMisses('the options of injectNewObject()', options, keys);
  const zone = inject(NgZone);
  const login = injectLogin();

  const blank = computed(() => draftFrom(typeof template === 'function' ? template() : template), { equal });
  if (typeof template !== 'function') untracked(blank);
  /** One filling in of the form. Another identity or a discard starts the next. */
  const round = linkedSignal((): object | undefined => login() && {});
  const edited = linkedSignal({ source: round, computation: (): NewDraft | undefined => undefined });
  const state = computed(() => round() && (edited() ?? blank()));
  const draft = computed(() => state()?.manifest as NewObject | undefined);
  const shown = (): NewDraft => state() ?? blank();
  // The manifest does not depend on the scope, so that the scope may be derived from the form.
  const inScope = computed(() => seenFrom(shown(), scope));
  const causes = computed(() => causesOf(inScope()), { equal });
  const unsaved = computed(() => !equal(edited()?.manifest, edited()?.clean));
  const blockedBy = computed(() => (login() && scope() ? blockerOf(inScope()) : 'unavailable'));
  keepFocus(draft);
  warnWhileUnsaved(unsaved);

  const changed$ = new Subject<void>();
  // A change of scope is no edit, but it can take a refusal off a control.
  effect(() => {
    causes();
    untracked(() => changed$.next());
  });
  const current = (): NewDraft => state() ?? noDraft();
  let openBatches = 0;
  const batch = <Result>(work: () => Result): Result =>
    untracked(() => {
      const before = { login: login(), round: round(), edited: edited() };
      openBatches++;
      try {
        return work();
      } catch (error) {
        if (login() === before.login) {
          round.set(before.round);
          edited.set(before.edited);
        }
        throw error;
      } finally {
        if (--openBatches === 0) changed$.next();
      }
    });
  const update = (next: (now: NewDraft) => NewDraft): void => batch(() => edited.set(next(current())));
  const set = (path: Path, value: unknown): void => update((now) => withField(now, path, value));

  const save = (): ReturnType<InjectedNewObject['save']> => {
    if (openBatches > 0) throw new KrmError('INVALID_ARGUMENT', 'Call save() after batch(), not inside it.');
    const type = blockedBy();
    if (type) return of({ type });
    const [began, sent, target] = [round(), current().manifest, scope() as Scope];
    const outcome$ = sendNewObject(login() as Login, target, manifestToSend(current()), options);
    update((now) => ({ ...now, saving: true }));
    outcome$.subscribe((outcome) => {
      if (untracked(round) === began) update((now) => afterSave(now, { sent, scope: target, outcome }));
    });
    return outcome$;
  };

  const injected: InjectedNewObject = {
    draft,
    causes,
    outcome: computed(() => inScope().last?.outcome),
    canSave: computed(() => !blockedBy()),
    blockedBy,
    unsaved,
    set,
    remove: (path) => set(path, null),
    rename: (map, from, to) => update((now) => withRenamed(now, map, from, to)),
    revert: (path) => update((now) => withField(now, path, readPath(now.clean, path) ?? null)),
    batch,
    isEditable: (path) => state() !== undefined && path.length > 0,
    discard: () => batch(() => round.update((now) => now && {})),
    save: () => workOutsideZone(zone, save),
  };
  const source = {
    state: () => ({
      draft: shown().manifest,
      server: shown().clean,
      conflicts: [],
      get causes() {
        return causes();
      },
    }),
    isEditable: () => true,
    keyedPath: (path: Path) => path,
    listKeys: () => [],
  };
  const view = computed(() => round() && new DraftView(source));
  return setInternal(injected, BINDING, { view, state, changed$, set, batch });
}

function noDraft(): never {
  throw new KrmError('INVALID_ARGUMENT', 'There is no draft to edit: nobody is signed in.');
}
