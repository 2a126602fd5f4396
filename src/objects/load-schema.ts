import { type Observable, map } from 'rxjs';
import { getRequest } from '../api/http/http.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import { jsonBody } from '../api/http/response.js';
import { schemaIn } from '../draft/policy/openapi-document.js';
import type { JsonMap } from '../json/value.js';
import { type SourceOrStore, nativeAccess } from './native-access.js';

/**
 * Fetches the schema of a source's kind from OpenAPI v3, with its references resolved, as
 * `withOpenAPIKeyedLists` takes it. Each subscription makes one request. It errors with a `KrmError`.
 */
export function loadSchema<T extends Resource = KrmObject>(source: SourceOrStore<T>): Observable<JsonMap> {
  const { proxy, http, scope } = nativeAccess(source, 'loadSchema');
  // The URLs in the index carry a hash, and a stale one is redirected to a path outside the proxy.
  const url = `${proxy}/openapi/v3/${scope.group ? `apis/${scope.group}` : 'api'}/${scope.version}`;
  // Like a list, the document may be large, so it is silence that times out and not the whole request.
  return http(getRequest('list', url)).pipe(
    jsonBody,
    map((document) => schemaIn(document, scope)),
  );
}
