import { KrmError } from '../error.js';
import { type Scope, checkScope } from './scope.js';

/**
 * The URL that lists and watches a scope through a proxy. A name becomes a field selector.
 *
 * @example
 * ```ts
 * import { nativeCollectionURL } from 'krm-rx';
 *
 * nativeCollectionURL('/k8s', { version: 'v1', resource: 'pods', labelSelector: 'app=web' });
 * // /k8s/api/v1/pods?labelSelector=app%3Dweb
 * ```
 */
export function nativeCollectionURL(proxy: string, scope: Scope): string {
  const path = collectionPath(proxy, scope);
  const byName = scope.name && `metadata.name=${scope.name.replace(/[\\,=]/g, '\\$&')}`;
  const fieldSelector = [byName, scope.fieldSelector].filter(Boolean).join();
  return withQuery(path, { labelSelector: scope.labelSelector, fieldSelector });
}

/**
 * The URL of the one object that a scope names.
 *
 * @example
 * ```ts
 * import { nativeObjectURL } from 'krm-rx';
 *
 * nativeObjectURL('/k8s', { version: 'v1', resource: 'pods', namespace: 'app', name: 'web-0' });
 * // /k8s/api/v1/namespaces/app/pods/web-0
 * ```
 */
export function nativeObjectURL(proxy: string, scope: Scope): string {
  const path = collectionPath(proxy, scope);
  if (!scope.name) throw new KrmError('SCOPE_INVALID', 'scope.name is needed to address one object.');
  return `${path}/${encodeURIComponent(scope.name)}`;
}

/** Appends parameters to a URL, in order, and leaves out the empty ones. */
export function withQuery(url: string, query: Readonly<Record<string, string | number | undefined>>): string {
  for (const [name, value] of Object.entries(query)) {
    if (value === undefined || value === '') continue;
    url += `${url.includes('?') ? '&' : '?'}${name}=${encodeURIComponent(value)}`;
  }
  return url;
}

/** The path of a proxy, without a slash at its end. */
export function proxyBase(proxy: string): string {
  if (typeof proxy !== 'string' || /[?#]/.test(proxy)) {
    throw new KrmError('INVALID_ARGUMENT', 'proxy must be a URL or path without a query, such as "/k8s".');
  }
  return proxy.replace(/\/$/, '');
}

function collectionPath(proxy: string, scope: Scope): string {
  checkScope(scope);
  const { group, version, namespace, resource } = scope;
  const api = group ? `apis/${group}` : 'api';
  return `${proxyBase(proxy)}/${api}/${version}${namespace ? `/namespaces/${namespace}` : ''}/${resource}`;
}
