import { type ResourceType, subresourcesOf, verbsOf } from '../resource-types.js';
import { REVIEWS } from './access.js';
import type { Route } from './route.js';

/** The discovery document at a route, or `undefined` when there is none. */
export function discover(
  types: readonly ResourceType[],
  { root, group, version }: Route,
): object | undefined {
  if (root === 'version') return { major: '1', minor: '34', gitVersion: 'v1.34.0-fake', platform: 'js' };
  if (root === 'api' && !version) return { kind: 'APIVersions', versions: ['v1'] };
  if (root !== 'api' && root !== 'apis') return undefined;

  const served = [
    ...types,
    ...Object.entries(REVIEWS).flatMap(([name, reviews]) =>
      Object.entries(reviews).map(([resource, kind]) => ({ group: name, version: 'v1', resource, kind })),
    ),
  ];
  const describeGroup = (name: string): object => {
    const versions = [
      ...new Set(served.filter((type) => type.group === name).map((type) => type.version)),
    ].map((each) => ({ groupVersion: `${name}/${each}`, version: each }));
    return { name, versions, preferredVersion: versions[0] };
  };
  const groups = [...new Set(served.map((type) => type.group))].filter(Boolean);
  if (root === 'apis' && !group)
    return { kind: 'APIGroupList', apiVersion: 'v1', groups: groups.map(describeGroup) };
  if (!version)
    return groups.includes(group)
      ? { kind: 'APIGroup', apiVersion: 'v1', ...describeGroup(group) }
      : undefined;

  const resources = served
    .filter((type) => type.group === group && type.version === version)
    .flatMap(describeResource);
  const groupVersion = group ? `${group}/${version}` : version;
  return resources.length
    ? { kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources }
    : undefined;
}

function describeResource(type: Partial<ResourceType> & Pick<ResourceType, 'resource' | 'kind'>): object[] {
  const { resource: name, kind, namespaced = false, lacks = [] } = type;
  const isReview = type.apiVersion === undefined;
  const main = {
    name,
    singularName: kind.toLowerCase(),
    namespaced,
    kind,
    verbs: isReview ? ['create'] : verbsOf({ lacks }),
  };
  const subresources = Object.entries(subresourcesOf(type)).map(([subresource, verbs]) => ({
    ...main,
    ...(subresource === 'scale' && { group: 'autoscaling', version: 'v1', kind: 'Scale' }),
    name: `${name}/${subresource}`,
    singularName: '',
    verbs,
  }));
  return [main, ...subresources];
}
