import { type Observable, takeUntil } from 'rxjs';
import { KrmError } from '../api/error.js';
import { getInternal, internalKey, setInternal } from '../api/internals.js';
import { type KrmObject, type ObjectName, metadataText } from '../api/kubernetes/object.js';
import type { EditableResource } from '../api/kubernetes/partial-metadata.js';
import type { DeepReadonly } from '../json/value.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import { coreOf } from '../store/store-core.js';
import { type EditorLookup, lookUp } from './by-name.js';
import { type Editor, createEditor } from './editor.js';
import { type EditorOptions, settingsFrom } from './options.js';
import { Sessions } from './sessions.js';

/** The drafts of one store, one for each UID. */
export interface Editors<T = KrmObject> {
  /** The editor of an object from the store. It is `removed` at once if the object has just left. */
  open(object: T | DeepReadonly<T>): Editor<T>;
  /** The editor for a UID that is in the store or has a recovery copy, such as one from `unsaved`. */
  get(uid: string): Editor<T> | undefined;
  /** Waits for the object of this name, and stays on the UID that it finds. The namespace defaults to the scope's. */
  byName$(name: ObjectName): Observable<EditorLookup<T>>;
  /** The UIDs that have edits, an unsettled write, or typing that a write of unknown outcome could still undo. */
  readonly unsaved: readonly string[];
  /** `unsaved` now and after each change. */
  readonly unsaved$: Observable<readonly string[]>;
  /**
   * Stops all timers and reads, and completes every Observable. Closing the store does this too.
   *
   * A write in flight runs on, since it may have landed already. Its caller still gets the outcome, but the state
   * does not take it in. It is not repeated after a 401, because the next sign-in may be another person's.
   */
  close(): void;
}

/** Where a set of editors carries its sessions. */
export const SESSIONS = /* @__PURE__ */ internalKey<Sessions>('sessions');

/**
 * Editors for a store's objects. They save through the store's own source, always under a precondition. Each call
 * has drafts of its own, one for each UID.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, conditionalEditors } from 'krm-rx';
 *
 * declare const configMaps: LiveResourceStore;
 *
 * const editors = conditionalEditors(configMaps);
 * editors.byName$({ name: 'settings' }).subscribe((lookup) => {
 *   if (lookup.status !== 'ready') return;
 *   lookup.editor.set(['data', 'colour'], 'blue');
 *   lookup.editor.save();
 * });
 * ```
 */
export function conditionalEditors<T extends EditableResource = KrmObject>(
  store: LiveResourceStore<T>,
  options: EditorOptions = {},
): Editors<T> {
  const core = coreOf(store);
  const sessions = new Sessions(core, settingsFrom(options, core.port));

  const editorFor = (object: KrmObject): Editor<T> => {
    let session = sessions.open(object);
    return createEditor(() => (session = sessions.open(session.current.draft.server)));
  };
  const get = (uid = ''): Editor<T> | undefined => {
    const object = core.table.rows.get(uid)?.object ?? sessions.get(uid)?.current.draft.server;
    return object && editorFor(object);
  };

  const editors: Editors<T> = {
    open(object) {
      // A polled object may have no version. It can be shown in an editor, which then refuses to save.
      if (metadataText(object, 'uid') && metadataText(object, 'name'))
        return editorFor(object as unknown as KrmObject);
      throw new KrmError('INVALID_ARGUMENT', 'open() takes an object from the store, with its metadata.');
    },
    get,
    byName$({ namespace = core.scope.namespace, name }) {
      const find = (): Editor<T> | undefined =>
        get(core.table.uidOf({ namespace, name }) ?? sessions.recoverable({ namespace, name }));
      return lookUp(store as unknown as LiveResourceStore, find).pipe(takeUntil(sessions.closed$));
    },
    get unsaved() {
      return sessions.unsaved;
    },
    unsaved$: sessions.unsaved$,
    close: () => sessions.close(),
  };
  return setInternal(editors, SESSIONS, sessions);
}

/** The sessions behind a set of editors. */
export function sessionsOf(editors: object): Sessions {
  const sessions = getInternal(editors, SESSIONS);
  if (!sessions) throw new KrmError('INVALID_ARGUMENT', 'Expected the result of conditionalEditors().');
  return sessions;
}
