import { type Signal, type WritableSignal, computed, linkedSignal, untracked } from '@angular/core';
import type { Cause } from '../api/error.js';
import { internalKey, setInternal } from '../api/internals.js';
import type { Resource } from '../api/kubernetes/object.js';
import { refuseNearMisses } from '../api/near-miss.js';
import { checkPath } from '../draft/input.js';
import type { Conflict } from '../draft/review.js';
import type { FieldAt, PathOf } from '../draft/typed-path.js';
import { equal } from '../json/equal.js';
import type { Path } from '../json/path.js';
import { type Field, member } from '../json/value.js';
import { badInput, badInputMessage } from './bad-input.js';
import { type Binding, type InjectedDraft, bindingOf, currentView } from './binding.js';
import { AddedEntry, isPlainMap } from './blanks.js';
import type { DraftView } from './draft-view.js';
import type { EmptyValue, FilledValue } from './empty-value.js';
import { fromModel, toModel } from './field-model.js';

/** One field of a draft. Setting it edits the draft, and it follows the server where there is no edit. */
export interface FieldSignal<Value> extends WritableSignal<Value> {
  /** False for a read-only or redacted field, and while there is no draft. */
  readonly editable: Signal<boolean>;
  /** True while the draft differs from the server here. */
  readonly changed: Signal<boolean>;
  /** The first conflict at, above or below this field. */
  readonly conflict: Signal<Conflict | undefined>;
  /** Why the last save was refused, for this field and those below it. */
  readonly causes: Signal<readonly Cause[]>;
  /** Why the text of an `ngModel` input, such as `2-` for a number, has not reached the draft. */
  readonly inputError: Signal<string | undefined>;
}

/** Where a field signal says what it stands for. */
export const FIELD = /* @__PURE__ */ internalKey<{
  readonly editor: object;
  readonly path: Signal<Path>;
}>('field');

/** Options of a field signal. */
export interface FieldSignalOptions<Value> {
  /**
   * Shown where the draft has nothing, and not written unless somebody changes it. A map fills in member by member,
   * and a list's first item fills in the members that each of the draft's items lacks.
   */
  readonly empty: Value;
}

/**
 * A writable signal for a path, for `[(ngModel)]` or as the model of a Signal Form. The path may be a reactive function.
 *
 * Setting it while it is not `editable` throws. As with any signal, changing its value in place changes nothing. A list's
 * items keep their form state when the server moves them.
 *
 * @example
 * ```ts
 * import { type InjectedEditor, fieldSignal } from 'krm-rx/angular';
 *
 * declare const editor: InjectedEditor;
 *
 * // <input [(ngModel)]="colour" [disabled]="!colour.editable()" />
 * const colour = fieldSignal(editor, ['data', 'colour'], { empty: '' });
 * ```
 */
export function fieldSignal<T extends Resource, const P extends Path>(
  editor: InjectedDraft<T>,
  path: PathOf<T, P> | (() => PathOf<T, P>),
): FieldSignal<FieldAt<T, P> | undefined>;
/** A writable signal for a path, of the type of `empty`. */
export function fieldSignal<T extends Resource, const P extends Path, Value extends FieldAt<T, P> | null>(
  editor: InjectedDraft<T>,
  path: PathOf<T, P> | (() => PathOf<T, P>),
  options: FieldSignalOptions<Value>,
): FieldSignal<Value>;
/** A writable signal for a path, with only the members of `empty`. Each has its field's type, or that of its filler. */
export function fieldSignal<
  T extends Resource,
  const P extends Path,
  Empty extends EmptyValue<FieldAt<T, P>>,
>(
  editor: InjectedDraft<T>,
  path: PathOf<T, P> | (() => PathOf<T, P>),
  options: FieldSignalOptions<Empty>,
): FieldSignal<FilledValue<FieldAt<T, P>, Empty>>;
export function fieldSignal(
  editor: object,
  given: Path | (() => Path),
  options?: FieldSignalOptions<unknown>,
): FieldSignal<unknown> {
  if (typeof given !== 'function') checkPath(given);
  refuseNearMisses('the options of fieldSignal()', options, {
    empty: ['object', 'array', 'string', 'number', 'boolean'],
  });
  const binding = bindingOf(editor);
  const path = computed(typeof given === 'function' ? given : () => given, { equal });
  const view = currentView(binding);
  const model = linkedSignal({
    source: () => ({ view: view(), path: path() }),
    computation(now, previous): unknown {
      const isSameField = previous?.source.view === now.view && previous?.source.path === now.path;
      return toModel(now.view, now.path, isSameField ? previous.value : undefined, options?.empty);
    },
  });
  const inputError = linkedSignal({
    source: () => [binding.view(), path(), model()],
    computation: (): string | undefined => undefined,
  });

  const show = model.set.bind(model);
  const entry = new AddedEntry();
  const put = (next: unknown, current: DraftView): void => {
    const stays = entry.keepsBlank(path(), current.value(path())) && next === '';
    const value = stays ? '' : fromModel(current, path(), model(), next, options?.empty);
    binding.batch(() => write(binding, current, path(), value));
  };
  const set = (next: unknown): void =>
    untracked(() => {
      const bad = next === null ? badInput() : undefined;
      inputError.set(bad && badInputMessage(bad));
      if (bad) return;
      const current = view();
      if (current) put(next, current);
      // The editor says why it has no draft.
      else binding.set(path(), next);
      show(next);
    });

  const field = Object.assign(model, {
    set,
    update: (change: (value: unknown) => unknown) => set(change(untracked(model))),
    editable: computed(() => view()?.isEditable(path()) ?? false),
    changed: computed(() => view()?.isChanged(path()) ?? false),
    conflict: computed(() => view()?.conflicts(path())[0]),
    causes: computed(() => view()?.causes(path()) ?? [], { equal }),
    inputError: inputError.asReadonly(),
  });
  return setInternal(field, FIELD, { editor, path });
}

/** A map that is read-only as a whole, such as `metadata`, is written a member at a time. */
function write(binding: Binding, view: DraftView, path: Path, value: Field): void {
  const held = view.value(path);
  if (equal(value, held)) return;
  if (view.isEditable(path) || !isPlainMap(value ?? held)) {
    binding.set(path, value ?? null);
    return;
  }
  for (const key of Object.keys({ ...(held as object), ...(value as object) })) {
    write(binding, view, [...path, key], member(value, key));
  }
}
