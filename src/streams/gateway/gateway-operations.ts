import { type Observable, map } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { Http } from '../../api/http/http.js';
import { type ObjectName, isKrmObject } from '../../api/kubernetes/object.js';
import { withQuery } from '../../api/kubernetes/urls.js';
import { fromPointer } from '../../json/pointer.js';
import { isList, member } from '../../json/value.js';
import { httpRead, httpWrite, refuseUnsafe, writeRequest } from '../http-operations.js';
import type { ReadAnswer, SourcePort } from '../source.js';
import { explainMissingRoute } from './missing-route.js';

/** How a gateway's objects are read and saved. There is no dry run: an endpoint that did not know it would write. */
export function gatewayOperations(
  urlOf: (object: ObjectName) => string,
  http: Http,
  deletedUid$: Observable<string>,
): Required<Pick<SourcePort, 'read' | 'patch'>> {
  return {
    read: ({ metadata }) =>
      httpRead(http, urlOf(metadata)).pipe(
        explainMissingRoute(metadata.uid, deletedUid$),
        map(decodeProjectedRead),
      ),
    patch(change, { fieldManager, fieldValidation, stillWanted }) {
      refuseUnsafe(change);
      const { metadata } = change.object;
      const url = withQuery(urlOf(metadata), { fieldManager, fieldValidation });
      const body = { uid: metadata.uid, resourceVersion: metadata.resourceVersion, patch: change.patch };
      return httpWrite(http, writeRequest('PATCH', url, body), stillWanted).pipe(
        explainMissingRoute(metadata.uid, deletedUid$),
      );
    },
  };
}

/** Decodes a gateway's answer to a read. A native answer, with its secrets, must never enter a projected store. */
function decodeProjectedRead(body: unknown): ReadAnswer {
  const object: unknown = member(body, 'object');
  if (isKrmObject(body) || !isKrmObject(object)) {
    const got = isKrmObject(body) ? 'a native object' : 'no object';
    throw new KrmError('UNEXPECTED_RESPONSE', `A read through a projected source was answered with ${got}.`);
  }
  const pointers = member(body, 'redactedPaths');
  const paths = (isList(pointers) ? pointers : []).filter((pointer) => typeof pointer === 'string');
  return { object, redacted: paths.map((pointer) => ({ path: fromPointer(pointer), rev: 1 })) };
}
