import { KrmError } from '../error.js';
import { type KnownKeys, refuseNearMisses } from '../near-miss.js';

/**
 * The objects that a source watches.
 *
 * A malformed scope throws `SCOPE_INVALID` at the call. A key that is a slip for a known one, such as `namspace`,
 * throws `INVALID_ARGUMENT` and names the key that was meant. Other keys are ignored.
 *
 * Selectors are the server's to judge. A bad one ends the watch as `terminal`, with the server's explanation.
 */
export interface Scope {
  /** The API group, such as `apps`. Leave it out for the core group. */
  readonly group?: string | undefined;
  /** The API version without its group, such as `v1`. */
  readonly version: string;
  /** The lowercase plural, such as `configmaps`. It is not the Kind. */
  readonly resource: string;
  /** Leave it out, or empty, for all namespaces or for a cluster-scoped resource. */
  readonly namespace?: string | undefined;
  /** Narrows the scope to one object. It works with an RBAC rule that lists `resourceNames`. */
  readonly name?: string | undefined;
  /** Such as `tier in (web, api)`. An object that stops matching is `deleted`, and `added` if it matches again. */
  readonly labelSelector?: string | undefined;
  /** Such as `status.phase=Running`. A gateway takes none. */
  readonly fieldSelector?: string | undefined;
}

const DNS_NAME = /^[a-z\d]([a-z\d.-]*[a-z\d])?$/;

// Names of RBAC objects hold colons and spaces. Kubernetes forbids only what would change a URL's path.
const OBJECT_NAME = /^(?!\.\.?$)[^/%\p{Cs}]+$/u;

const ANY_TEXT = /^\P{Cs}*$/u;

const RULES: Record<keyof Scope, readonly [RegExp, string]> = {
  group: [DNS_NAME, 'an API group without its version, such as "apps"'],
  version: [DNS_NAME, 'a version without its group, such as "v1"'],
  resource: [DNS_NAME, 'the lowercase plural, such as "configmaps", not a Kind'],
  namespace: [DNS_NAME, 'a lowercase namespace name'],
  name: [OBJECT_NAME, 'an object name without "/" or "%"'],
  labelSelector: [ANY_TEXT, 'text, such as "app=web"'],
  fieldSelector: [ANY_TEXT, 'text, such as "status.phase=Running"'],
};

const SCOPE_KEYS: KnownKeys<Scope> = {
  group: 'string',
  version: 'string',
  resource: 'string',
  namespace: 'string',
  name: 'string',
  labelSelector: 'string',
  fieldSelector: 'string',
};

/**
 * Throws for a scope that could not be turned into the URL its author meant: `SCOPE_INVALID` for a bad value,
 * and `INVALID_ARGUMENT` for a misspelt key.
 */
export function checkScope(scope: Scope): void {
  refuseNearMisses('the scope', scope, SCOPE_KEYS);
  for (const [field, [pattern, expected]] of Object.entries(RULES)) {
    const value: unknown = (scope as Scope | undefined)?.[field as keyof Scope];
    const optional = field !== 'version' && field !== 'resource';
    if (optional && (value === undefined || value === '')) continue;
    if (typeof value === 'string' && pattern.test(value)) continue;
    throw new KrmError(
      'SCOPE_INVALID',
      `scope.${field} must be ${expected}, but is ${JSON.stringify(value)}.`,
    );
  }
}

/** True for core Secrets. A custom resource may share their plural. */
export function holdsSecrets({ group, resource }: Pick<Scope, 'group' | 'resource'>): boolean {
  return !group && resource === 'secrets';
}
