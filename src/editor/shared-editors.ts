import type { KrmObject } from '../api/kubernetes/object.js';
import type { EditableResource } from '../api/kubernetes/partial-metadata.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import { poolEntryOf } from '../store/pool/pool-entry.js';
import { coreOf } from '../store/store-core.js';
import { type Editors, conditionalEditors } from './conditional-editors.js';
import type { EditorOptions } from './options.js';

/**
 * The one `conditionalEditors` that all callers share for a store. The first call makes it, so only that
 * call's options count. While it has unsaved edits, a `StorePool` keeps the store open.
 */
export function sharedEditors<T extends EditableResource = KrmObject>(
  store: LiveResourceStore<T>,
  options?: EditorOptions,
): Editors<T> {
  // Kept on the store's core, so that the two module formats find the same drafts.
  const holder = coreOf(store) as { sharedEditors?: Editors<T> | undefined };
  if (holder.sharedEditors) return holder.sharedEditors;

  const editors = (holder.sharedEditors = conditionalEditors(store, options));
  const entry = poolEntryOf(store);
  const tellPool = (unsaved: boolean): void => {
    if (entry) entry.unsaved = unsaved;
  };
  editors.unsaved$.subscribe({
    next: (uids) => tellPool(uids.length > 0),
    complete() {
      holder.sharedEditors = undefined;
      tellPool(false);
    },
  });
  return editors;
}
