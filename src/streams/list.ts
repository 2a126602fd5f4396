import { type Observable, concatMap, defer, ignoreElements, mergeMap, repeat, takeWhile } from 'rxjs';
import { KrmError } from '../api/error.js';
import { nextTask } from '../api/next-task.js';
import { isKrmObject } from '../api/object.js';
import { jsonBody } from '../api/response.js';
import { isList, member } from '../json/value.js';
import { type Collection, requestCollection } from './collection.js';
import { type StreamEvent, connectionEvent } from './events.js';

/** The events of a snapshot, and at its end the version that the whole list stands at. */
export type ListSignal = StreamEvent | { readonly type: 'listed'; readonly version: string };

interface Page {
  readonly added: StreamEvent[];
  readonly version: string;
  readonly continueToken: string;
}

// Taking in a whole page costs about as much as parsing it, and both in one task would freeze a slow tab.
const PER_TASK = 100;

/** Lists a collection page by page. The snapshot begins only once the first page is in. */
export function listInPages(collection: Collection): Observable<ListSignal> {
  return defer(() => {
    let continueToken = '';
    return defer(() =>
      requestCollection(collection, 'list', { limit: collection.pageSize, continue: continueToken }),
    ).pipe(
      jsonBody(collection.parse),
      mergeMap((body): ListSignal[] => {
        const page = decodePage(body);
        const opening: ListSignal[] = continueToken ? [] : [connectionEvent('syncing'), { type: 'reset' }];
        continueToken = page.continueToken;
        return opening.concat(page.added, continueToken ? [] : { type: 'listed', version: page.version });
      }),
      concatMap(
        (signal, index) => (index % PER_TASK === PER_TASK - 1 && nextTask()?.then(() => signal)) || [signal],
      ),
      repeat(),
      takeWhile((signal) => signal.type !== 'listed', true),
    );
  });
}

/**
 * Fails when the server has not reached `version`. After an etcd restore, a watch from such a version
 * would be accepted and stay silent.
 */
export function probeVersion(collection: Collection, version: string): Observable<never> {
  const query = { limit: 1, resourceVersion: version, resourceVersionMatch: 'NotOlderThan' };
  return requestCollection(collection, 'probe', query).pipe(ignoreElements());
}

function decodePage(body: unknown): Page {
  const metadata = member(body, 'metadata');
  const version = member(metadata, 'resourceVersion');
  // An empty metadata-only list has `items: null`.
  const items = member(body, 'items') === null ? [] : member(body, 'items');
  if (!isList(items) || typeof version !== 'string' || !version) throw notAList();

  // The items of a built-in list lack these two fields, which watch events have.
  const apiVersion = member(body, 'apiVersion');
  const listKind = member(body, 'kind');
  const kind = typeof listKind === 'string' ? listKind.replace(/List$/, '') : undefined;
  const added = items.map((item: unknown): StreamEvent => {
    if (!isKrmObject(item)) throw notAList();
    return { type: 'added', object: item.kind || !kind ? item : Object.assign({ kind, apiVersion }, item) };
  });
  return { added, version, continueToken: (member(metadata, 'continue') ?? '') as string };
}

function notAList(): KrmError {
  const message =
    'The answer is not a Kubernetes list that can be watched. Check the proxy path and the scope.';
  return new KrmError('UNEXPECTED_RESPONSE', message);
}
