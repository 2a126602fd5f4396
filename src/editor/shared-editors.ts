import { getInternal, internalKey, setInternal } from '../api/internals.js';
import type { KrmObject } from '../api/kubernetes/object.js';
import type { EditableResource } from '../api/kubernetes/partial-metadata.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import { poolEntryOf } from '../store/pool/pool-entry.js';
import { coreOf } from '../store/store-core.js';
import { type Editors, conditionalEditors } from './conditional-editors.js';
import type { EditorOptions } from './options.js';

// Kept on the store's core, so that the two module formats find the same drafts.
const SHARED = /* @__PURE__ */ internalKey<unknown>('shared-editors');

/**
 * The one `conditionalEditors` that all callers share for a store. The first call makes it, so only that
 * call's options count. While it has unsaved edits, a `StorePool` keeps the store open.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, sharedEditors } from 'krm-rx';
 *
 * declare const store: LiveResourceStore;
 *
 * // A guard can ask about the drafts that any component has opened.
 * addEventListener('beforeunload', (event) => {
 *   if (sharedEditors(store).unsaved.length > 0) event.preventDefault();
 * });
 * ```
 */
export function sharedEditors<T extends EditableResource = KrmObject>(
  store: LiveResourceStore<T>,
  options?: EditorOptions,
): Editors<T> {
  const core = coreOf(store);
  const existing = getInternal(core, SHARED);
  if (existing) return existing as Editors<T>;

  const editors = conditionalEditors(store, options);
  setInternal(core, SHARED, editors);
  const entry = poolEntryOf(store);
  const tellPool = (unsaved: boolean): void => {
    if (entry) entry.unsaved = unsaved;
  };
  editors.unsaved$.subscribe({
    next: (uids) => tellPool(uids.length > 0),
    complete() {
      setInternal(core, SHARED, undefined);
      tellPool(false);
    },
  });
  return editors;
}
