// What stands between a page and the cluster. The rules are the host's own; only HTTP is left out.
import {
  type Observable,
  filter,
  interval,
  map,
  merge,
  mergeMap,
  of,
  startWith,
  takeUntil,
  tap,
  toArray,
} from 'rxjs';
import { isUpdate, projectEvents } from '../../src/host/gateway/project-events.js';
import { project } from '../../src/host/gateway/project.js';
import { viewOf } from '../../src/host/gateway/view.js';
import { HEARTBEAT, bodyOf, frameStart } from '../../src/host/gateway/wire.js';
import {
  validateGuardedJsonPatch,
  validateMergePatch,
  validateNativeMergePatch,
} from '../../src/host/index.js';
import { connectNativeWatch, nativeCollectionURL, nativeObjectURL } from '../../src/index.js';
import type { Send } from './oracles/wire.js';
import type { World } from './world.js';

/** Has the proxy's validators look at each write. A client must never send what they refuse. */
export function throughProxy(send: Send, { scope, verdict }: World): Send {
  return (request, write) => {
    if (request.kind === 'write') {
      const isJsonPatch = request.headers['content-type'].includes('json-patch');
      const validate = isJsonPatch ? validateGuardedJsonPatch : validateNativeMergePatch;
      const refusal = refusalOf(() => validate(request.body, scope));
      if (refusal) verdict.fail('cleanPatch', refusal);
    }
    return send(request, write);
  };
}

/** A gateway with editing, under the view that the world has at the time of each request. */
export function throughGateway(send: Send, world: World): Send {
  return (request, write) => {
    const { scope, view: asked } = world;
    const view = viewOf(scope, asked.projection, asked.redact);
    if (request.kind === 'watch') return stream(send, scope, view).pipe(takeUntil(world.viewChanged$));

    const name = /[?&]name=(\w+)/.exec(request.url)![1];
    const url = nativeObjectURL('', { ...scope, name });
    const [object] = world.cluster.list({ ...scope, name });
    if (!object) return of({ status: 404, headers: {} }, '{"kind":"Status","code":404,"reason":"NotFound"}');
    if (request.kind === 'read') return send({ ...request, url }).pipe(map((it) => projectRead(it, view)));

    const { uid, resourceVersion, patch } = JSON.parse(request.body);
    const isCurrent = resourceVersion.replace('v', '') === object.metadata.resourceVersion;
    const refusal = isCurrent && refusalOf(() => validateMergePatch(patch, { object, scope, ...asked }));
    // The view can change during a sign-in, after which the write is sent once more as it was.
    if (refusal && write?.copies.length)
      return of({ status: 400, headers: {} }, '{"kind":"Status","code":400}');
    if (refusal) world.verdict.fail('cleanPatch', refusal);
    const body = JSON.stringify({ ...patch, metadata: { ...patch.metadata, uid, resourceVersion } });
    const headers = { 'content-type': 'application/merge-patch+json' };
    return versionOnly(send({ ...request, url, headers, body }, write));
  };
}

/** Spells every version as `v12`, so that no order can be told between two of them. */
export function withOpaqueVersions(send: Send): Send {
  const plain = (text) => text?.replace(/(resourceVersion(?:":"|=|","value":"))v/g, '$1');
  const opaque = (event) =>
    typeof event === 'string' ? event.replace(/"resourceVersion":"(?=\d)/g, '$&v') : event;
  return (request, write) =>
    send({ ...request, url: plain(request.url), body: plain(request.body) }, write).pipe(map(opaque));
}

function refusalOf(validate: () => unknown): string | undefined {
  try {
    validate();
    return undefined;
  } catch (error) {
    return `the host refuses the patch: ${(error as Error).message}`;
  }
}

function stream(send: Send, scope, view): Observable<unknown> {
  let seq = 0;
  const frames$ = connectNativeWatch(nativeCollectionURL('', scope), {
    transport: send,
    random: () => 0.5,
  }).pipe(
    tap((event) => {
      if (event.type === 'connection' && event.state.status === 'terminal') throw new TypeError('Cut off.');
    }),
    projectEvents(view, { type: 'reset', body: bodyOf({ scope }) }),
    filter(isUpdate),
    map((update) => frameStart(++seq, update) + Buffer.from(update.body).toString()),
  );
  return merge(interval(20_000).pipe(map(() => HEARTBEAT)), frames$).pipe(
    startWith({ status: 200, headers: { 'content-type': 'text/event-stream' } }),
  );
}

function projectRead(event, view) {
  const whole = typeof event === 'string' && JSON.parse(event);
  if (!whole.metadata?.uid) return event;
  const { object, withheld } = project(whole, view);
  return JSON.stringify({ object, redactedPaths: withheld.map(({ pointer }) => pointer) });
}

/** A gateway answers a save with the new version, and never with the object. */
function versionOnly(response$: Observable<any>): Observable<unknown> {
  return response$.pipe(
    toArray(),
    mergeMap(([head, ...body]) => {
      if (head.status !== 200) return [head, ...body];
      const { resourceVersion } = JSON.parse(body.join('')).metadata;
      return [{ status: 204, headers: { 'x-krm-resource-version': resourceVersion } }];
    }),
  );
}
