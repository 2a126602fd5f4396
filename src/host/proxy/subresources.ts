import type { Scope } from '../../api/kubernetes/scope.js';
import { equal } from '../../json/equal.js';
import { isList } from '../../json/value.js';
import { invalidOption } from '../shared/option-checks.js';
import type { Subresource } from '../shared/options.js';
import { refusal } from '../shared/refusal.js';

const ENTRY = /^(pods\/log|(\*|[a-z\d][a-z\d.-]*)\/scale)$/;

/** What may be done with each subresource. */
export const SUBRESOURCE_VERBS: Readonly<Record<Subresource, readonly string[]>> = {
  log: ['get'],
  scale: ['get', 'patch'],
};

/** Throws unless the option lists only what the proxy has rules for. */
export function checkSubresources(entries: unknown): void {
  if (isList(entries) && entries.every((entry) => typeof entry === 'string' && ENTRY.test(entry))) return;
  throw invalidOption(
    "subresources may list only 'pods/log' and scale subresources, such as 'deployments.apps/scale' or '*/scale'.",
  );
}

/** The subresource itself, or a refusal when the proxy does not list it. */
export function listedSubresource(
  { group, resource }: Scope,
  subresource: string,
  entries: readonly string[] = [],
): Subresource {
  // With a dot of its own, the resource `deployments.apps` would pass for the `deployments` of `apps`.
  const names = resource.includes('.') ? [] : [group ? `${resource}.${group}` : resource, '*'];
  if (names.some((name) => entries.includes(`${name}/${subresource}`))) return subresource as Subresource;
  throw refusal(403, "The host does not forward subresources, unless the proxy's subresources list them.");
}

/** Throws a refusal unless a write to a Scale sets the count and nothing else. */
export function checkScalePaths(paths: readonly (readonly string[])[]): void {
  if (paths.every((path) => equal(path, ['spec', 'replicas']))) return;
  throw refusal(400, 'A write to the scale subresource may set only spec.replicas.');
}
