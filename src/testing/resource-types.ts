import { KrmError } from '../api/error.js';
import { checkScope } from '../api/kubernetes/scope.js';
import { refuseNearMisses } from '../api/near-miss.js';
import { BUILT_IN, SELECTABLE } from './built-in-resources.js';

/** What a resource of an extension server may lack. `listResourceVersion` is the version of a whole list. */
export type ResourceFeature = 'watch' | 'uid' | 'resourceVersion' | 'listResourceVersion';

const FEATURES: readonly ResourceFeature[] = ['watch', 'uid', 'resourceVersion', 'listResourceVersion'];

/** A resource for the fake to serve, as a CustomResourceDefinition would declare it. */
export interface ResourceDefinition {
  readonly group?: string | undefined;
  readonly version: string;
  /** The lowercase plural. */
  readonly resource: string;
  readonly kind: string;
  /** Default `true`. */
  readonly namespaced?: boolean | undefined;
  /** Whether `status` is written only through the status subresource. Default `false`. */
  readonly statusSubresource?: boolean | undefined;
  /** Whether it has the scale subresource, on `spec.replicas` and `status.replicas`. Default `false`. */
  readonly scaleSubresource?: boolean | undefined;
  /** What a field selector may name beside the name and namespace, such as `spec.colour`. */
  readonly selectableFields?: readonly string[] | undefined;
  /**
   * What clients do not get, as from an extension server.
   *
   * - `watch`: a watch is a 405.
   * - `uid`, `resourceVersion`: objects come without it, and a write is a 405. The test still changes them as
   *   somebody else.
   * - `listResourceVersion`: a list has no version of its own.
   *
   * @example
   * ```ts
   * import { fakeCluster } from 'krm-rx/testing';
   *
   * const metrics = { group: 'metrics.k8s.io', version: 'v1beta1', resource: 'pods', kind: 'PodMetrics' };
   * fakeCluster({
   *   resources: [{ ...metrics, lacks: ['watch', 'uid', 'resourceVersion', 'listResourceVersion'] }],
   * });
   * ```
   */
  readonly lacks?: readonly ResourceFeature[] | undefined;
}

/** A definition with its defaults filled in. */
export interface ResourceType {
  readonly group: string;
  readonly version: string;
  readonly apiVersion: string;
  readonly resource: string;
  readonly kind: string;
  readonly namespaced: boolean;
  readonly statusSubresource: boolean;
  readonly scaleSubresource: boolean;
  readonly selectableFields: readonly string[];
  readonly lacks: readonly ResourceFeature[];
  readonly custom: boolean;
  readonly generation: boolean;
  /** A DELETE answers with the object, not with a Status. */
  readonly returnsDeleted: boolean;
}

/** The built-in resources, followed by the given ones. */
export function resourceTypes(definitions: readonly ResourceDefinition[]): ResourceType[] {
  const types = Object.entries(BUILT_IN).flatMap(([apiVersion, resources]) =>
    Object.entries(resources).map(([resource, [kind, ...traits]]): ResourceType => {
      const [version = '', group = ''] = apiVersion.split('/').reverse();
      return {
        group,
        version,
        apiVersion,
        resource,
        kind,
        custom: false,
        namespaced: !traits.includes('cluster'),
        statusSubresource: traits.includes('status'),
        scaleSubresource: traits.includes('scale'),
        generation: traits.includes('generation'),
        returnsDeleted: traits.includes('returns-deleted'),
        selectableFields: SELECTABLE[resource] ?? [],
        lacks: [],
      };
    }),
  );
  for (const definition of definitions) {
    const type = customType(definition);
    if (findType(types, type)) {
      throw new KrmError('INVALID_ARGUMENT', `${type.resource} of ${type.apiVersion} is defined already.`);
    }
    types.push(type);
  }
  return types;
}

/** The type at a group, version and resource. */
export function findType(
  types: readonly ResourceType[],
  { group = '', version, resource }: Pick<ResourceDefinition, 'group' | 'version' | 'resource'>,
): ResourceType | undefined {
  return types.find((type) => type.resource === resource && type.group === group && type.version === version);
}

/** The subresources that a type serves, with their verbs. */
export function subresourcesOf(type: Partial<ResourceType>): Record<string, readonly string[]> {
  const writable = ['get', 'patch', 'update'];
  return {
    ...(type.kind === 'Pod' && !type.custom && { log: ['get'] }),
    ...(type.scaleSubresource && { scale: writable }),
    ...(type.statusSubresource && { status: writable }),
  };
}

/** The verbs that a type serves, in the order of discovery. */
export function verbsOf({ lacks }: Pick<ResourceType, 'lacks'>): string[] {
  const readOnly = lacks.includes('uid') || lacks.includes('resourceVersion');
  const verbs = readOnly ? ['get', 'list'] : ['create', 'delete', 'get', 'list', 'patch', 'update'];
  return lacks.includes('watch') ? verbs : [...verbs, 'watch'];
}

function customType(definition: ResourceDefinition): ResourceType {
  refuseNearMisses("a resource's definition", definition, {
    group: 'string',
    version: 'string',
    resource: 'string',
    kind: 'string',
    namespaced: 'boolean',
    statusSubresource: 'boolean',
    scaleSubresource: 'boolean',
    selectableFields: 'array',
    lacks: 'array',
  });
  const { group = '', version, resource, kind, namespaced = true, statusSubresource = false } = definition;
  checkScope({ group, version, resource });
  if (typeof kind !== 'string' || !kind) {
    throw new KrmError('INVALID_ARGUMENT', `The definition of ${resource} needs a kind, such as "Widget".`);
  }
  const lacks = [definition.lacks ?? []].flat();
  if (!lacks.every((feature) => FEATURES.includes(feature))) {
    throw new KrmError('INVALID_ARGUMENT', `What ${resource} lacks must be among ${FEATURES.join(', ')}.`);
  }
  return {
    group,
    version,
    resource,
    kind,
    namespaced,
    statusSubresource,
    scaleSubresource: definition.scaleSubresource ?? false,
    apiVersion: group ? `${group}/${version}` : version,
    selectableFields: definition.selectableFields ?? [],
    lacks,
    custom: true,
    generation: true,
    returnsDeleted: false,
  };
}
