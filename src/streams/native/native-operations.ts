import { type Observable, map } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { Http } from '../../api/http/http.js';
import { type ObjectName, isKrmObject } from '../../api/kubernetes/object.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { nativeCollectionURL, nativeObjectURL, proxyBase, withQuery } from '../../api/kubernetes/urls.js';
import type { Keys } from '../../json/path.js';
import { type JsonMap, member } from '../../json/value.js';
import { httpRead, httpWrite, refuseUnsafe, writeRequest } from '../http-operations.js';
import type { ReadAnswer, SourcePort } from '../source.js';
import type { ConditionalPatch, WriteOptions, WriteReceipt } from '../writes.js';
import { without } from './omit.js';

/** All that a source can do through the Kubernetes API, apart from following it. */
export function nativeOperations(
  proxy: string,
  scope: Scope,
  http: Http,
  omit: readonly Keys[] = [],
): Required<Omit<SourcePort, 'events$'>> {
  const { group, version, resource } = scope;
  const urlOf = ({ namespace, name }: ObjectName): string =>
    nativeObjectURL(proxy, { ...scope, namespace, name });
  // An answer must look like the store's object, or a preview would show what is omitted as added.
  const omitted = map((receipt: WriteReceipt) => ({ ...receipt, body: without(receipt.body, omit) }));

  const patch = (
    change: ConditionalPatch,
    options: WriteOptions,
    dryRun = false,
  ): Observable<WriteReceipt> => {
    refuseUnsafe(change);
    const url = withOptions(urlOf(change.object.metadata), options, dryRun);
    return httpWrite(http, writeRequest('PATCH', url, ...bodyOf(change)), options.stillWanted).pipe(omitted);
  };

  return {
    api: { proxy: proxyBase(proxy), http },
    guardsFields: true,
    omitted: omit,
    read: ({ metadata }) =>
      httpRead(http, urlOf(metadata)).pipe(map((body) => decodeRead(without(body, omit)))),
    patch,
    dryRun: (change, options) => patch(change, options, true),
    create(object, options) {
      const url = nativeCollectionURL(proxy, {
        group,
        version,
        resource,
        namespace: object.metadata.namespace,
      });
      return httpWrite(http, writeRequest('POST', withOptions(url, options, options.dryRun), object)).pipe(
        omitted,
      );
    },
    delete: (object, options) => httpWrite(http, writeRequest('DELETE', urlOf(object), options)),
  };
}

function withOptions(url: string, { fieldManager, fieldValidation }: WriteOptions, dryRun = false): string {
  return withQuery(url, { fieldManager, fieldValidation, dryRun: dryRun ? 'All' : undefined });
}

function bodyOf(change: ConditionalPatch): [body: unknown, contentType: string] {
  if (change.guarded) return [change.guarded, 'application/json-patch+json'];
  const { uid, resourceVersion } = change.object.metadata;
  const metadata = { ...(change.patch.metadata as JsonMap | undefined), uid, resourceVersion };
  return [{ ...change.patch, metadata }, 'application/merge-patch+json'];
}

function decodeRead(body: unknown): ReadAnswer {
  if (isKrmObject(body)) return { object: body, redacted: [] };
  const got = member(body, 'object') ? 'a projected object' : 'no object';
  throw new KrmError('UNEXPECTED_RESPONSE', `A read through a native source was answered with ${got}.`);
}
