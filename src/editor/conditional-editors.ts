import { type Observable, endWith, ignoreElements, takeUntil } from 'rxjs';
import { KrmError } from '../api/error.js';
import { type KrmObject, type ObjectName, metadataText } from '../api/kubernetes/object.js';
import type { EditableResource } from '../api/kubernetes/partial-metadata.js';
import { copyJson } from '../draft/input.js';
import { deepFreeze } from '../json/share.js';
import type { DeepReadonly } from '../json/value.js';
import { Channel } from '../store/emissions.js';
import type { LiveResourceStore } from '../store/live-resource-store.js';
import { nameKey } from '../store/object-table.js';
import { type StoreListener, coreOf } from '../store/store-core.js';
import { type EditorLookup, lookUp } from './by-name.js';
import { EditSession, type SessionHost } from './session/edit-session.js';
import { type Editor, createEditor } from './editor.js';
import { type EditorOptions, settingsFrom } from './options.js';
import { isUnsaved } from './state.js';

/** The drafts of one store, one for each UID. */
export interface Editors<T = KrmObject> {
  /** The editor of an object from the store. It is `removed` at once if the object has just left. */
  open(object: T | DeepReadonly<T>): Editor<T>;
  /** The editor for a UID that is in the store or has a recovery copy, such as one from `unsaved`. */
  get(uid: string): Editor<T> | undefined;
  /** Waits for the object of this name, and stays on the UID that it finds. The namespace defaults to the scope's. */
  byName$(name: ObjectName): Observable<EditorLookup<T>>;
  /** The UIDs that have edits or an unsettled write. */
  readonly unsaved: readonly string[];
  /** `unsaved` now and after each change. */
  readonly unsaved$: Observable<readonly string[]>;
  /** Stops all timers and reads, and completes every Observable. Closing the store does this too. */
  close(): void;
}

/** Editors for a store's objects. They save through the store's own source, always under a precondition. */
export function conditionalEditors<T extends EditableResource = KrmObject>(
  store: LiveResourceStore<T>,
  options: EditorOptions = {},
): Editors<T> {
  const core = coreOf(store);
  const { queue, table } = core;
  const sessions = new Map<string, EditSession>();
  const removed = new Set<EditSession>();
  let unsaved: readonly string[] = Object.freeze([]);
  const unsavedChannel = new Channel(queue, () => unsaved);
  let closed = false;

  const host: SessionHost = {
    core,
    settings: settingsFrom(options, core.port),
    changed(session) {
      const { uid, machine } = session;
      if (machine.removed) removed.add(session);
      else removed.delete(session);
      if (isUnsaved(machine) === unsaved.includes(uid)) return;
      unsaved = Object.freeze(
        isUnsaved(machine) ? [...unsaved, uid] : unsaved.filter((other) => other !== uid),
      );
      unsavedChannel.emit(unsaved);
    },
    expired: (session) =>
      queue.batch(() => {
        session.discard();
        session.close();
        sessions.delete(session.uid);
        removed.delete(session);
      }),
  };

  const sessionFor = (object: KrmObject): EditSession => {
    const { uid } = object.metadata;
    let session = sessions.get(uid);
    if (!session) {
      session = new EditSession(
        host,
        table.rows.get(uid)?.object ?? (deepFreeze(copyJson(object, [])) as KrmObject),
      );
      sessions.set(uid, session);
      session.follow();
      if (closed) session.close();
    }
    return session;
  };

  const editorFor = (object: KrmObject): Editor<T> => {
    let session = sessionFor(object);
    return createEditor(() => (session = sessionFor(session.machine.draft.server)));
  };

  const get = (uid = ''): Editor<T> | undefined => {
    const object = table.rows.get(uid)?.object ?? sessions.get(uid)?.machine.draft.server;
    return object && editorFor(object);
  };

  const removedNamed = (name: ObjectName): EditSession[] =>
    [...removed].filter(({ state }) => nameKey(state.server.metadata) === nameKey(name));

  const close = (): void =>
    queue.batch(() => {
      closed = true;
      core.listeners.delete(listener);
      for (const session of sessions.values()) session.close();
      unsavedChannel.complete();
    });

  const listener: StoreListener = {
    rowChanged({ type, object: { metadata } }) {
      sessions.get(metadata.uid)?.follow();
      if (type !== 'modified') for (const session of removedNamed(metadata)) session.follow();
    },
    statusChanged() {
      if (core.closed) close();
      else for (const session of sessions.values()) if (session.machine.live !== core.live) session.follow();
    },
  };
  core.listeners.add(listener);
  if (core.closed) close();

  return {
    open(object) {
      // A polled object may have no version. It can be shown in an editor, which then refuses to save.
      if (metadataText(object, 'uid') && metadataText(object, 'name'))
        return editorFor(object as unknown as KrmObject);
      throw new KrmError('INVALID_ARGUMENT', 'Expected an object from the store.');
    },
    get,
    byName$({ namespace = core.scope.namespace, name }) {
      const recoverable = (): string | undefined =>
        removedNamed({ namespace, name }).findLast(({ machine }) => isUnsaved(machine))?.uid;
      return lookUp(store as unknown as LiveResourceStore, () =>
        get(table.uidOf({ namespace, name }) ?? recoverable()),
      ).pipe(takeUntil(unsavedChannel.values$.pipe(ignoreElements(), endWith(true))));
    },
    get unsaved() {
      return unsaved;
    },
    unsaved$: unsavedChannel.values$,
    close,
  };
}
