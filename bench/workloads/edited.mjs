// Collections to type into. They have no events.
import { readFileSync } from 'node:fs';

const pod = JSON.parse(readFileSync(new URL('../data/pod.json', import.meta.url), 'utf8'));

function quietWorkload(count, bodyOf) {
  const object = (_, index) => {
    const name = `app${index}`;
    const metadata = { name, namespace: 'app', uid: `uid-${index}`, resourceVersion: String(index + 1) };
    return JSON.stringify({ ...bodyOf(name), metadata });
  };
  return { list: () => Array.from({ length: count }, object), events: () => [] };
}

/** ConfigMaps of 5,000 keys, whose keys and values come to 1 MiB. */
export function configMapWorkload(count) {
  const entry = (_, n) => [`setting-${String(n).padStart(4, '0')}`, `${n}=`.padEnd(198, 'value ')];
  const data = Object.fromEntries(Array.from({ length: 5000 }, entry));
  return quietWorkload(count, () => ({ kind: 'ConfigMap', apiVersion: 'v1', data }));
}

/** Deployments with the spec of data/pod.json as their template. */
export function deploymentWorkload(count) {
  return quietWorkload(count, (app) => ({
    kind: 'Deployment',
    apiVersion: 'apps/v1',
    spec: {
      replicas: 3,
      selector: { matchLabels: { app } },
      template: { metadata: { labels: { app } }, spec: pod.spec },
    },
    status: { replicas: 3, readyReplicas: 3 },
  }));
}

/** PodTemplates whose one container has 1,000 environment variables, which `consolePolicy` keys by name. */
export function podTemplateWorkload(count) {
  const env = Array.from({ length: 1000 }, (_, n) => ({ name: `SETTING_${n}`, value: `value ${n}` }));
  const spec = { containers: [{ name: 'app', image: 'app:1', env }] };
  return quietWorkload(count, () => ({ kind: 'PodTemplate', apiVersion: 'v1', template: { spec } }));
}
