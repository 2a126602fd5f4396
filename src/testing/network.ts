import { Observable, Subject, asyncScheduler, defer, finalize, identity, mergeMap, tap, timer } from 'rxjs';
import { checkNumbers } from '../api/options.js';
import type { TransportEvent } from '../api/http/transport.js';
import { type Interruption, holdHeaders, interruptedBy, later, underFault } from './fault-effects.js';
import { Faults } from './faults.js';
import { type FakeRequest, WRITE_VERBS, isStream } from './request.js';
import { Ring } from './ring.js';
import type { Response$ } from './server/response.js';
import { type RawRequest, describeRequest, routeOf } from './server/route.js';
import { type Server, type ServerState, createServer } from './server/server.js';

/** The time of a round trip, for all requests or for each. Half passes before the server acts. */
export type Latency = number | ((request: FakeRequest) => number);

type Logged = { -readonly [Key in keyof FakeRequest]: FakeRequest[Key] };

/** What lies between clients and the server: latency, faults and the log. */
export class Network {
  readonly faults = new Faults();
  readonly log: Ring<FakeRequest>;
  readonly #state: ServerState;
  readonly #server: Server;
  readonly #interruptions$ = new Subject<Interruption>();
  readonly #requests$ = new Subject<FakeRequest>();
  readonly requests$: Observable<FakeRequest> = this.#requests$.asObservable();
  #latency: Latency = 0;
  #sent = 0;
  #openWatches = 0;

  constructor(state: ServerState, logLimit: number) {
    this.#state = state;
    this.#server = createServer(state);
    this.log = new Ring(logLimit);
  }

  get openWatches(): number {
    return this.#openWatches;
  }

  setLatency(latencyMs: Latency): void {
    if (typeof latencyMs !== 'function') checkNumbers({ latencyMs });
    this.#latency = latencyMs;
  }

  interruptWatches(how: Interruption): void {
    this.#interruptions$.next(how);
  }

  /** Sends the request once for each subscription. */
  send(raw: RawRequest): Response$ {
    return defer(() => {
      const route = routeOf(raw.url, this.#state.types);
      const sending = { id: ++this.#sent, sentAt: asyncScheduler.now(), status: undefined, fault: undefined };
      const request: Logged = { ...sending, ...describeRequest(raw, route) };
      const { fault, headersHeld } = this.faults.take(request);
      request.fault = fault?.type ?? (headersHeld ? 'held-headers' : undefined);
      this.log.push(request);
      this.#requests$.next(request);

      const noteStatus = (event: TransportEvent): void => {
        if (typeof event !== 'string') request.status ??= event.status;
      };
      const serve = (): Response$ => {
        const response$ = this.#server(request, route);
        // A write is answered whole and at once, so its status is known even if the answer is then lost.
        if (WRITE_VERBS.includes(request.verb)) response$.subscribe(noteStatus);
        return response$;
      };
      const arrive = (): Response$ => {
        const response$ = (fault ? underFault(fault, request, serve, this.#state) : serve()).pipe(
          tap(noteStatus),
        );
        if (!isStream(request)) return response$;
        return response$.pipe(interruptedBy(this.#interruptions$), headersHeld ? holdHeaders : identity);
      };
      const latencyMs = typeof this.#latency === 'function' ? this.#latency(request) : this.#latency;
      const thereMs = Math.floor(latencyMs / 2);
      const answer$ = afterTravel(thereMs, request, arrive).pipe(later(latencyMs - thereMs));
      if (!isStream(request)) return answer$;
      this.#openWatches++;
      return answer$.pipe(finalize(() => this.#openWatches--));
    });
  }
}

/** A write that has been sent arrives even if its sender gives up. Any other request is forgotten. */
function afterTravel(travelMs: number, { verb }: FakeRequest, arrive: () => Response$): Response$ {
  if (!travelMs) return defer(arrive);
  if (!WRITE_VERBS.includes(verb)) return timer(travelMs).pipe(mergeMap(arrive));
  return new Observable<TransportEvent>((subscriber) => {
    asyncScheduler.schedule(() => {
      const response$ = arrive();
      if (!subscriber.closed) response$.subscribe(subscriber);
    }, travelMs);
  });
}
