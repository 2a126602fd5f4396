import { type Observable, Subject, endWith, ignoreElements } from 'rxjs';
import type { KrmObject, ObjectName } from '../api/kubernetes/object.js';
import { revertField } from '../draft/actions.js';
import { copyJson } from '../draft/input.js';
import { deepFreeze } from '../json/share.js';
import { Channel } from '../store/emissions.js';
import { type RowChange, nameKey } from '../store/object-table.js';
import type { StoreCore, StoreListener } from '../store/store-core.js';
import type { Settings } from './options.js';
import { EditSession } from './session/edit-session.js';
import type { Transition } from './session/events.js';
import { expiryOf } from './session/expiry.js';
import { isUnsaved } from './session/session-state.js';

/** The sessions of one set of editors. It tells each what the store does to its object. */
export class Sessions implements StoreListener {
  readonly core: StoreCore;
  /** The transitions of all sessions, each in the middle of its dispatch. */
  readonly transitions$: Observable<Transition>;
  readonly unsaved$: Observable<readonly string[]>;
  readonly closed$: Observable<unknown>;
  readonly #settings: Settings;
  readonly #transitions$ = new Subject<Transition>();
  readonly #byUid = new Map<string, EditSession>();
  /** Several UIDs can have had one name. Those that are gone need to hear of the next. */
  readonly #byName = new Map<string, Set<EditSession>>();
  readonly #unsaved = new Set<string>();
  readonly #unsavedChannel: Channel<readonly string[]>;
  #unsavedList: readonly string[] | undefined;
  #closed = false;

  constructor(core: StoreCore, settings: Settings) {
    this.core = core;
    this.#settings = settings;
    this.transitions$ = this.#transitions$.asObservable();
    this.#unsavedChannel = new Channel(core.queue, () => this.unsaved);
    this.unsaved$ = this.#unsavedChannel.values$;
    this.closed$ = this.unsaved$.pipe(ignoreElements(), endWith(true));
    core.listeners.add(this);
    if (core.closed) this.close();
  }

  get unsaved(): readonly string[] {
    // Closed sessions announce nothing, but still take typing.
    if (this.#closed) for (const session of this.#byUid.values()) this.#noteUnsaved(session);
    return (this.#unsavedList ??= Object.freeze([...this.#unsaved]));
  }

  get(uid: string): EditSession | undefined {
    return this.#byUid.get(uid);
  }

  /** The UID of the latest recovery copy that has this name. */
  recoverable(name: ObjectName): string | undefined {
    return [...(this.#byName.get(nameKey(name)) ?? [])].findLast(({ current }) => isUnsaved(current))?.uid;
  }

  /** The session of an object's UID. It is started if there is none. */
  open(object: KrmObject): EditSession {
    return this.#byUid.get(object.metadata.uid) ?? this.#start(object);
  }

  rowChanged({ type, object: { metadata } }: RowChange): void {
    const own = this.#byUid.get(metadata.uid);
    if (own) this.#tellOfObject(own, type === 'modified');
    if (type === 'modified') return;
    for (const session of this.#byName.get(nameKey(metadata)) ?? []) {
      if (session !== own && session.current.removed) this.#tellOfObject(session);
    }
  }

  statusChanged(): void {
    if (this.core.closed) this.close();
    else for (const session of this.#byUid.values()) this.#tellOfConnection(session);
  }

  close(): void {
    this.core.queue.batch(() => {
      this.#closed = true;
      this.core.listeners.delete(this);
      for (const session of this.#byUid.values()) session.close();
      this.#transitions$.complete();
      this.#unsavedChannel.complete();
    });
  }

  #start(object: KrmObject): EditSession {
    const held = this.core.table.rows.get(object.metadata.uid)?.object;
    const session = new EditSession(
      this.core,
      this.#settings,
      held ?? (deepFreeze(copyJson(object, [])) as KrmObject),
    );
    const name = nameKey(session.current.draft.server.metadata);
    this.#byUid.set(session.uid, session);
    this.#byName.set(name, (this.#byName.get(name) ?? new Set<EditSession>()).add(session));
    session.transitions$.subscribe((transition) => {
      this.#noteUnsaved(session);
      this.#transitions$.next(transition);
    });
    expiryOf(session).subscribe(() => this.core.queue.batch(() => this.#end(session, name)));
    this.#tellOfConnection(session);
    this.#tellOfObject(session);
    if (this.#closed) session.close();
    return session;
  }

  #end(session: EditSession, name: string): void {
    session.edit({ apply: (draft) => revertField(draft, []), reverts: [] });
    session.close();
    this.#setUnsaved(session.uid, false);
    this.#byUid.delete(session.uid);
    const namesakes = this.#byName.get(name);
    namesakes?.delete(session);
    if (namesakes?.size === 0) this.#byName.delete(name);
  }

  #tellOfObject(session: EditSession, modified = false): void {
    const { table, synced } = this.core;
    const row = table.rows.get(session.uid);
    // The `rev` of a redacted value compares only along one stream. It can start again in a snapshot, and when an
    // object returns to a selector, and a read has none.
    const unbroken = modified && synced && row?.readAhead === undefined;
    session.dispatch(
      row
        ? { type: 'object-changed', server: row.object, redacted: row.redacted, unbroken }
        : { type: 'object-removed', replacedBy: table.uidOf(session.current.draft.server.metadata) },
    );
  }

  #tellOfConnection(session: EditSession): void {
    const { live } = this.core;
    if (session.current.live !== live) session.dispatch({ type: 'connection-changed', live });
  }

  #noteUnsaved({ uid, current }: EditSession): void {
    this.#setUnsaved(uid, isUnsaved(current));
  }

  #setUnsaved(uid: string, unsaved: boolean): void {
    if (unsaved === this.#unsaved.has(uid)) return;
    if (unsaved) this.#unsaved.add(uid);
    else this.#unsaved.delete(uid);
    this.#unsavedList = undefined;
    if (!this.#closed && this.#unsavedChannel.observed) this.#unsavedChannel.emit(this.unsaved);
  }
}
