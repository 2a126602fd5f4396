import { type Observable, catchError, concatMap, concatWith, defer, of, takeWhile, throwError } from 'rxjs';
import { KrmError } from '../../api/error.js';
import { decodeJson } from '../../api/http/response.js';
import { type KrmObject, type ObjectIdentity, isKrmObject } from '../../api/kubernetes/object.js';
import { isList, member } from '../../json/value.js';
import { type StreamEvent, connectionEvent } from '../events.js';
import { toWatchError } from '../operators/failures.js';

/** What a custom source's stream emits: any stream event, or one of two shorter forms. */
export type CustomSourceEvent<T = KrmObject> =
  | StreamEvent<T>
  /** All objects at once. Those that it lacks are deleted. */
  | { readonly type: 'snapshot'; readonly objects: readonly T[] }
  | { readonly type: 'deleted'; readonly identity: { readonly uid: string } };

/** A user's stream as a store takes it: checked, with its connection states, and with no error or silent end. */
export function toStreamEvents(events$: Observable<CustomSourceEvent>): Observable<StreamEvent> {
  const ended$ = throwError(() => new KrmError('DISCONNECTED', "The custom source's stream ended."));
  return defer(() => {
    // A native watch is synced a moment before it is live, so a stream that tells its own states is believed.
    let tellsStates = false;
    const withStates = (event: CustomSourceEvent): StreamEvent[] => {
      tellsStates ||= event.type === 'connection' && event.state.status === 'syncing';
      const events = expand(event);
      if (tellsStates) return events;
      if (event.type === 'reset') return [connectionEvent('syncing'), ...events];
      return events.at(-1)?.type === 'synced' ? [...events, connectionEvent('live')] : events;
    };
    return of(connectionEvent('connecting')).pipe(concatWith(events$.pipe(concatMap(withStates)), ended$));
  }).pipe(
    catchError((thrown: unknown) =>
      of<StreamEvent>({ type: 'connection', state: { status: 'terminal', error: toWatchError(thrown) } }),
    ),
    takeWhile((event) => !isLast(event), true),
  );
}

/** A stream that relays another store, as from a worker, may say `closed`. A store must stay closed after that. */
function isLast(event: StreamEvent): boolean {
  return event.type === 'connection' && ['terminal', 'closed'].includes(event.state.status);
}

/** A checked copy of a backend's object. A store freezes what it is given. */
export function adoptObject(object: unknown): KrmObject {
  if (isKrmObject(object)) return decodeJson(JSON.stringify(object)) as KrmObject;
  throw misfit('an object without metadata.uid, metadata.name and metadata.resourceVersion as text');
}

function expand(event: CustomSourceEvent): StreamEvent[] {
  switch (event.type) {
    case 'snapshot': {
      if (!isList(event.objects)) throw misfit('a snapshot without a list of objects');
      const added = event.objects.map((object): StreamEvent => ({
        type: 'added',
        object: adoptObject(object),
      }));
      return [{ type: 'reset' }, ...added, { type: 'synced' }];
    }
    case 'added':
    case 'modified':
      return [{ ...event, object: adoptObject(event.object) }];
    case 'deleted':
      if (typeof member(event.identity, 'uid') !== 'string') throw misfit('a deletion without identity.uid');
      // A store looks at the UID alone, and takes the rest from the object that it holds.
      return [{ type: 'deleted', identity: event.identity as ObjectIdentity }];
    case 'reset':
    case 'synced':
    case 'connection':
      return [event];
    default:
      throw misfit(
        'an event whose type is not snapshot, added, modified, deleted, reset, synced or connection. ' +
          'A pipe of watch operators must end with reconnectWithBackoff()',
      );
  }
}

function misfit(what: string): KrmError {
  return new KrmError('UNEXPECTED_RESPONSE', `A custom source gave ${what}.`);
}
