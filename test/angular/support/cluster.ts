import { regionPolicy, withKeyedLists } from '../../../src/index.js';

export const configMaps = { version: 'v1', resource: 'configmaps', namespace: 'app' };
export const settings = { ...configMaps, name: 'settings' };
export const web = { group: 'apps', version: 'v1', resource: 'deployments', namespace: 'app', name: 'web' };
export const CONTAINERS = ['spec', 'template', 'spec', 'containers'] as const;

export const configMap = (name, data = {}, namespace = 'app') => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace },
  data,
});

/** A merge patch that gives a Deployment these containers. */
export const withContainers = (...containers) => ({ spec: { template: { spec: { containers } } } });

export const appContainer = {
  name: 'app',
  image: 'app:1',
  env: [
    { name: 'A', value: '1' },
    { name: 'B', value: '2' },
  ],
};

/** What every test's cluster begins with. */
export const objects = () => [
  configMap('settings', { colour: 'blue', size: 'small' }),
  {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', namespace: 'app' },
    spec: { replicas: 2, ...withContainers(appContainer).spec },
  },
];

export const sent = (cluster, verb) => cluster.requests.filter((request) => request.verb === verb);
export const names = (list) => list.map((object) => object.metadata.name);

/** The spec is editable, and containers and their env are keyed by name. */
export const keyedByName = withKeyedLists(regionPolicy([['spec']]), (path) =>
  ['containers', 'env'].includes(path.at(-1) as string) ? ['name'] : undefined,
);
