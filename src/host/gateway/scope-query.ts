import type { Scope } from '../../api/kubernetes/scope.js';
import { refusal } from '../shared/refusal.js';
import { NAMESPACE_SUBRESOURCES, VERB_SEGMENTS, checkedScope } from '../shared/scope-rules.js';

/** What a request's parameters ask for. An absent target or projection is empty. */
export interface Asked {
  readonly target: string;
  readonly scope: Scope;
  readonly projection: string;
}

const SCOPE_FIELDS = ['group', 'version', 'resource', 'namespace', 'name', 'labelSelector'] as const;

/** The parameters that say what a request is about. */
export const ASKED_PARAMETERS: readonly string[] = ['target', ...SCOPE_FIELDS, 'projection'];

const ADDRESS_OR_CREDENTIAL = /^(server|api-?server|url|endpoint|kubeconfig|token)$/i;

const NOT_RESOURCES = [...VERB_SEGMENTS, ...NAMESPACE_SUBRESOURCES];

/** Reads a request's parameters, or throws a refusal. Unknown ones are ignored. */
export function parseQuery(query: URLSearchParams): Asked {
  for (const name of query.keys()) {
    if (!ADDRESS_OR_CREDENTIAL.test(name)) continue;
    throw refusal(400, `The parameter "${name}" is refused: only the host names clusters and credentials.`);
  }
  // Ignoring it would show more than the page asked for.
  if (query.has('fieldSelector')) throw refusal(400, 'The gateway takes no fieldSelector.');

  const given = SCOPE_FIELDS.map((field) => [field, parameter(query, field)]).filter(([, value]) => value);
  const scope = checkedScope(Object.freeze(Object.fromEntries(given)) as Scope);
  if (NOT_RESOURCES.includes(scope.resource)) throw refusal(400, `"${scope.resource}" is not a resource.`);
  return { target: parameter(query, 'target'), scope, projection: parameter(query, 'projection') };
}

/** The one value of a parameter, or '' without it. A repeated one is refused. */
export function parameter(query: URLSearchParams, name: string): string {
  const [value = '', ...more] = query.getAll(name);
  if (more.length > 0) throw refusal(400, `The parameter "${name}" is given more than once.`);
  return value;
}
