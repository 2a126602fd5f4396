import { defaultPolicy, withOpenAPIKeyedLists } from '../../src/index.js';

/** The ConfigMap `app/settings` at a version. */
export function configMap(version, data?, metadata = {}): any {
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: {
      name: 'settings',
      namespace: 'app',
      uid: 'u1',
      resourceVersion: String(version),
      ...metadata,
    },
    ...(data && { data }),
  };
}

/** The Secret `app/settings` at a version, with these texts as its values. */
export function secret(version, texts): any {
  const data = Object.entries(texts).map(([key, text]) => [
    key,
    Buffer.from(text as string).toString('base64'),
  ]);
  return { ...configMap(version, Object.fromEntries(data)), kind: 'Secret' };
}

/** A custom resource at a version. */
export function widget(version, spec, rest = {}): any {
  return { ...configMap(version), apiVersion: 'example.com/v1', kind: 'Widget', spec, ...rest };
}

/** A Kubernetes Status. */
export function status(code, message = '', causes?) {
  return { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, message, details: { causes } };
}

const keyedBy = (keys, properties = {}) => ({
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
  items: { allOf: [{ type: 'object', properties }] },
});

/** Keys a Widget's containers and their env by name, and their ports by number and protocol. */
export const keyedPolicy = withOpenAPIKeyedLists(defaultPolicy, {
  properties: {
    spec: {
      properties: {
        containers: keyedBy(['name'], { env: keyedBy(['name']), ports: keyedBy(['port', 'protocol']) }),
      },
    },
  },
});
