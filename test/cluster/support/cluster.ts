import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { inject, onTestFinished, vi } from 'vitest';
import { httpsFetch } from '../../../scripts/cluster/https-fetch.mjs';
import { startProgram } from '../../../scripts/cluster/processes.mjs';
import { startCluster } from '../../../scripts/cluster/start-cluster.mjs';

/** Waits on a condition, for as long as a busy machine may need. */
export const eventually = <T>(check: () => T | Promise<T>) =>
  vi.waitFor(check, { timeout: 90_000, interval: 20 });

/** Ways to reach a running API server. The users are admin, alice, bob and service. */
export function clusterAt(info) {
  const fetchAs = (user = 'admin') => httpsFetch({ url: info.url, ca: info.ca, token: info.tokens[user] });

  /** Sends JSON as the admin and returns the answer. Throws unless it is a success. */
  async function send(method, path, body?) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const response = await fetchAs()(path, {
      method,
      headers: { 'content-type': type },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return JSON.parse(text);
  }

  const kubectlFlags = [
    `--kubeconfig=${info.kubeconfigs.admin}`,
    `--cache-dir=${join(dirname(info.kubeconfigs.admin), 'kubectl-cache')}`,
  ];

  return {
    ...info,
    fetchAs,
    get: (path) => send('GET', path),
    post: (path, body) => send('POST', path, body),
    patch: (path, body) => send('PATCH', path, body),
    delete: (path) => send('DELETE', path),

    /** Creates a namespace of its own for a test. */
    async namespace(): Promise<string> {
      const name = `test-${randomUUID().slice(0, 8)}`;
      await send('POST', '/api/v1/namespaces', { metadata: { name } });
      return name;
    },

    /** Gives a user verbs on one resource in a namespace, and waits until that holds. Returns the binding's path. */
    async grant(user, namespace, { group = '', resource, verbs }): Promise<string> {
      const name = `${user}-${randomUUID().slice(0, 8)}`;
      const rbac = `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}`;
      const rules = [{ apiGroups: [group], resources: [resource], verbs }];
      await send('POST', `${rbac}/roles`, { metadata: { name }, rules });
      await send('POST', `${rbac}/rolebindings`, {
        metadata: { name },
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
        subjects: [{ kind: 'User', name: user }],
      });
      await eventually(async () => {
        const [plural, subresource] = resource.split('/');
        const spec = {
          user,
          resourceAttributes: { namespace, group, resource: plural, subresource, verb: verbs.at(-1) },
        };
        const review = await send('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
        if (!review.status.allowed) throw new Error('The binding is not in force yet.');
      });
      return `${rbac}/rolebindings/${name}`;
    },

    /** Runs kubectl as the admin and returns what it printed. */
    kubectl(args: string[], input = ''): Promise<string> {
      return new Promise((resolve, reject) => {
        const child = execFile(info.kubectl, [...kubectlFlags, ...args], (error, stdout) =>
          error ? reject(error) : resolve(stdout),
        );
        child.stdin.end(input);
      });
    },

    /** Runs `kubectl proxy` as the admin until the test ends, and returns its URL. */
    async kubectlProxy(): Promise<string> {
      const address = (output) => /127\.0\.0\.1:\d+/.exec(output)?.[0];
      const proxy = await startProgram(info.kubectl, [...kubectlFlags, 'proxy', '--port=0'], address);
      onTestFinished(() => proxy.stop());
      return `http://${address(proxy.output())}`;
    },
  };
}

/** The API server that all test files share. */
export const sharedCluster = () => clusterAt(inject('cluster' as never));

/** An API server for the current test alone, which it may restart. */
export async function ownCluster(options?) {
  const { info, restart, stop } = await startCluster(options);
  onTestFinished(stop);
  return { ...clusterAt(info), restart };
}
