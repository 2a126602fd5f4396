import {
  type Observable,
  type OperatorFunction,
  defer,
  ignoreElements,
  mergeMap,
  repeat,
  takeWhile,
} from 'rxjs';
import { KrmError } from '../../api/error.js';
import { type ListPart, splitList } from '../../api/framing/list-parts.js';
import { type KrmObject, isKrmObject, metadataText } from '../../api/kubernetes/object.js';
import { type JsonParser, parseJson } from '../../api/http/response.js';
import { isList, member } from '../../json/value.js';
import { type Collection, requestCollection } from './collection.js';
import { type StreamEvent, connectionEvent } from '../events.js';

/** The events of a snapshot, and at its end the version that the whole list stands at. */
export type ListSignal = StreamEvent | { readonly type: 'listed'; readonly version: string };

/** How far a list has come. */
interface Progress {
  begun?: boolean;
  continueToken?: string | undefined;
}

/** Lists a collection page by page. The snapshot begins only once an item or an empty page is in. */
export function listInPages(collection: Collection): Observable<ListSignal> {
  return defer(() => {
    const progress: Progress = {};
    const page$ = defer(() => {
      const query = { limit: collection.pageSize, continue: progress.continueToken };
      return requestCollection(collection, 'list', query).pipe(
        splitList,
        readPage(progress, collection.parse),
      );
    });
    return page$.pipe(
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

/** Passes on the items of one page as they come, and notes where the list goes on. */
function readPage(progress: Progress, parse?: JsonParser): OperatorFunction<ListPart, ListSignal> {
  const waiting: KrmObject[] = [];
  let list: unknown;
  let count = 0;

  const release = (): ListSignal[] => {
    const signals: ListSignal[] = progress.begun ? [] : [connectionEvent('syncing'), { type: 'reset' }];
    progress.begun = true;
    for (const item of waiting.splice(0)) signals.push({ type: 'added', object: withKind(item, list) });
    return signals;
  };

  return mergeMap(({ type, text }): ListSignal[] => {
    const value = parseJson(text, parse);
    if (type === 'item') {
      if (!isKrmObject(value)) throw notAList();
      count++;
      waiting.push(value);
      // A proxy that reorders keys can put the list's type behind the items that need it.
      return value.kind || (member(list, 'kind') && member(list, 'apiVersion')) ? release() : [];
    }
    list = value;
    if (type === 'opening') return [];

    const version = metadataText(list, 'resourceVersion');
    // An empty metadata-only list has `items: null`.
    const items = member(list, 'items') === null ? [] : member(list, 'items');
    if (!isList(items) || items.length !== count || !version) throw notAList();
    const token = metadataText(list, 'continue');
    // A cache that ignores the query would send this page for ever.
    if (token && token === progress.continueToken) throw notAList();
    progress.continueToken = token;
    return release().concat(token ? [] : { type: 'listed', version });
  });
}

/** The items of a built-in list lack `kind` and `apiVersion`, which watch events have. */
function withKind(item: KrmObject, list: unknown): KrmObject {
  const kind = member(list, 'kind');
  if (item.kind || typeof kind !== 'string') return item;
  return {
    kind: kind.replace(/List$/, ''),
    apiVersion: member(list, 'apiVersion'),
    ...(item as object),
  } as KrmObject;
}

function notAList(): KrmError {
  const message =
    'The answer is not a Kubernetes list that can be watched. Check the proxy path and the scope.';
  return new KrmError('UNEXPECTED_RESPONSE', message);
}
