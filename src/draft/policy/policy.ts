import { KrmError } from '../../api/error.js';
import { type Path, startsWith } from '../../json/path.js';

/** The fields that identify the items of the list at `path`, or `undefined` for a list that is one value. */
export type ListKeys = (
  path: Path,
  object: { readonly apiVersion: string; readonly kind: string },
) => readonly string[] | undefined;

/** The three sides of a text. */
export type Texts = Readonly<Record<'base' | 'mine' | 'theirs', string>>;

/**
 * Says which fields a page may edit. `withKeyedLists` adds which lists are merged by key. To change what such a policy
 * allows and keep its keys, spread it: `{ ...consolePolicy, isEditable }`.
 *
 * Under every policy these are read-only: the object's identity, the metadata that only the server sets,
 * `managedFields`, the last-applied annotation, what the source omits, and values that a gateway redacts. The map
 * around one of them, such as the annotations, cannot be set or removed whole. Set its other keys.
 *
 * If a policy throws, the field counts as read-only, or the list as one value, and the error goes to RxJS's
 * `config.onUnhandledError`. No edit is lost, and other editors carry on.
 */
export interface EditPolicy {
  /** Whether a field may be edited. A list is written whole, so the path ends at its first list. */
  isEditable(path: readonly string[]): boolean;
  /** @internal Without it, every list is one value. */
  readonly listKeys?: ListKeys | undefined;
  /** @internal Without it, or where it has no answer, a text is one value. To `yield` is to take their side of a clash. */
  readonly mergeText?: ((path: Path, texts: Texts, onClash?: 'yield') => string | undefined) | undefined;
}

/**
 * A policy under which these fields, and all that lies below them, are editable.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, conditionalEditors, regionPolicy } from 'krm-rx';
 *
 * declare const deployments: LiveResourceStore;
 *
 * const editors = conditionalEditors(deployments, { policy: regionPolicy([['spec', 'replicas']]) });
 * ```
 */
export function regionPolicy(roots: readonly (readonly string[])[]): EditPolicy {
  const isKeys = (root: unknown): boolean =>
    Array.isArray(root) && root.every((key) => typeof key === 'string');
  if (!Array.isArray(roots) || !roots.every(isKeys)) {
    throw new KrmError('INVALID_ARGUMENT', "Each root must be an array of map keys, such as ['spec'].");
  }
  return allowing(roots);
}

function allowing(roots: readonly Path[]): EditPolicy {
  return { isEditable: (path) => roots.some((root) => startsWith(path, root)) };
}

/**
 * `spec`, labels, annotations, `data` and `stringData` are editable.
 *
 * @example
 * ```ts
 * import { type EditPolicy, defaultPolicy } from 'krm-rx';
 *
 * // The same, and a ConfigMap's `binaryData` too.
 * export const policy: EditPolicy = {
 *   isEditable: (path) => path[0] === 'binaryData' || defaultPolicy.isEditable(path),
 * };
 * ```
 */
export const defaultPolicy: EditPolicy = /* @__PURE__ */ allowing([
  ['spec'],
  ['metadata', 'labels'],
  ['metadata', 'annotations'],
  ['data'],
  ['stringData'],
]);

/**
 * Nothing is editable.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, conditionalEditors, defaultPolicy, readOnlyPolicy } from 'krm-rx';
 *
 * declare const store: LiveResourceStore;
 * declare const mayEdit: boolean;
 *
 * export const editors = conditionalEditors(store, { policy: mayEdit ? defaultPolicy : readOnlyPolicy });
 * ```
 */
export const readOnlyPolicy: EditPolicy = { isEditable: () => false };
