import { LAST_APPLIED } from '../../api/kubernetes/machinery.js';
import type { Manifest } from '../../testing/other-writer.js';
import { podStatus } from './workloads.js';

const NAMESPACES = ['default', 'payments', 'search', 'analytics', 'media', 'billing', 'staging', 'tools'];
const JOBS = ['indexer', 'mailer', 'importer', 'reporter', 'resizer'];

const base64 = (text: string): string => Buffer.from(text).toString('base64');

/** The objects that the demo begins with, apart from Pods. */
export function demoObjects(): Manifest[] {
  const settings = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'settings', namespace: 'default' },
    data: {
      colour: 'blue',
      greeting: 'Hello from the demo cluster',
      'server.conf': 'listen 8080\nworkers 4\nlog_level info\n',
    },
  };
  const annotations = { 'example.com/owner': 'platform-team', [LAST_APPLIED]: JSON.stringify(settings) };
  return [
    { ...settings, metadata: { ...settings.metadata, labels: { app: 'web' }, annotations } },
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'credentials', namespace: 'default', labels: { app: 'api' } },
      type: 'Opaque',
      data: { username: base64('demo'), password: base64('not-a-real-password') },
    },
    {
      apiVersion: 'example.com/v1',
      kind: 'Cache',
      metadata: { name: 'sessions', namespace: 'default' },
      spec: { size: 4, persistent: true },
    },
    deployment('web', 3, [
      container('web', 'nginx:1.27', { LOG_LEVEL: 'info', API_URL: 'http://api:8080' }, 80),
      container(
        'metrics',
        'nginx/nginx-prometheus-exporter:1.4',
        { SCRAPE_URI: 'http://localhost/status' },
        9113,
      ),
    ]),
    deployment('api', 2, [
      container('api', 'example.com/shop/api:2.4.1', { LOG_LEVEL: 'info', POOL_SIZE: '10' }, 8080),
    ]),
    deployment('worker', 1, [
      container('worker', 'example.com/shop/worker:2.4.1', { QUEUE: 'orders' }, 9090),
    ]),
  ];
}

/** One of the Pods that no Deployment owns. They take the namespaces in turn. */
export function loosePod(index: number): Manifest {
  const app = JOBS[index % JOBS.length] ?? '';
  const spec = {
    nodeName: `node-${(index % 7) + 1}`,
    containers: [{ name: app, image: `example.com/jobs/${app}:1.0` }],
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: `${app}-${index}`, namespace: NAMESPACES[index % NAMESPACES.length], labels: { app } },
    spec,
    status: podStatus({ spec }, 'running'),
  };
}

function deployment(name: string, replicas: number, containers: object[]): Manifest {
  const labels = { app: name };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace: 'default', labels },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers } },
    },
  };
}

function container(name: string, image: string, env: Record<string, string>, containerPort: number): object {
  return {
    name,
    image,
    env: Object.entries(env).map(([key, value]) => ({ name: key, value })),
    ports: [{ containerPort, protocol: 'TCP' }],
    resources: { requests: { cpu: '100m', memory: '128Mi' } },
  };
}
