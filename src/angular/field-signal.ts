import { type Signal, type WritableSignal, computed, linkedSignal, untracked } from '@angular/core';
import type { Cause } from '../api/error.js';
import type { Resource } from '../api/kubernetes/object.js';
import { checkPath } from '../draft/input.js';
import type { Conflict } from '../draft/review.js';
import type { FieldAt, PathOf } from '../draft/typed-path.js';
import { equal } from '../json/equal.js';
import type { Path } from '../json/path.js';
import { type Field, member } from '../json/value.js';
import { DraftView, isPlainMap } from './draft-view.js';
import { fromModel, toModel } from './field-model.js';
import type { InjectedEditor } from './inject-editor.js';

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
}

/** Options of a field signal. */
export interface FieldSignalOptions<Value> {
  /**
   * Shown, and never written, where the draft has nothing. A map fills in member by member, and a list's first
   * item fills in each of the draft's items.
   */
  readonly empty: Value;
}

/** A writable signal for a path, for `[(ngModel)]` or as the model of a Signal Form. */
export function fieldSignal<T extends Resource, const P extends Path>(
  editor: InjectedEditor<T>,
  path: PathOf<T, P> | (() => PathOf<T, P>),
): FieldSignal<FieldAt<T, P> | undefined>;
/** A writable signal for a path, of the type of `empty`. */
export function fieldSignal<T extends Resource, const P extends Path, Value extends FieldAt<T, P> | null>(
  editor: InjectedEditor<T>,
  path: PathOf<T, P> | (() => PathOf<T, P>),
  options: FieldSignalOptions<Value>,
): FieldSignal<Value>;
export function fieldSignal(
  editor: InjectedEditor,
  given: Path | (() => Path),
  options?: FieldSignalOptions<unknown>,
): FieldSignal<unknown> {
  if (typeof given !== 'function') checkPath(given);
  const path = computed(typeof given === 'function' ? given : () => given, { equal });
  // A new view for each state, so that what is derived from it is worked out again.
  const view = computed(() => {
    const current = editor.state() && editor.editor();
    return current && new DraftView(current);
  });
  const model = linkedSignal({
    source: () => ({ view: view(), path: path() }),
    computation: (now, previous): unknown => toModel(now.view, now.path, previous?.value, options?.empty),
  });

  const show = model.set.bind(model);
  const set = (next: unknown): void =>
    untracked(() => {
      const current = view();
      if (current) write(editor, current, path(), fromModel(current, path(), model(), next));
      // The editor says why it has no draft.
      else editor.set(path(), next);
      show(next);
    });

  return Object.assign(model, {
    set,
    update: (change: (value: unknown) => unknown) => set(change(untracked(model))),
    editable: computed(() => view()?.isEditable(path()) ?? false),
    changed: computed(() => !equal(view()?.value(path()), view()?.stored(path()))),
    conflict: computed(() => view()?.conflicts(path())[0]),
    causes: computed(() => view()?.causes(path()) ?? [], { equal }),
  });
}

/** A map that is read-only as a whole, such as `metadata`, is written a member at a time. */
function write(editor: InjectedEditor, view: DraftView, path: Path, value: Field): void {
  const held = view.value(path);
  if (equal(value, held)) return;
  if (view.isEditable(path) || !isPlainMap(value ?? held)) {
    editor.set(path, value ?? null);
    return;
  }
  for (const key of Object.keys({ ...(held as object), ...(value as object) })) {
    write(editor, view, [...path, key], member(value, key));
  }
}
