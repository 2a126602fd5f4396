import { Observable, type Subscriber } from 'rxjs';
import { nextTask } from './next-task.js';
import type { Transport, TransportEvent } from './transport.js';

// A page that has fallen behind is handed megabytes at once. This much is a few milliseconds of work.
const PIECE_CHARS = 2 ** 18;

/** The part of `fetch` that this library uses. */
export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

/** A `Transport` on `fetch`. Without an argument it uses the global one, as it is at each request. */
export function fetchTransport(send: Fetch = (url, init) => fetch(url, init)): Transport {
  return ({ url, method, headers, body }) =>
    new Observable<TransportEvent>((subscriber) => {
      const abort = new AbortController();
      let finished = false;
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

/** Passes on a response's head, and then its body piece by piece. */
async function relay(response: Response, subscriber: Subscriber<TransportEvent>): Promise<void> {
  const reader = response.body?.getReader();
  // A wrapped fetch may drop the abort signal, so the body is cancelled as well.
  subscriber.add(() => void reader?.cancel().catch(() => undefined));
  subscriber.next({ status: response.status, headers: Object.fromEntries(response.headers) });
  const decoder = new TextDecoder();
  while (reader && !subscriber.closed) {
    const { done, value } = await reader.read();
    const text = decoder.decode(value, { stream: !done });
    for (let at = 0; at < text.length; at += PIECE_CHARS) {
      subscriber.next(text.slice(at, at + PIECE_CHARS));
      await nextTask();
    }
    if (done) return;
  }
}
