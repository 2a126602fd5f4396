import { randomUUID } from 'node:crypto';
import { kubeconfigUpstream } from 'krm-rx/host';
import { createHost } from './app.mjs';

const [file, user, port = '3000'] = process.argv.slice(2);
if (!file || !user) {
  console.error('Usage: node examples/express-host/main.mjs KUBECONFIG USER [PORT]');
  process.exit(1);
}

// One account with a password for this run stands in for an identity provider.
const password = randomUUID();
const server = createHost({
  upstream: await kubeconfigUpstream({ file }),
  secret: randomUUID(),
  signIn: (credentials) => (credentials.password === password ? { user, groups: ['editors'] } : null),
});

server.listen(Number(port), '127.0.0.1', () => {
  const url = `http://127.0.0.1:${server.address().port}`;
  console.log(`Sign in as ${user}, then read ConfigMaps:
  curl -c cookies.txt -H 'Content-Type: application/json' -d '${JSON.stringify({ password })}' ${url}/session
  curl -b cookies.txt ${url}/k8s/api/v1/namespaces/default/configmaps`);
});
