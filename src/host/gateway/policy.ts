import { type Scope, checkScope, holdsSecrets } from '../../api/kubernetes/scope.js';
import { isList } from '../../json/value.js';
import type { Identity } from '../shared/identity.js';
import { upstreamFrom } from '../shared/lazy-upstream.js';
import { checkResourceFields, checkTypes, invalidOption } from '../shared/option-checks.js';
import { refusal } from '../shared/refusal.js';
import type { AnyGatewayOptions, GatewayResource } from './options.js';
import { parseQuery } from './scope-query.js';
import { type Target, createTarget } from './target.js';
import { type View, checkProjection, mayOverlap, parseRedactions, viewOf } from './view.js';

/** A request that is within the host's allowlists. Who may make it is still to be decided. */
export interface Selection<I extends Identity> {
  readonly target: Target;
  readonly scope: Scope;
  /** Whether a save may replace what is withheld. */
  readonly writeOnly: boolean;
  /** The view that the host picks for this person. Throws a refusal if the request asked for another. */
  readonly viewFor: (identity: I) => Promise<View>;
}

/** Matches a request's parameters against the allowlists, or throws a refusal. */
export type Select<I extends Identity> = (query: URLSearchParams) => Selection<I>;

const RULE_FIELDS = [
  'group',
  'version',
  'resource',
  'clusterScoped',
  'allNamespaces',
  'labelSelectors',
  'redact',
  'writeOnly',
] satisfies (keyof GatewayResource)[];

/** Binds the host's targets, resources and projection, or throws for ones that it cannot have meant. */
export function scopePolicy<I extends Identity>(options: AnyGatewayOptions<I>): Select<I> {
  const { resources, projection = 'krm-full/v1' } = options;
  const targets = targetsOf(options);
  if (resources !== 'any') checkResources(resources, options.editing === true);
  if (typeof projection !== 'function') checkProjection(projection);

  return (query) => {
    const { scope, ...asked } = parseQuery(query);
    const target = targets.get(asked.target);
    if (!target) throw refusal(400, asked.target ? 'The gateway has no such target.' : 'target is required.');
    const { redact, writeOnly = false }: Partial<GatewayResource> =
      resources === 'any'
        ? { writeOnly: options.writeOnlySecrets && holdsSecrets(scope) }
        : allow(scope, resources);

    const pick = async (identity: I): Promise<View> => {
      const request = { identity, scope, target: target.name };
      return viewOf(scope, typeof projection === 'function' ? await projection(request) : projection, redact);
    };
    const viewFor = async (identity: I): Promise<View> => {
      const view = await pick(identity).catch((error: unknown) => {
        throw refusal(500, "The host's projection function failed.", error);
      });
      if (!asked.projection || asked.projection === view.projection) return view;
      throw refusal(403, `The host serves this scope as ${view.projection} only.`);
    };
    return { target, scope, writeOnly, viewFor };
  };
}

function allow(scope: Scope, resources: readonly GatewayResource[]): GatewayResource {
  const name = [scope.resource, scope.group].filter(Boolean).join('.');
  const rule = resources.find((entry) => covers(entry, scope));
  if (!rule) throw refusal(400, `The gateway does not serve ${name} in version ${scope.version}.`);
  if (rule.clusterScoped && scope.namespace) throw refusal(400, `${name} have no namespace.`);
  if (!rule.clusterScoped && !rule.allNamespaces && !scope.namespace) {
    throw refusal(400, `The gateway serves ${name} one namespace at a time. Name the namespace.`);
  }
  if (scope.labelSelector && !rule.labelSelectors) {
    throw refusal(400, `The gateway takes no label selector for ${name}.`);
  }
  return rule;
}

/** True when two rules, or a rule and a scope, can mean the same resource and version. */
function covers(a: GatewayResource, b: GatewayResource): boolean {
  const sameVersion = !a.version || !b.version || a.version === b.version;
  return (a.group ?? '') === (b.group ?? '') && a.resource === b.resource && sameVersion;
}

function checkResources(resources: readonly GatewayResource[], editing: boolean): void {
  const given: unknown = resources;
  if (!isList(given) || resources.length === 0) {
    throw invalidOption(`resources is required: a list such as [{ resource: 'secrets' }], or 'any'.`);
  }
  checkResourceFields(resources, RULE_FIELDS);
  resources.forEach((rule, index) => {
    const { clusterScoped, allNamespaces, labelSelectors, writeOnly } = rule;
    checkTypes({ clusterScoped, allNamespaces, labelSelectors, writeOnly }, 'boolean');
    if (writeOnly) checkWriteOnly(rule, editing);
    checkScope({ group: rule.group, version: rule.version ?? 'v1', resource: rule.resource });
    // The second entry's redactions would silently not apply.
    if (resources.findIndex((other) => covers(other, rule)) < index) {
      throw invalidOption(`resources names ${rule.resource} more than once.`);
    }
    const hidesLabel = parseRedactions(rule.redact ?? []).some((path) =>
      mayOverlap(path, ['metadata', 'labels']),
    );
    if (hidesLabel && labelSelectors) {
      throw invalidOption(
        `${rule.resource} cannot have labelSelectors: a selector could guess a redacted label.`,
      );
    }
  });
}

function checkWriteOnly(rule: GatewayResource, editing: boolean): void {
  if (!editing) throw invalidOption('writeOnly needs editing: true.');
  if (holdsSecrets(rule)) return;
  throw invalidOption(
    `writeOnly is for secrets only. In ${rule.resource}, a generation, a status or a validation rule could confirm a guess.`,
  );
}

function targetsOf({
  upstream,
  targets,
}: Pick<AnyGatewayOptions, 'upstream' | 'targets'>): Map<string, Target> {
  const all = Object.entries({ ...targets, ...(upstream && { '': upstream }) });
  const missing = (): never => {
    throw invalidOption(
      'upstream or targets is required, such as upstream: await kubeconfigUpstream({ file }).',
    );
  };
  if (all.length === 0) missing();
  return new Map(all.map(([name, given]) => [name, createTarget(name, upstreamFrom(given) ?? missing())]));
}
