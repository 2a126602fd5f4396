import { type Signal, computed, effect, untracked } from '@angular/core';
import {
  type FieldContext,
  type Schema,
  type SchemaPath,
  applyEach,
  createManagedMetadataKey,
  disabled,
  metadata,
  schema,
  validate,
} from '@angular/forms/signals';
import { type Cause, KrmError } from '../../api/error.js';
import { getInternal } from '../../api/internals.js';
import type { Resource } from '../../api/kubernetes/object.js';
import { checkPath } from '../../draft/input.js';
import type { Conflict } from '../../draft/review.js';
import { equal } from '../../json/equal.js';
import type { Path } from '../../json/path.js';
import { isList, isMap, member } from '../../json/value.js';
import { type InjectedDraft, bindingOf, currentView } from '../binding.js';
import type { DraftView } from '../draft-view.js';
import { FIELD } from '../field-signal.js';

/** The errors that `krmRules` puts on fields, beside those of their validators. */
export type KrmFieldError =
  /** Somebody else changed this field. Resolve it with `revert` or `keepLocal` on the conflict's `path`. */
  | { readonly kind: 'krmConflict'; readonly message: string; readonly conflict: Conflict }
  /** A reason for which the server refused this field. Editing the field clears it. */
  | { readonly kind: 'krmRefused'; readonly message: string; readonly cause: Cause };

/** What is used of a `FieldTree`. Angular 21 has `markAsPristine`, though its types leave it out. */
type Tree = () => {
  value: Signal<unknown>;
  dirty(): boolean;
  markAsDirty(): void;
  markAsPristine(): void;
  reset(): void;
};

/**
 * Ties every field of a Signal Form to a draft. Call it on the root path of a form whose model is a `fieldSignal` of
 * that draft.
 *
 * - Conflicts and refusals are errors on their fields, typed as `KrmFieldError`. One about a field that the form
 *   lacks appears on its nearest parent.
 * - Read-only fields are disabled, and all are while there is no draft.
 * - A field is dirty while it differs from the server, so the form is clean after a save.
 * - No field is touched once the form turns to another object or path, or a new object is discarded.
 *
 * @param at - The place in the draft that the form stands for. The default is the path of its `fieldSignal`, so give
 * it only for a model of your own.
 *
 * @example
 * ```ts
 * import { form, required } from '@angular/forms/signals';
 * import { type InjectedEditor, fieldSignal } from 'krm-rx/angular';
 * import { krmRules } from 'krm-rx/angular/signal-forms';
 *
 * declare const editor: InjectedEditor;
 *
 * const model = fieldSignal(editor, ['data'], { empty: { colour: '' } });
 * const fields = form(model, (path) => {
 *   krmRules(path, editor);
 *   required(path.colour);
 * });
 * ```
 */
export function krmRules<Value, T extends Resource>(
  path: SchemaPath<Value>,
  editor: InjectedDraft<T>,
  at?: Path | (() => Path),
): void;
export function krmRules(root: SchemaPath<object>, editor: object, at?: Path | (() => Path)): void {
  const binding = bindingOf(editor);
  const view = currentView(binding);
  if (at !== undefined && typeof at !== 'function') checkPath(at);
  const placeOf = (model: object): Path =>
    typeof at === 'function' ? at() : (at ?? pathOfModel(model, editor));
  const pathOf = (context: FieldContext<unknown>): Path => {
    const model = context.stateOf(root).value;
    return [...placeOf(model), ...withIndexes(context.pathKeys(), untracked(model))];
  };

  const rules = (path: SchemaPath<object>): void => {
    disabled(path, (context) => isReadOnly(view(), pathOf(context), context.value()));
    validate(path, (context) => errorsAt(view(), pathOf(context), context.value()));
    applyEach(path, below);
  };
  // A rule knows nothing of the members' types, and Angular's types say `never` for those of an `object`.
  const below = schema<object>(rules) as unknown as Schema<never>;
  rules(root);

  // Managed metadata is the one way for a rule to start an effect on its form. From Angular 22 on, the data is
  // the second argument.
  const followsDraft = createManagedMetadataKey<unknown, unknown>((...given: unknown[]) => {
    const tree = given.at(-1) as Signal<Tree>;
    const place = computed(() => placeOf(tree()().value), { equal });
    let shown: { readonly view: DraftView | undefined; readonly place: Path } | undefined;
    return effect(() => {
      const now = { view: view(), place: place() };
      if (shown && (shown.view !== now.view || shown.place !== now.place)) tree()().reset();
      shown = now;
      showDirty(now.view, now.place, tree());
    });
  });
  metadata(root, followsDraft, ({ fieldTree }) => fieldTree);
}

function pathOfModel(model: object, editor: object): Path {
  const field = getInternal(model, FIELD);
  if (field?.editor === editor) return field.path();
  throw new KrmError(
    'INVALID_ARGUMENT',
    "krmRules() needs a form whose model is a fieldSignal() of the same editor, or the form's place in the draft.",
  );
}

/** A form names list items by text, as it does the keys of a map. */
function withIndexes(keys: readonly string[], model: unknown): Path {
  let parent = model;
  return keys.map((key) => {
    const segment = isList(parent) ? Number(key) : key;
    parent = inModel(parent, segment);
    return segment;
  });
}

function inModel(parent: unknown, segment: Path[number]): unknown {
  if (typeof segment === 'object') return undefined;
  return typeof segment === 'string' ? member(parent, segment) : isList(parent) ? parent[segment] : undefined;
}

/** Each member that has a field of its own. */
function membersOf(value: unknown): (string | number)[] {
  const segments = isList(value) ? [...value.keys()] : isMap(value) ? Object.keys(value) : [];
  return segments.filter((segment) => inModel(value, segment) !== undefined);
}

/** Disabling a map would disable its members. Some of those of a read-only one, such as `metadata`, can be edited. */
function isReadOnly(view: DraftView | undefined, path: Path, value: unknown): boolean {
  return !view || (!isMap(value) && !view.isEditable(path));
}

/** A problem shows on the nearest field that the form has. A conflict over a whole shows on each input within it too. */
function errorsAt(view: DraftView | undefined, path: Path, value: unknown): KrmFieldError[] {
  if (!view) return [];
  const isMine = (other: Path = []): boolean => {
    if (other.length < path.length) return membersOf(value).length === 0;
    const next = view.indexed(other)[path.length];
    return next === undefined || inModel(value, next) === undefined;
  };
  const conflicts = view.conflicts(path).filter((conflict) => isMine(conflict.path));
  const causes = view.causes(path).filter((cause) => isMine(cause.path));
  return [
    ...conflicts.map(
      (conflict) => ({ kind: 'krmConflict', message: 'Changed elsewhere', conflict }) as const,
    ),
    ...causes.map((cause) => ({ kind: 'krmRefused', message: cause.message, cause }) as const),
  ];
}

function showDirty(view: DraftView | undefined, path: Path, tree: Tree): void {
  const state = tree();
  // Typing marks a field dirty, also where it changes nothing.
  state.dirty();
  const changed = view?.isChanged(path);
  untracked(() => (changed ? state.markAsDirty() : state.markAsPristine()));
  for (const segment of membersOf(state.value())) {
    showDirty(view, [...path, segment], Reflect.get(tree, segment) as Tree);
  }
}
