import { type Observable, defer, finalize, map, tap } from 'rxjs';
import type { Transport } from '../../src/index.js';
import { ordinal } from './fields.js';
import type { Verdict } from './verdict.js';
import type { Write } from './write.js';

/** What the wire needs to know about the client at its end. */
export interface WireEnd {
  readonly closed: boolean;
  /** The write that the `save()` under way stands for, given once. */
  takeWrite(body: string): Write | undefined;
  /** The object that the store holds. */
  held(uid: string);
  /** True when no `save()` or `confirm()` is waiting for its outcome. */
  readonly idle: boolean;
}

/** Watches one client's requests from outside. It is the oracle of invariant 5, and of 7 for requests. */
export class Wire {
  readonly open = { write: 0, read: 0, other: 0 };
  /** For each UID with a write of unknown outcome, whether a later read has succeeded. */
  readonly owed = new Map<string, { paid?: boolean }>();
  /** The UIDs whose latest read was overtaken by a snapshot or a deletion, and so proves nothing. */
  readonly overtaken = new Set<string>();
  /** True when the last thing to arrive was the answer to a read. */
  readCameLast = false;
  readonly #unauthorized = new Map<string, Write>();
  #snapshots = 0;

  constructor(
    private readonly end: WireEnd,
    private readonly verdict: Verdict,
    private readonly send: (request, write?: Write) => Observable<any>,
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
    this.#snapshots++;
  }

  #write(request): Observable<any> {
    const write = this.end.takeWrite(request.body) ?? this.#unauthorized.get(request.body);
    this.#unauthorized.delete(request.body);
    if (!write) {
      this.verdict.fail('truthful', 'a write was sent that no save() asked for');
      return this.send(request);
    }
    const debt = this.owed.get(write.uid);
    if (debt && !debt.paid) this.verdict.fail('readFirst', 'a write was sent with no read');
    this.owed.delete(write.uid);

    write.heard = undefined;
    const hear = (status: number): void => {
      if (write.heard !== undefined) return;
      write.heard = status;
      this.verdict.trace?.(`the write is answered with ${status || 'nothing'}`);
      if (write.unknown) this.owed.set(write.uid, {});
      if (status === 401) this.#unauthorized.set(request.body, write);
      if (status !== 200) return;
      const held = this.end.held(write.uid);
      if (!write.landed) this.verdict.reach('no-op write');
      else if (held && ordinal(held) >= write.landed.version) this.verdict.reach('echo before the response');
    };
    const giveUp = () => hear(0);
    return this.send(request, write).pipe(
      tap({ next: (event) => event.status && hear(event.status), error: giveUp, unsubscribe: giveUp }),
    );
  }

  #read(request): Observable<any> {
    const [debts, snapshots] = [new Map(this.owed), this.#snapshots];
    if (this.end.idle) this.verdict.reach('automatic read');
    return this.send(request).pipe(
      tap((event) => {
        const answer = typeof event === 'string' && JSON.parse(event);
        if (!answer?.metadata?.uid) return;
        const { uid } = answer.metadata;
        const held = this.end.held(uid);
        this.verdict.trace?.(`a read is answered with version ${ordinal(answer)}`);
        this.readCameLast = true;
        if (!held || snapshots !== this.#snapshots) {
          this.verdict.reach(held ? 'read overtaken by a snapshot' : 'read of an object that has left');
          this.overtaken.add(uid);
          return;
        }
        if (ordinal(held) > ordinal(answer)) this.verdict.reach('read overtaken by an event');
        this.overtaken.delete(uid);
        const debt = debts.get(uid);
        if (debt) debt.paid = true;
      }),
    );
  }

  #watch(request): Observable<any> {
    return this.send(request).pipe(
      tap((event) => {
        this.readCameLast = false;
        if (request.kind !== 'watch' || typeof event !== 'string' || !event.endsWith('\n')) return;
        const [uid, version] = [/"uid":"([^"]+)"/, /"resourceVersion":"v?(\d+)"/].map(
          (it) => it.exec(event)?.[1],
        );
        const held = uid && this.end.held(uid);
        if (held && ordinal(held) > Number(version)) this.verdict.reach('late echo');
      }),
    );
  }
}

/** Spells every version as `v12` to the client, so that it can tell no order between two of them. */
export function withOpaqueVersions(send: (request, write?) => Observable<any>) {
  const plain = (text) => text?.replace(/(resourceVersion(?:":"|=))v/g, '$1');
  const opaque = (event) =>
    typeof event === 'string' ? event.replace(/"resourceVersion":"(?=\d)/g, '$&v') : event;
  return (request, write?) =>
    send({ ...request, url: plain(request.url), body: plain(request.body) }, write).pipe(map(opaque));
}
