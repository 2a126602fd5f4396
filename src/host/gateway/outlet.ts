import type { ServerResponse } from 'node:http';
import { type Observable, fromEvent, of } from 'rxjs';
import { PROTOCOL_HEADER, PROTOCOL_VERSION } from '../../api/gateway-protocol.js';
import { UNCACHED } from '../shared/refusal.js';

/** One subscriber's connection. */
export interface Outlet {
  /** True while the subscriber is too far behind to be sent more. */
  readonly full: boolean;
  /** Emits when it has caught up. */
  readonly drained$: Observable<unknown>;
  /** Emits when the connection has ended, from either side. */
  readonly closed$: Observable<unknown>;
  write(piece: string | Uint8Array): void;
  end(): void;
}

// Node asks for a pause after 16 KiB in one tick. A burst that small should reach a healthy reader unmerged.
const SLACK_BYTES = 256 * 1024;

// A subscriber that does not read would otherwise keep its socket for ever.
const FAREWELL_MS = 5000;

/** Starts an event stream on a response. */
export function openOutlet(response: ServerResponse): Outlet {
  if (response.req.httpVersionMajor === 1) {
    // Frames delimit themselves and any end is a reconnect, so chunks would only add work for every event.
    response.setHeader('connection', 'close').removeHeader('transfer-encoding');
  }
  response.writeHead(200, {
    ...UNCACHED,
    // Compression holds events back until it has a block, and common middleware heeds no-transform.
    'cache-control': 'no-store, no-cache, no-transform',
    'content-type': 'text/event-stream',
    'x-accel-buffering': 'no',
    [PROTOCOL_HEADER]: PROTOCOL_VERSION,
  });
  response.flushHeaders();
  let excessBytes = 0;
  response.on('drain', () => (excessBytes = 0));

  return {
    get full() {
      return excessBytes > SLACK_BYTES;
    },
    drained$: fromEvent(response, 'drain'),
    closed$: response.destroyed ? of(undefined) : fromEvent(response, 'close'),
    write(piece) {
      if (!response.write(piece)) excessBytes += piece.length;
    },
    end() {
      if (response.destroyed) return;
      const farewell = setTimeout(() => response.destroy(), FAREWELL_MS).unref();
      response.once('close', () => clearTimeout(farewell)).end();
    },
  };
}
