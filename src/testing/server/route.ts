import { tryParse } from '../../api/http/response.js';
import { type Json, MAX_DEPTH, nestsDeeperThan } from '../../json/value.js';
import { type FakeRequest, type FakeVerb, isSet } from '../request.js';
import { type ResourceType, findType } from '../resource-types.js';

/** A request as it arrives, through the transport or through `fetch`. */
export interface RawRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | undefined;
}

type Address = Pick<FakeRequest, 'group' | 'version' | 'resource' | 'subresource' | 'namespace' | 'name'>;

/** Where a URL leads. `root` is the segment at which the Kubernetes API begins, or empty. */
export interface Route extends Address {
  readonly root: string;
}

/** The paths that answer "ok". */
export const HEALTH_CHECKS = ['healthz', 'livez', 'readyz'];

const ROOTS = ['api', 'apis', 'version', ...HEALTH_CHECKS];

const WRITE_METHODS: Readonly<Record<string, FakeVerb>> = {
  POST: 'create',
  PUT: 'update',
  PATCH: 'patch',
  DELETE: 'delete',
};

/** Finds the Kubernetes path inside a URL. The base path before it may itself hold `/api`. */
export function routeOf(url: string, types: readonly ResourceType[]): Route {
  const segments = parseURL(url).pathname.split('/').filter(Boolean).map(decode);
  const routes = segments.flatMap((segment, at) =>
    ROOTS.includes(segment) ? [parse(segments.slice(at))] : [],
  );
  return (
    routes.find((route) => findType(types, route) && !route.subresource?.includes('/')) ??
    routes.findLast((route) => route.resource && /^v\d/.test(route.version)) ??
    routes.at(-1) ??
    parse([])
  );
}

/** Describes a request for the log, for faults and for the server. */
export function describeRequest(
  { method, url, headers, body: text = '' }: RawRequest,
  { root, ...address }: Route,
): Omit<FakeRequest, 'id' | 'sentAt' | 'status' | 'fault'> {
  const query = Object.fromEntries([...parseURL(url).searchParams].reverse());
  const reading = address.name ? 'get' : isSet(query.watch) ? 'watch' : 'list';
  const verb = (address.resource && (method === 'GET' ? reading : WRITE_METHODS[method])) || 'other';
  const body = text ? (tryParse(text) as Json | undefined) : undefined;
  return {
    verb,
    method,
    url,
    query,
    text,
    ...address,
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    body: nestsDeeperThan(body, MAX_DEPTH) ? undefined : body,
  };
}

function parse([root = '', ...rest]: string[]): Route {
  const group = root === 'apis' ? (rest.shift() ?? '') : '';
  const version = rest.shift() ?? '';
  const inNamespace = rest[0] === 'namespaces' && rest.length > 2 && rest[2] !== 'status';
  const namespace = inNamespace ? rest.splice(0, 2)[1] : undefined;
  const [resource = '', name, ...below] = rest;
  return { root, group, version, namespace, resource, name, subresource: below.join('/') || undefined };
}

function parseURL(url: string): URL {
  return new URL(url, 'http://localhost');
}

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
