import { type Scope, checkScope } from '../../api/scope.js';
import { refusal } from '../shared/refusal.js';

/** What a path below the proxy names. */
export type ApiPath =
  | { readonly type: 'discovery'; readonly path: string }
  | { readonly type: 'resource'; readonly scope: Scope };

const NAME = String.raw`[a-z\d][a-z\d.-]*`;
const DISCOVERY = new RegExp(
  `^/(version|api(/${NAME})?|apis(/${NAME}){0,2}|openapi/v2|openapi/v3(/api(/${NAME})?|/apis(/${NAME}){0,2})?)$`,
);

// Kubernetes reads these as verbs where a resource would stand: /api/v1/watch/secrets watches every Secret.
const VERB_SEGMENTS = ['watch', 'proxy'];

// After /namespaces/NAME these are subresources of the Namespace, and not resources within it.
const NAMESPACE_SUBRESOURCES = ['status', 'finalize'];

/** Reads a path as Kubernetes would, or throws a refusal. Nothing of its spelling is forwarded. */
export function parseApiPath(path: string): ApiPath {
  if (DISCOVERY.test(path)) return { type: 'discovery', path };
  const [root, ...segments] = path.split('/').slice(1).map(decodeSegment);
  const group = root === 'apis' ? segments.shift() : undefined;
  const version = segments.shift();
  const namespace =
    segments[0] === 'namespaces' && segments.length > 2 ? segments.splice(0, 2)[1] : undefined;
  const [resource, name, subresource] = segments;
  if ((root !== 'api' && root !== 'apis') || !version || !resource) {
    throw refusal(404, 'The host forwards only resources, discovery and OpenAPI.');
  }
  if (VERB_SEGMENTS.includes(resource)) throw refusal(403, `The host does not forward /${resource}/ paths.`);
  if (subresource ?? (namespace && NAMESPACE_SUBRESOURCES.includes(resource))) {
    throw refusal(403, 'The host does not forward subresources.');
  }
  const scope = { ...(group && { group }), version, resource, ...(namespace && { namespace }) };
  return { type: 'resource', scope: checkedScope({ ...scope, ...(name && { name }) }) };
}

/** The scope itself, or a refusal that says which part of it is malformed. */
export function checkedScope(scope: Scope): Scope {
  try {
    checkScope(scope);
    return scope;
  } catch (error) {
    throw refusal(400, (error as Error).message.slice(0, 600));
  }
}

function decodeSegment(segment: string): string {
  if (segment === '') throw refusal(400, 'The path has an empty segment.');
  try {
    return decodeURIComponent(segment);
  } catch {
    throw refusal(400, 'The path has a malformed percent escape.');
  }
}
