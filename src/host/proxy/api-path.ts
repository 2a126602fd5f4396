import type { Scope } from '../../api/kubernetes/scope.js';
import type { Subresource } from '../shared/options.js';
import { refusal } from '../shared/refusal.js';
import { NAMESPACE_SUBRESOURCES, VERB_SEGMENTS, checkedScope } from '../shared/scope-rules.js';
import { listedSubresource } from './subresources.js';

/** What a path below the proxy names. */
export type ApiPath =
  | { readonly type: 'discovery'; readonly path: string }
  | { readonly type: 'resource'; readonly scope: Scope; readonly subresource?: Subresource };

const NAME = String.raw`[a-z\d][a-z\d.-]*`;
const DISCOVERY = new RegExp(
  `^/(version|api(/${NAME})?|apis(/${NAME}){0,2}|openapi/v2|openapi/v3(/api(/${NAME})?|/apis(/${NAME}){0,2})?)$`,
);

/** Reads a path as Kubernetes would, or throws a refusal. Nothing of its spelling is forwarded. */
export function parseApiPath(path: string, subresources?: readonly string[]): ApiPath {
  if (DISCOVERY.test(path)) return { type: 'discovery', path };
  const [root, ...segments] = path.split('/').slice(1).map(decodeSegment);
  const group = root === 'apis' ? segments.shift() : undefined;
  const version = segments.shift();
  const namespace =
    segments[0] === 'namespaces' && segments.length > 2 ? segments.splice(0, 2)[1] : undefined;
  const [resource, name, ...below] = segments;
  if ((root !== 'api' && root !== 'apis') || !version || !resource) {
    throw refusal(404, 'The host forwards only resources, discovery and OpenAPI.');
  }
  if (VERB_SEGMENTS.includes(resource)) throw refusal(403, `The host does not forward /${resource}/ paths.`);
  if (namespace && NAMESPACE_SUBRESOURCES.includes(resource)) {
    throw refusal(403, 'The host does not forward subresources of a Namespace.');
  }
  const scope = { ...(group && { group }), version, resource, ...(namespace && { namespace }) };
  const subresource = below.length > 0 ? listedSubresource(scope, below.join('/'), subresources) : undefined;
  return { type: 'resource', scope: checkedScope({ ...scope, ...(name && { name }) }), subresource };
}

function decodeSegment(segment: string): string {
  if (segment === '') throw refusal(400, 'The path has an empty segment.');
  try {
    return decodeURIComponent(segment);
  } catch {
    throw refusal(400, 'The path has a malformed percent escape.');
  }
}
