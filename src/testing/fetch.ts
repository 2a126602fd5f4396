import { Subscription } from 'rxjs';
import type { Response$ } from './server/response.js';
import type { RawRequest } from './server/route.js';

/** A `fetch` whose responses stream from `send`. Aborting the signal or cancelling the body unsubscribes. */
export function fetchOver(
  send: (request: RawRequest) => Response$,
): (input: string | URL | Request, init?: RequestInit) => Promise<Response> {
  return async (input, init = {}) => {
    const given = typeof input === 'string' || input instanceof URL ? undefined : input;
    const url = given?.url ?? (input as string | URL).toString();
    // Node's Request refuses a relative URL. The signal is left out, because a copy follows it only weakly.
    const request = new Request(given ?? new URL(url, 'http://localhost'), { ...init, signal: null });
    const signal = init.signal ?? given?.signal;
    const body = request.body === null ? undefined : await request.text();
    signal?.throwIfAborted();
    return respond(
      send({ method: request.method, url, headers: Object.fromEntries(request.headers), body }),
      signal,
    );
  };
}

function respond(response$: Response$, signal: AbortSignal | undefined): Promise<Response> {
  return new Promise((resolve, reject: (reason: Error) => void) => {
    const encoder = new TextEncoder();
    const exchange = new Subscription();
    let body: ReadableStreamDefaultController<Uint8Array>;
    let failure: Error | undefined;
    // An error empties a stream's queue, so a broken connection waits until the reader has what came before.
    const failWhenRead = (): void => {
      if (failure && body.desiredSize === 1) body.error(failure);
    };
    const stream = new ReadableStream<Uint8Array>({
      start: (controller) => void (body = controller),
      pull: failWhenRead,
      cancel: () => exchange.unsubscribe(),
    });

    const abort = (): void => {
      exchange.unsubscribe();
      reject(signal?.reason as Error);
      body.error(signal?.reason);
    };
    signal?.addEventListener('abort', abort);
    exchange.add(() => signal?.removeEventListener('abort', abort));
    exchange.add(
      response$.subscribe({
        next(event) {
          if (typeof event === 'string') body.enqueue(encoder.encode(event));
          else resolve(new Response(stream, { status: event.status, headers: event.headers as HeadersInit }));
        },
        error(error: unknown) {
          exchange.unsubscribe();
          reject((failure = error as Error));
          failWhenRead();
        },
        complete() {
          exchange.unsubscribe();
          body.close();
        },
      }),
    );
  });
}
