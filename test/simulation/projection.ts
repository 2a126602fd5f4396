import { map } from 'rxjs';
import type { ResourceSource } from '../../src/index.js';
import { nativeObjectURL } from '../../src/api/kubernetes/urls.js';
import { gatewayOperations } from '../../src/streams/gateway/gateway-operations.js';
import { defineSource, portOf } from '../../src/streams/source.js';

/** A Secret as a gateway would show it: while it has the label `hide`, the value of `a` is withheld. */
export function project(object) {
  if (!object.metadata.labels?.hide || object.data?.a === undefined) return { object, redacted: [] };
  const { a, ...data } = object.data;
  return { object: { ...object, data }, redacted: [{ path: ['data', 'a'], rev: 1 }] };
}

/** Puts the projected protocol in front of a native source. It checks nothing, so the client has to. */
export function projectedSource(native: ResourceSource<any>): ResourceSource<any> {
  const port = portOf(native);
  const projectAnswer = (event) => {
    if (typeof event !== 'string') return event;
    const { object, redacted } = project(JSON.parse(event));
    return JSON.stringify({ object, redactedPaths: redacted.map(({ path }) => `/${path.join('/')}`) });
  };
  const { proxy, http } = port.api!;
  const urlOf = ({ namespace, name }: any) => nativeObjectURL(proxy, { ...native.scope, namespace, name });
  return defineSource(native.scope, {
    events$: port.events$.pipe(
      map((event) => ('object' in event ? { ...event, ...project(event.object) } : event)),
    ),
    ...gatewayOperations(urlOf, (request, ...rest) => {
      if (request.kind === 'read') return http(request, ...rest).pipe(map(projectAnswer));
      const { uid, resourceVersion, patch } = JSON.parse(request.body ?? '');
      const body = JSON.stringify({ ...patch, metadata: { ...patch?.metadata, uid, resourceVersion } });
      const headers = { 'content-type': 'application/merge-patch+json' };
      return http({ ...request, headers, body }, ...rest);
    }),
  });
}
