import { Subject, of, startWith } from 'rxjs';
import { LiveResourceStore, conditionalEditors, nativeSource } from '../../src/index.js';

export const scope = { version: 'v1', resource: 'configmaps', namespace: 'app' };

export const head = (status = 200, headers = {}) => ({ status, headers });

/** A frame of a native watch. */
export const frame = (type, object) => `${JSON.stringify({ type, object })}\n`;

/** A whole list response. */
export const listOf = (items, version = '1') =>
  of(head(), JSON.stringify({ kind: 'List', metadata: { resourceVersion: version }, items }));

/** A live store and an editor for `object`, on a server that the test plays by hand, with no time passing. */
export function editorRig(object, options = {}, wrap = (source) => source) {
  const frames$ = new Subject<string>();
  const requests = [];
  const transport = (request) => {
    if (request.kind === 'list') return listOf([object]);
    if (request.kind === 'watch') return frames$.pipe(startWith(head()));
    const response$ = new Subject<any>();
    requests.push({ ...request, json: request.body && JSON.parse(request.body), response$ });
    return response$;
  };
  const store = new LiveResourceStore<any>(wrap(nativeSource({ proxy: '/k8s', scope, transport })));
  const editors = conditionalEditors(store, options);
  const editor = editors.open(object);
  return {
    store,
    editors,
    editor,
    requests,
    /** The server sends a watch event. */
    push: (next, type = 'MODIFIED') => frames$.next(frame(type, next)),
    /** The server answers the latest request. */
    answer(code, body = {}, headers = {}) {
      const { response$ } = requests.at(-1);
      response$.next(head(code, headers));
      response$.next(JSON.stringify(body));
      response$.complete();
    },
  };
}
