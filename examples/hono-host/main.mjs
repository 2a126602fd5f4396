import { randomUUID } from 'node:crypto';
import { serve } from '@hono/node-server';
import { kubeconfigUpstream } from 'krm-rx/host';
import { createApp } from './app.mjs';

const [file, user, port = '3000'] = process.argv.slice(2);
if (!file || !user) {
  console.error('Usage: node examples/hono-host/main.mjs KUBECONFIG USER [PORT]');
  process.exit(1);
}

// One account with a password for this run stands in for an identity provider.
const password = randomUUID();
const app = createApp({
  upstream: () => kubeconfigUpstream({ file }),
  secret: randomUUID(),
  signIn: (credentials) => (credentials.password === password ? { user, groups: ['editors'] } : null),
});

serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(port) }, (address) => {
  const url = `http://127.0.0.1:${address.port}`;
  console.log(`Sign in as ${user}, then read ConfigMaps and follow Secrets:
  curl -c cookies.txt -H 'Content-Type: application/json' -d '${JSON.stringify({ password })}' ${url}/session
  curl -b cookies.txt ${url}/k8s/api/v1/namespaces/default/configmaps
  curl -b cookies.txt -N '${url}/resource-stream/v1?version=v1&resource=secrets&namespace=default'`);
});
