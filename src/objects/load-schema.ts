import { type Observable, map } from 'rxjs';
import { getRequest } from '../api/http/http.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import { jsonBody } from '../api/http/response.js';
import { schemaIn } from '../draft/policy/openapi-document.js';
import type { JsonMap } from '../json/value.js';
import { type SourceOrStore, nativeAccess } from './native-access.js';

/**
 * Fetches the schema of a native source's kind from OpenAPI v3, with its references resolved, as
 * `withOpenAPIKeyedLists` takes it. Where a schema contains itself, the inner one is `{}`.
 *
 * Each subscription makes one request. The core group's document is over 1 MB, so keep the result.
 *
 * It errors with a `KrmError`. For a moment after a CRD is installed, that is `NOT_FOUND`.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, conditionalEditors, defaultPolicy, loadSchema, withOpenAPIKeyedLists } from 'krm-rx';
 * import { firstValueFrom } from 'rxjs';
 *
 * declare const deployments: LiveResourceStore;
 *
 * const schema = await firstValueFrom(loadSchema(deployments));
 * const editors = conditionalEditors(deployments, { policy: withOpenAPIKeyedLists(defaultPolicy, schema) });
 * ```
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
