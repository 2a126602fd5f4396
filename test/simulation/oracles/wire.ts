import { type Observable, Subject, defer, finalize, map, takeUntil, tap } from 'rxjs';
import type { Transport } from '../../../src/index.js';
import type { Verdict } from '../verdict.js';
import { ordinal } from './fields.js';
import type { Write } from './write.js';

/** Carries a request to the cluster. A write comes with the record that is kept of it. */
export type Send = (request, write?: Write) => Observable<any>;

/** What the wire needs to know about the client at its end. */
export interface WireEnd {
  readonly closed: boolean;
  readonly live: boolean;
  /** Makes the record of a write that is leaving. */
  record(body): Write | undefined;
  /** The object that the store holds. */
  held(uid: string);
  /** True when no call is waiting for its outcome. */
  readonly idle: boolean;
}

/** Watches one client's requests from outside. It is the oracle of invariant 5, and of 7 for requests. */
export class Wire {
  readonly open = { write: 0, read: 0, other: 0 };
  /** The UIDs whose latest read was overtaken by a snapshot, a deletion or a broken watch, and so proves nothing. */
  readonly overtaken = new Set<string>();
  /** True when the last thing to arrive was the answer to a read. */
  readCameLast = false;
  /** For each UID, a write of unknown outcome that no read has followed. */
  readonly #owed = new Map<string, Write>();
  /** A write that has just met a 401, and is sent once more after the sign-in. */
  #unauthorized: { write: Write; body: string; at: number } | undefined;
  /** Counts what lists and watches have brought. */
  #arrivals = 0;
  /** That count when the latest snapshot began. */
  #relistedAt = 0;
  readonly #departures: string[] = [];
  readonly #unloaded$ = new Subject<void>();

  constructor(
    private readonly end: WireEnd,
    private readonly verdict: Verdict,
    private readonly send: Send,
  ) {}

  readonly transport: Transport = (request) =>
    defer(() => {
      if (this.end.closed) this.verdict.fail('closes', `a ${request.kind} was sent after close()`);
      const kind = request.kind === 'write' || request.kind === 'read' ? request.kind : 'other';
      this.open[kind]++;
      const response$ =
        kind === 'write'
          ? this.#write(request)
          : kind === 'read'
            ? this.#read(request)
            : this.#watch(request);
      return response$.pipe(finalize(() => this.open[kind]--));
    });

  /** The store has begun a new snapshot. */
  snapshotBegan(): void {
    this.#relistedAt = this.#arrivals;
  }

  /** An object has left the store, which voids a read of it even if it returns before the answer. */
  objectLeft(uid: string): void {
    this.#departures.push(uid);
  }

  /** The page is gone, so no answer to a write reaches it. */
  unload(): void {
    if (this.open.write > 0) this.verdict.reach('reload during a write');
    this.#unloaded$.next();
  }

  owesRead(uid: string): boolean {
    return this.#owed.has(uid);
  }

  /** The draft of this UID is gone. */
  forget(uid: string): void {
    this.#owed.delete(uid);
  }

  /** A call has ended, so its write will not be sent again. */
  concluded(): void {
    this.#unauthorized = undefined;
  }

  #write(request): Observable<any> {
    const refused = this.#unauthorized;
    this.#unauthorized = undefined;
    const isRepeat = refused?.body === request.body && refused?.at === Date.now();
    const write = isRepeat ? refused.write : this.end.record(JSON.parse(request.body));
    this.verdict.trace?.(`PATCH ${request.body}`);
    if (!write) {
      this.verdict.fail('asked', 'a write was sent for an object that has no form');
      return this.send(request);
    }
    if (this.#owed.has(write.uid)) this.verdict.fail('readFirst', 'a write was sent with no read');

    write.heard = undefined;
    let ended = false;
    const hear = (status: number): void => {
      if (ended) return;
      ended = true;
      write.heard = status === 204 ? 200 : status;
      write.heardAt = Date.now();
      this.verdict.trace?.(`the write is answered with ${status || 'nothing'}`);
      if (write.unknown) this.#owed.set(write.uid, write);
      if (status === 401 && !isRepeat) this.#unauthorized = { write, body: request.body, at: Date.now() };
      if (write.heard !== 200) return;
      const held = this.end.held(write.uid);
      if (!write.landed) this.verdict.reach('no-op write');
      else if (held && ordinal(held) >= write.landed.version) this.verdict.reach('echo before the response');
    };
    const giveUp = () => hear(0);
    const cut = (): never => {
      throw new Error('The page was unloaded.');
    };
    const answer$ = this.send(request, write).pipe(takeUntil(this.#unloaded$.pipe(map(cut))));
    return answer$.pipe(
      tap({ next: (event) => event.status && hear(event.status), error: giveUp, unsubscribe: giveUp }),
    );
  }

  #read(request): Observable<any> {
    const [debts, arrivals, departed] = [new Map(this.#owed), this.#arrivals, this.#departures.length];
    if (this.end.idle) this.verdict.reach('automatic read');
    return this.send(request).pipe(
      tap((event) => {
        const body = typeof event === 'string' && JSON.parse(event);
        const answer = body.object ?? body;
        if (!answer.metadata?.uid) return;
        const { uid } = answer.metadata;
        const held = this.end.held(uid);
        this.verdict.trace?.(`a read is answered with version ${ordinal(answer)}`);
        this.readCameLast = true;
        const hasLeft = !held || this.#departures.includes(uid, departed);
        // A subscriber can start a read after a snapshot of which the others have yet to hear.
        const isRelisted = this.#relistedAt > arrivals;
        if (hasLeft || !this.end.live || isRelisted) {
          this.verdict.reach(hasLeft ? 'read of an object that has left' : 'read overtaken by a snapshot');
          this.overtaken.add(uid);
          return;
        }
        if (ordinal(held) > ordinal(answer)) this.verdict.reach('read overtaken by an event');
        this.overtaken.delete(uid);
        const debt = debts.get(uid);
        if (!debt || debt !== this.#owed.get(uid)) return;
        debt.readAt = Date.now();
        this.#owed.delete(uid);
      }),
    );
  }

  #watch(request): Observable<any> {
    return this.send(request).pipe(
      tap((event) => {
        this.readCameLast = false;
        this.#arrivals++;
        if (request.kind !== 'watch' || typeof event !== 'string' || !event.endsWith('\n')) return;
        const uid = /"uid":"([^"]+)"/.exec(event)?.[1];
        const held = uid && this.end.held(uid);
        if (held && ordinal(held) > Number(/"resourceVersion":"v?(\d+)"/.exec(event)?.[1]))
          this.verdict.reach('late echo');
      }),
    );
  }
}
