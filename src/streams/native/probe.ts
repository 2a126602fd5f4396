import { EMPTY, type Observable, filter, ignoreElements, map, mergeMap } from 'rxjs';
import { KrmError } from '../../api/error.js';
import { splitList } from '../../api/framing/list-parts.js';
import { parseJson } from '../../api/http/response.js';
import { metadataText } from '../../api/kubernetes/object.js';
import { isAtLeast, isOlder } from '../../api/kubernetes/version.js';
import { type Collection, requestCollection } from './collection.js';

/**
 * Completes when the server answers an ordinary request and has reached `checkpoint`. After an etcd restore it
 * has not, and a watch from there would be accepted and stay silent.
 *
 * The request names no version. One that does is served by the watch cache, which on a quiet resource lags
 * behind etcd, and so refuses a good checkpoint after a wait of 3 s.
 */
export function probe(collection: Collection, checkpoint: string | undefined): Observable<never> {
  return requestCollection(collection, 'probe', { limit: 1 }).pipe(
    splitList,
    filter(({ type }) => type === 'outline'),
    map(({ text }) => metadataText(parseJson(text), 'resourceVersion') ?? ''),
    mergeMap((reached) => {
      if (!checkpoint || isAtLeast(reached, checkpoint)) return EMPTY;
      if (isOlder(reached, checkpoint)) {
        throw new KrmError('EXPIRED', 'The server has gone back in its history, as after an etcd restore.');
      }
      // Only the server can order versions that are not numbers.
      const query = { limit: 1, resourceVersion: checkpoint, resourceVersionMatch: 'NotOlderThan' };
      return requestCollection(collection, 'probe', query).pipe(ignoreElements());
    }),
  );
}
