import { refuseNearMisses } from '../../api/near-miss.js';
import { type Client, importClient } from './kubeconfig/client.js';
import { type Cluster, clusterOf, createAgent } from './kubeconfig/cluster.js';
import { connections } from './kubeconfig/connections.js';
import { type LoadCredentials, credentialsOf } from './kubeconfig/credentials.js';
import { Entry } from './kubeconfig/entry.js';
import { readContext } from './kubeconfig/file.js';
import { impersonationOf } from './kubeconfig/impersonation.js';
import { proxyFor } from './kubeconfig/proxy-url.js';
import { invalidOption } from './option-checks.js';
import { type Connection, nodeUpstream } from './server-upstream.js';
import type { Upstream } from './upstream.js';

/** Which kubeconfig to use. There is no default file, so that no cluster is reached by accident. */
export interface KubeconfigOptions {
  /** The path of one kubeconfig. */
  readonly file: string;
  /** The file's current context by default. */
  readonly context?: string | undefined;
}

/** An upstream, and a way to load its credentials ahead of the first request. */
interface OpenCluster {
  readonly upstream: Upstream;
  readonly signIn: () => Promise<unknown>;
}

/**
 * The cluster and credentials of a kubeconfig, as kubectl reads them. It needs the optional peer
 * `@kubernetes/client-node`. docs/kubeconfig.md has the details.
 *
 * It rejects for a fault in the chosen context. Credentials load at the first request, and rotate without a
 * restart.
 *
 * @example
 * ```ts
 * import { kubeconfigUpstream } from 'krm-rx/host';
 *
 * export const upstream = await kubeconfigUpstream({ file: '/etc/app/kubeconfig', context: 'staging' });
 * ```
 */
export async function kubeconfigUpstream(options: KubeconfigOptions): Promise<Upstream> {
  refuseNearMisses('the options of kubeconfigUpstream', options, { file: 'string', context: 'string' });
  const { file, context } = (options as Partial<KubeconfigOptions> | undefined) ?? {};
  if (typeof file !== 'string' || file === '') {
    throw invalidOption(
      "file is required: the path of a kubeconfig, such as { file: '/etc/app/kubeconfig' }.",
    );
  }
  return (await openKubeconfig(file, context)).upstream;
}

/** Reads one context of a kubeconfig. */
export async function openKubeconfig(file: string, context: string | undefined): Promise<OpenCluster> {
  const entries = await readContext(file, context);
  const cluster = clusterOf(entries.cluster);
  const proxyURL = proxyFor(cluster.server, entries.cluster, process.env);
  return open(await importClient(), { ...cluster, proxyURL }, entries.user);
}

/**
 * The cluster that this Pod runs in, with its service account, whose token rotates without a restart. It needs the
 * optional peer `@kubernetes/client-node`. It connects directly, whatever `HTTPS_PROXY` says.
 *
 * @example
 * ```ts
 * import { inClusterUpstream } from 'krm-rx/host';
 *
 * export const upstream = await inClusterUpstream();
 * ```
 */
export async function inClusterUpstream(): Promise<Upstream> {
  if (!process.env.KUBERNETES_SERVICE_HOST || !process.env.KUBERNETES_SERVICE_PORT) {
    throw invalidOption(
      'Not running in a Pod: KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set.',
    );
  }
  const client = await importClient();
  const config = new client.KubeConfig();
  config.loadFromCluster();
  const { server, caFile } = config.getCurrentCluster() ?? {};
  const { config: account } = config.getCurrentUser()?.authProvider as { config: { tokenFile: string } };
  const cluster = new Entry({ server, 'certificate-authority': caFile }, "In the Pod's cluster", '/');
  return open(client, clusterOf(cluster), new Entry(account, "In the Pod's service account", '/')).upstream;
}

function open(client: Client, cluster: Cluster, user: Entry): OpenCluster {
  const impersonation = impersonationOf(user);
  const connectWith = (load: LoadCredentials): (() => Promise<Connection>) =>
    connections(
      async () => ({ ca: await cluster.readAuthority(), ...(await load()) }),
      (certificates) => createAgent(client, cluster, certificates),
    );
  const asHost = connectWith(credentialsOf(user, cluster, client));
  // Kubernetes prefers a client certificate to a token, so a person's token travels without the host's.
  const bare = connectWith(() => Promise.resolve({}));
  const upstream = nodeUpstream(cluster.server, async (actor) => {
    if (actor.as === 'token') return bare();
    const connection = await asHost();
    // An impersonated person must not inherit the groups of the user whom the file impersonates.
    if (actor.as === 'impersonate') return connection;
    return { ...connection, headers: { ...connection.headers, ...impersonation } };
  });
  return { upstream, signIn: asHost };
}
