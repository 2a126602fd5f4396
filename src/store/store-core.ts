import { Subscription } from 'rxjs';
import { KrmError } from '../api/error.js';
import { tooDeep } from '../api/framing/limits.js';
import { getInternal, internalKey } from '../api/internals.js';
import type { Scope } from '../api/kubernetes/scope.js';
import { TooDeep } from '../json/share.js';
import type { ConnectionState, StreamEvent } from '../streams/events.js';
import { type ResourceSource, type SourcePort, portOf } from '../streams/source.js';
import { EmissionQueue } from './emissions.js';
import { ObjectTable, type RowChange } from './object-table.js';

/** Told of each change as it is made, before any subscriber of the store hears of it. */
export interface StoreListener {
  /** The source has delivered an event, which is about to be applied and may change nothing. */
  eventCame?(event: StreamEvent): void;
  rowChanged(change: RowChange): void;
  /** The connection or `synced` changed. */
  statusChanged(): void;
}

/** The state behind a store, which its editors share: the table, the connection and the emission queue. */
export class StoreCore {
  readonly scope: Scope;
  readonly port: SourcePort;
  readonly queue = new EmissionQueue();
  readonly listeners = new Set<StoreListener>();
  readonly table = new ObjectTable((change) => {
    for (const listener of this.listeners) listener.rowChanged(change);
  });
  connection: ConnectionState = Object.freeze({ status: 'connecting' });
  synced = false;
  #watch = new Subscription();

  constructor(source: ResourceSource<unknown>) {
    this.port = portOf(source);
    this.scope = source.scope;
  }

  get live(): boolean {
    return this.connection.status === 'live';
  }

  get closed(): boolean {
    return this.connection.status === 'closed';
  }

  /** Starts the watch from a new snapshot, in place of any that is running. */
  connect(): void {
    if (this.closed) return;
    this.#watch.unsubscribe();
    const watch = (this.#watch = new Subscription());
    const take = (event: StreamEvent): void => {
      if (!watch.closed) this.#take(event);
    };
    // A source may emit while it is being subscribed to, and a subscriber may close the store in answer. The
    // batch holds every subscriber back until there is a subscription to end.
    this.queue.batch(() => watch.add(this.port.events$.subscribe(take)));
  }

  close(): void {
    if (!this.closed) this.#end({ status: 'closed' });
  }

  #end(state: ConnectionState): void {
    this.#watch.unsubscribe();
    this.#take({ type: 'connection', state });
  }

  #take(event: StreamEvent): void {
    this.queue.batch(() => {
      for (const listener of this.listeners) listener.eventCame?.(event);
      try {
        this.#apply(event);
      } catch (error) {
        if (!(error instanceof TooDeep)) throw error;
        this.#end({ status: 'terminal', error: tooDeep() });
      }
    });
  }

  #apply(event: StreamEvent): void {
    switch (event.type) {
      case 'added':
      case 'modified':
        this.table.put(event.object, event.redacted);
        return;
      case 'deleted':
        this.table.remove(event.identity.uid);
        return;
      case 'reset':
        this.table.cycle++;
        this.synced = false;
        break;
      case 'synced':
        this.table.prune();
        this.synced = true;
        break;
      case 'connection':
        // Only `retrying` can repeat with news: another attempt, wait and error.
        if (event.state.status === this.connection.status && event.state.status !== 'retrying') return;
        this.connection = Object.freeze(event.state);
    }
    for (const listener of this.listeners) listener.statusChanged();
  }
}

/** Where a store carries its core. */
export const CORE = /* @__PURE__ */ internalKey<StoreCore>('store');

/** The core of a store. */
export function coreOf(store: object): StoreCore {
  const core = getInternal(store, CORE);
  if (!core) throw new KrmError('INVALID_ARGUMENT', 'Expected a LiveResourceStore.');
  return core;
}
