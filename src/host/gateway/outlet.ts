import type { Writable } from 'node:stream';
import { type Observable, fromEvent, of } from 'rxjs';
import { PROTOCOL_HEADER, PROTOCOL_VERSION } from '../../api/gateway-protocol.js';
import type { Exchange } from '../shared/exchange.js';
import { UNCACHED } from '../shared/refusal.js';
import { HEARTBEAT, RESYNC, type Update, frameStart } from './wire.js';

// Node asks for a pause after 16 KiB in one tick. A burst that small should reach a healthy reader unmerged.
const SLACK_BYTES = 256 * 1024;

// A body is shared, but each queued write takes heap of its own. This holds a subscriber to about 250 frames.
const QUEUED_WRITE_BYTES = 500;

// A subscriber that does not read would otherwise keep its socket for ever.
const FAREWELL_MS = 5000;

/**
 * One subscriber's event stream, with its numbered frames. All that sending needs is in this one object,
 * because whatever an event passes on its way is paid for once for every subscriber.
 */
export class Outlet {
  /** Emits when the subscriber has caught up. */
  readonly drained$: Observable<unknown>;
  /** Emits when the connection has ended, from either side. */
  readonly closed$: Observable<unknown>;
  readonly #output: Writable;
  #seq = 0;
  #excessBytes = 0;

  constructor(output: Writable, closed$: Observable<unknown>) {
    this.#output = output.on('drain', () => (this.#excessBytes = 0));
    this.drained$ = fromEvent(output, 'drain');
    this.closed$ = closed$;
  }

  /** True while the subscriber is too far behind to be sent more. */
  get full(): boolean {
    return this.#excessBytes > SLACK_BYTES;
  }

  send(update: Update): void {
    if (update.type === 'reset' && this.#seq > 0) this.send(RESYNC);
    // Node joins both into one write to the socket. Copying the body for each subscriber costs far more.
    this.#write(frameStart(++this.#seq, update));
    this.#write(update.body);
  }

  sendHeartbeat(): void {
    if (!this.full) this.#write(HEARTBEAT);
  }

  end(): void {
    const output = this.#output;
    if (output.destroyed) return;
    const farewell = setTimeout(() => output.destroy(), FAREWELL_MS).unref();
    output.once('close', () => clearTimeout(farewell)).end();
  }

  #write(piece: string | Uint8Array): void {
    if (!this.#output.write(piece)) this.#excessBytes += piece.length + QUEUED_WRITE_BYTES;
  }
}

/** Answers with an event stream. */
export function openOutlet(exchange: Exchange): Outlet {
  const output = exchange.start(200, {
    ...UNCACHED,
    // Compression holds events back until it has a block, and common middleware heeds no-transform.
    'cache-control': 'no-store, no-cache, no-transform',
    'content-type': 'text/event-stream',
    'x-accel-buffering': 'no',
    [PROTOCOL_HEADER]: PROTOCOL_VERSION,
  });
  const { gone } = exchange;
  return new Outlet(output, gone.aborted ? of(undefined) : fromEvent(gone, 'abort'));
}
