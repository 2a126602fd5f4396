import { type Observable, mergeMap, take, throwError } from 'rxjs';
import { KrmError } from '../api/error.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { Transport, TransportRequest } from '../api/http/transport.js';
import { refuseNearMisses } from '../api/near-miss.js';
import { type StreamEvent, connectionEvent } from '../streams/events.js';
import { nativeSource } from '../streams/native/native-source.js';
import { type ResourceSource, defineSource, portOf } from '../streams/source.js';
import { cloneJson } from './clone.js';
import { Refusal } from './server/refusal.js';
import { type Response$, jsonResponse, refusalResponse } from './server/response.js';

/** A value in the diagram of a source's events: a stream event, or one of three shorthands. */
export type MarbleEvent<T = KrmObject> =
  | StreamEvent<T>
  /** A whole snapshot, after which the source is live. */
  | { readonly type: 'snapshot'; readonly objects: readonly T[] }
  /** The connection is lost, and the source is retrying. */
  | { readonly type: 'dropped' }
  /** The source is live again, without a new snapshot. */
  | { readonly type: 'resumed' };

/** A value in the diagram of an answer: an object with a 200, the status of a refusal, or a whole response. */
export type MarbleAnswer<T = KrmObject> =
  | T
  | number
  | {
      readonly status: number;
      readonly body: unknown;
      readonly headers?: Readonly<Record<string, string>> | undefined;
    };

/** The diagrams of a marble source. Any Observables will do, such as those from `cold` and `hot`. */
export interface MarbleSourceOptions<T = KrmObject> {
  readonly events$: Observable<MarbleEvent<T>>;
  /**
   * One diagram for each write, in order. Its first value is the answer, and an error is a network failure. A
   * diagram without a value never answers.
   */
  readonly writes?: readonly Observable<MarbleAnswer<T>>[] | undefined;
  /** The same for reads. */
  readonly reads?: readonly Observable<MarbleAnswer<T>>[] | undefined;
  /** Shapes the URLs in `requests`. Default: ConfigMaps in all namespaces. */
  readonly scope?: Scope | undefined;
}

/** A source driven by diagrams, and the reads and writes that were sent through it. */
export interface MarbleSource<T = KrmObject> {
  readonly source: ResourceSource<T>;
  readonly requests: readonly TransportRequest[];
}

/**
 * A source whose events and answers come from marble diagrams, for tests that pin exact frames.
 *
 * @example
 * ```ts
 * import { type KrmObject, LiveResourceStore } from 'krm-rx';
 * import { type MarbleEvent, marbleSource } from 'krm-rx/testing';
 * import type { TestScheduler } from 'rxjs/testing';
 *
 * declare const scheduler: TestScheduler;
 * declare const theme: KrmObject;
 *
 * scheduler.run(({ cold }) => {
 *   const events$ = cold<MarbleEvent>('s-d', { s: { type: 'snapshot', objects: [theme] }, d: { type: 'dropped' } });
 *   const store = new LiveResourceStore(marbleSource({ events$ }).source);
 *   store.connection$.subscribe(({ status }) => console.log(scheduler.now(), status)); // The last: 2 retrying
 * });
 * ```
 */
export function marbleSource<T extends Resource = KrmObject>(
  options: MarbleSourceOptions<T>,
): MarbleSource<T> {
  refuseNearMisses('the options of marbleSource()', options, {
    events$: 'object',
    writes: 'array',
    reads: 'array',
    scope: 'object',
  });
  const { events$, writes = [], reads = [], scope = { version: 'v1', resource: 'configmaps' } } = options;
  const unused = { writes: [...writes], reads: [...reads] };
  const requests: TransportRequest[] = [];

  const transport: Transport = (request) => {
    requests.push(request);
    const kind = request.kind === 'write' ? 'writes' : 'reads';
    const message = `The marble source has no diagram left in ${kind} for ${request.method} ${request.url}.`;
    const answer$ = unused[kind].shift() ?? throwError(() => new KrmError('INVALID_ARGUMENT', message));
    return answer$.pipe(take(1), mergeMap(toResponse));
  };

  const native = nativeSource({ proxy: '', scope, transport });
  const stream$ = (events$ as Observable<MarbleEvent>).pipe(mergeMap(toStreamEvents));
  return { source: defineSource(native.scope, { ...portOf(native), events$: stream$ }), requests };
}

/** A store freezes what it is given, so it gets copies of the test's objects. */
function toStreamEvents(event: MarbleEvent): StreamEvent[] {
  switch (event.type) {
    case 'snapshot': {
      const added = cloneJson(event.objects).map((object): StreamEvent => ({ type: 'added', object }));
      return [
        connectionEvent('syncing'),
        { type: 'reset' },
        ...added,
        { type: 'synced' },
        connectionEvent('live'),
      ];
    }
    case 'dropped': {
      const error = new KrmError('NETWORK', 'The connection to the server failed.');
      return [{ type: 'connection', state: { status: 'retrying', attempt: 1, retryInMs: 500, error } }];
    }
    case 'resumed':
      return [connectionEvent('live')];
    case 'added':
    case 'modified':
      return [cloneJson(event)];
    case 'reset':
    case 'synced':
    case 'deleted':
    case 'connection':
      return [event];
    default:
      // A diagram that was given no values emits its letters.
      throw new KrmError('INVALID_ARGUMENT', `${JSON.stringify(event)} is not an event of a marble source.`);
  }
}

function toResponse(answer: MarbleAnswer<Resource>): Response$ {
  if (typeof answer === 'number') {
    return answer < 400
      ? jsonResponse(answer, {})
      : refusalResponse(new Refusal(answer, 'refused by a diagram'));
  }
  if (typeof answer !== 'object') {
    throw new KrmError('INVALID_ARGUMENT', `${JSON.stringify(answer)} is not an answer of a marble source.`);
  }
  const whole = 'body' in answer && typeof answer.status === 'number';
  return whole ? jsonResponse(answer.status, answer.body, answer.headers) : jsonResponse(200, answer);
}
