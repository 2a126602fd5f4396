import { Subject, startWith } from 'rxjs';
import { onTestFinished } from 'vitest';
import { LiveResourceStore, conditionalEditors, gatewaySource } from '../../src/index.js';
import { identityOf } from '../../src/api/kubernetes/object.js';
import { head } from './editor-rig.js';
import { configMap } from './objects.js';

/** The Secret `app/settings` as a gateway sends it, with the revision of each withheld key. */
export function projectedSecret(version, revisions, metadata = {}) {
  const redacted = Object.entries(revisions).map(([key, rev]) => ({ path: `/data/${key}`, rev }));
  return { object: { ...configMap(version, undefined, metadata), kind: 'Secret' }, redacted };
}

/** A live store and an editor behind a gateway that the test plays by hand. It closes with the test. */
export function projectedRig(first, options = {}) {
  const frames$ = new Subject<string>();
  const requests = [];
  const transport = (request) => {
    if (!['read', 'write'].includes(request.kind))
      return frames$.pipe(startWith(head(200, { 'content-type': 'text/event-stream' })));
    const response$ = new Subject<any>();
    requests.push({ ...request, json: request.body && JSON.parse(request.body), response$ });
    return response$;
  };
  const scope = { version: 'v1', resource: 'secrets', namespace: 'app' };
  const store = new LiveResourceStore<any>(gatewaySource({ url: '/stream', scope, transport }));
  onTestFinished(() => store.close());
  let seq = 0;
  const send = (type, fields = {}) =>
    frames$.next(`data: ${JSON.stringify({ seq: ++seq, type, ...fields })}\n\n`);
  const relist = (only) => {
    send('reset');
    send('added', only);
    send('synced');
  };
  relist(first);

  /** The gateway answers the latest request. */
  const answer = (code, body, headers = {}) => {
    const { response$ } = requests.at(-1);
    response$.next(head(code, headers));
    if (body) response$.next(JSON.stringify(body));
    response$.complete();
  };
  return {
    store,
    editor: conditionalEditors(store, options).open(first.object),
    requests,
    answer,
    relist,
    accept: (version) => answer(204, undefined, { 'x-krm-resource-version': String(version) }),
    remove: () => send('deleted', { identity: identityOf(first.object) }),
    push: (next) => send('modified', next),
  };
}
