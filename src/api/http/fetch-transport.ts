import { Observable, type Subscriber } from 'rxjs';
import { countStream } from './open-streams.js';
import type { Transport, TransportEvent } from './transport.js';

// A page that has fallen behind is handed megabytes at once. This much is a few milliseconds of work.
const PIECE_CHARS = 2 ** 16;

interface Scheduling {
  readonly scheduler?: { yield?: () => Promise<void> };
}

/** The part of `fetch` that this library uses. */
export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

/**
 * A `Transport` on `fetch`. Without an argument it uses the global one, as it is at each request. It follows no
 * redirect.
 *
 * @example
 * ```ts
 * import { type Transport, fetchTransport } from 'krm-rx';
 *
 * const send = fetchTransport();
 *
 * export const logged: Transport = (request) => {
 *   console.debug(request.kind, request.url);
 *   return send(request);
 * };
 * ```
 */
export function fetchTransport(send: Fetch = (url, init) => fetch(url, init)): Transport {
  return ({ kind, url, method, headers, body }) =>
    new Observable<TransportEvent>((subscriber) => {
      const abort = new AbortController();
      let finished = false;
      if (kind === 'watch') subscriber.add(countStream());
      // A redirect is never followed: it leads to a sign-in page, and a write would be sent there again.
      send(url, { method, headers, body, signal: abort.signal, cache: 'no-store', redirect: 'manual' })
        .then((response) => relay(response, subscriber))
        .then(
          () => {
            finished = true;
            subscriber.complete();
          },
          (error: unknown) => subscriber.error(error),
        );
      return () => {
        if (!finished) abort.abort();
      };
    });
}

type BodyReader = Pick<ReadableStreamDefaultReader<Uint8Array>, 'read' | 'cancel'>;

/**
 * Reads into one buffer again and again, in a browser that can. A new buffer for each piece of a busy watch
 * makes a browser collect its whole heap every few seconds, and with a large collection each time is a long task.
 */
function readerOf({ body, type }: Response): BodyReader | undefined {
  // In Node it only adds a copy. And a response that a script has made may never answer the last such read.
  if (!body || !('location' in globalThis) || type === 'default') return body?.getReader();
  try {
    const reader = body.getReader({ mode: 'byob' });
    let buffer = new ArrayBuffer(PIECE_CHARS);
    return {
      cancel: () => reader.cancel(),
      async read() {
        const result = await reader.read(new Uint8Array(buffer));
        // A read takes the buffer away, and gives the same memory back as another one.
        buffer = result.value?.buffer ?? buffer;
        return result;
      },
    };
  } catch {
    return body.getReader();
  }
}

/** Passes on a response's head, and then its body piece by piece. */
async function relay(response: Response, subscriber: Subscriber<TransportEvent>): Promise<void> {
  const reader = readerOf(response);
  // A wrapped fetch may drop the abort signal, so the body is cancelled as well.
  subscriber.add(() => void reader?.cancel().catch(() => undefined));
  subscriber.next({ status: response.status, headers: Object.fromEntries(response.headers) });
  // Without this, a U+FEFF would be dropped wherever it follows a flush.
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  while (reader && !subscriber.closed) {
    const { done, value } = await reader.read();
    // Flushing is safe behind an ASCII byte, and Node decodes five times as fast when nothing is held back.
    const text = decoder.decode(value, { stream: !done && (value.at(-1) ?? 128) >= 128 });
    for (let at = 0; at < text.length; at += PIECE_CHARS) {
      subscriber.next(text.slice(at, at + PIECE_CHARS));
      // Lets a browser paint and take input. A timer would not do: a hidden tab runs as few as one a minute.
      await (globalThis as Scheduling).scheduler?.yield?.();
    }
    if (done) return;
  }
}
