import { type Observable, type OperatorFunction, defer, repeat, takeWhile } from 'rxjs';
import { KrmError } from '../../api/error.js';
import { type ListPart, splitList } from '../../api/framing/list-parts.js';
import { type KrmObject, isKrmObject, metadataText } from '../../api/kubernetes/object.js';
import { parseJson } from '../../api/http/response.js';
import { mapToMany } from '../../api/map-to-many.js';
import { isList, member } from '../../json/value.js';
import { type Collection, requestCollection } from './collection.js';
import { without } from './omit.js';
import { type StreamEvent, connectionEvent } from '../events.js';

/** The events of a snapshot, and at its end the version that the whole list stands at, if it has one. */
export type ListSignal = StreamEvent | { readonly type: 'listed'; readonly version: string | undefined };

/** Checks an item that has a name, and gives the object that it stands for. */
type Admit = (item: unknown) => KrmObject;

/** How far a list has come. */
interface Progress {
  begun: boolean;
  continueToken?: string | undefined;
}

/** Lists a collection page by page. The snapshot begins only once an item or an empty page is in. */
export function listInPages(collection: Collection, admit: Admit): Observable<ListSignal> {
  return defer(() => {
    const progress: Progress = { begun: false };
    const page$ = defer(() => {
      const query = { limit: collection.pageSize, continue: progress.continueToken };
      return requestCollection(collection, 'list', query).pipe(
        (response$) => splitList(response$, collection.parseItem),
        readPage(progress, admit, collection),
      );
    });
    return page$.pipe(
      repeat(),
      takeWhile((signal) => signal.type !== 'listed', true),
    );
  });
}

/** Admits only the objects that a watch could follow. */
export function watchable(item: unknown): KrmObject {
  if (isKrmObject(item)) return item;
  const message =
    'The answer is not a Kubernetes list that can be watched: its objects have no UID or no version. Use polledSource.';
  throw new KrmError('UNEXPECTED_RESPONSE', message);
}

/** Passes on the items of one page as they come, and notes where the list goes on. */
function readPage(
  progress: Progress,
  admit: Admit,
  { parseItem, omit }: Collection,
): OperatorFunction<ListPart, ListSignal> {
  const waiting: KrmObject[] = [];
  let list: unknown;
  let count = 0;

  const release = (): ListSignal[] => {
    const signals: ListSignal[] = progress.begun ? [] : [connectionEvent('syncing'), { type: 'reset' }];
    progress.begun = true;
    for (const item of waiting.splice(0)) signals.push({ type: 'added', object: withKind(item, list) });
    return signals;
  };

  return mapToMany(({ type, text, value: parsed }): ListSignal[] => {
    if (type === 'item') {
      const value = parsed ?? parseJson(text, parseItem);
      if (!metadataText(value, 'name')) throw notAList();
      const item = admit(without(value, omit));
      count++;
      waiting.push(item);
      // A proxy that reorders keys can put the list's type behind the items that need it.
      return item.kind || (member(list, 'kind') && member(list, 'apiVersion')) ? release() : [];
    }
    list = parseJson(text);
    if (type === 'opening') return [];

    const version = metadataText(list, 'resourceVersion');
    // An empty metadata-only list has `items: null`.
    const items = member(list, 'items') === null ? [] : member(list, 'items');
    if (!isList(items) || items.length !== count) throw notAList();
    // Other APIs answer with `items` too, so a list needs a version or a kind to show where it came from.
    if (!version && !member(list, 'kind')) throw notAList();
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
  const message = 'The answer is not a Kubernetes list. Check the proxy path and the scope.';
  return new KrmError('UNEXPECTED_RESPONSE', message);
}
