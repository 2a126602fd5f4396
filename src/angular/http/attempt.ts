import { AsyncSubject, type Observable, Subject, type Subscription, concat, defer } from 'rxjs';
import type { ResponseHead, TransportEvent } from '../../api/http/transport.js';

/** One sending of a request. The response waits here for as long as interceptors are busy with its head. */
export class Attempt {
  /** The head of the response, replayed. */
  readonly head$: Observable<ResponseHead>;
  /** The whole response, for one subscriber. What that has been given is not kept. */
  readonly response$: Observable<TransportEvent>;
  head: ResponseHead | undefined;
  readonly #subscription: Subscription;

  constructor(events$: Observable<TransportEvent>) {
    const head$ = new AsyncSubject<ResponseHead>();
    const rest$ = new Subject<TransportEvent>();
    const waiting: TransportEvent[] = [];
    this.head$ = head$.asObservable();
    this.response$ = concat(
      defer(() => drain(waiting)),
      rest$,
    );
    this.#subscription = events$.subscribe({
      next: (event) => {
        if (rest$.observed) rest$.next(event);
        else waiting.push(event);
        if (typeof event === 'string') return;
        head$.next((this.head = event));
        head$.complete();
      },
      error(error: unknown) {
        rest$.error(error);
        head$.error(error);
      },
      complete() {
        rest$.complete();
        head$.complete();
      },
    });
  }

  /** True while neither a head nor a failure has come. */
  get unanswered(): boolean {
    return !this.head && !this.#subscription.closed;
  }

  abort(): void {
    this.#subscription.unsubscribe();
  }
}

function* drain<T>(queue: T[]): Generator<T> {
  while (queue.length > 0) yield* queue.splice(0);
}
