import type { Scope } from '../../api/kubernetes/scope.js';
import { nativeCollectionURL, nativeObjectURL, withQuery } from '../../api/kubernetes/urls.js';
import type { Address } from '../shared/mount.js';
import type { Subresource } from '../shared/options.js';
import { refusal } from '../shared/refusal.js';
import { checkedScope } from '../shared/scope-rules.js';
import { parseApiPath } from './api-path.js';
import { type Query, parseQuery, withSelectors } from './query.js';

interface ResourceRoute<V extends string> {
  readonly verb: V;
  readonly scope: Scope;
  readonly subresource?: Subresource | undefined;
  readonly query: Query;
}

/** A request that reads a stream of events. */
export type WatchRoute = ResourceRoute<'watch'>;

/** A request that changes the cluster. */
export type WriteRoute = ResourceRoute<'create'> | ResourceRoute<'patch'> | ResourceRoute<'delete'>;

/** A request that changes nothing. */
export type ReadRoute =
  | { readonly verb: 'discover'; readonly path: string; readonly query: Query }
  | ResourceRoute<'get'>
  | ResourceRoute<'list'>
  | WatchRoute;

/** What a request asks for. Both the policy's question and the upstream URL are built from this alone. */
export type Route = ReadRoute | WriteRoute;

/** Reads a request's method and address, or throws a refusal. */
export function parseRoute(method: string, address: Address, subresources?: readonly string[]): Route {
  const target = parseApiPath(address.path, subresources);
  if (target.type === 'discovery') {
    if (method !== 'GET') throw refusal(405, 'Discovery and OpenAPI can only be read.');
    return { verb: 'discover', path: target.path, query: parseQuery(address.query, 'discovery') };
  }
  const { scope, subresource } = target;
  if (subresource) return subresourceRoute(method, address, scope, subresource);
  switch (`${method} ${scope.name ? 'object' : 'collection'}`) {
    case 'GET collection':
      return collectionRoute(scope, parseQuery(address.query, 'collection'));
    case 'GET object':
      return { verb: 'get', scope, query: parseQuery(address.query, 'get') };
    case 'POST collection':
      return { verb: 'create', scope, query: parseQuery(address.query, 'write') };
    case 'PATCH object':
      return { verb: 'patch', scope, query: parseQuery(address.query, 'write') };
    case 'DELETE object':
      return { verb: 'delete', scope, query: parseQuery(address.query, 'delete') };
    case 'PUT object':
      throw refusal(405, 'The host does not forward PUT. Send a merge patch.');
    default:
      throw refusal(
        405,
        `The host does not forward ${method} of ${scope.name ? 'an object' : 'a collection'}.`,
      );
  }
}

function subresourceRoute(method: string, { query }: Address, scope: Scope, subresource: Subresource): Route {
  if (method === 'GET') {
    return {
      verb: 'get',
      scope,
      subresource,
      query: parseQuery(query, subresource === 'log' ? 'log' : 'get'),
    };
  }
  if (method === 'PATCH' && subresource === 'scale') {
    return { verb: 'patch', scope, subresource, query: parseQuery(query, 'write') };
  }
  throw refusal(405, `The host does not forward ${method} of the ${subresource} subresource.`);
}

/** True for a request that reads a Pod's log. */
export function isLog(route: Route): boolean {
  return route.verb === 'get' && route.subresource === 'log';
}

function collectionRoute(collection: Scope, { labelSelector, fieldSelector, watch, ...query }: Query): Route {
  const scope = checkedScope(withSelectors(collection, labelSelector, fieldSelector));
  return watch === '1' || watch === 'true'
    ? { verb: 'watch', scope, query: { watch: '1', ...query } }
    : { verb: 'list', scope, query };
}

/** The path and query that the API server is asked for. */
export function upstreamPath(route: Route): string {
  if (route.verb === 'discover') return withQuery(route.path, route.query);
  const addressed = ['get', 'patch', 'delete'].includes(route.verb) ? nativeObjectURL : nativeCollectionURL;
  const below = route.subresource ? `/${route.subresource}` : '';
  return withQuery(addressed('', route.scope) + below, route.query);
}
