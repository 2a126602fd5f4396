import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { dirname, resolve } from 'node:path';
import type { KubeConfig, User } from '@kubernetes/client-node';
import { oneLine } from '../../api/kubernetes/status.js';
import { readPath } from '../../json/path.js';
import { connections } from './connections.js';
import type { HeaderLines } from './identity.js';
import { impersonationOf } from './kubeconfig-impersonation.js';
import { invalidOption } from './option-checks.js';
import { nodeUpstream, parseServerURL } from './server-upstream.js';
import type { Upstream } from './upstream.js';

type Client = typeof import('@kubernetes/client-node');

/** Which kubeconfig to use. There is no default file, so that no cluster is reached by accident. */
export interface KubeconfigOptions {
  /** The path of one kubeconfig. */
  readonly file: string;
  /** The file's current context by default. */
  readonly context?: string | undefined;
}

/** The cluster and credentials of a kubeconfig. It needs the optional peer `@kubernetes/client-node`. */
export async function kubeconfigUpstream(options: KubeconfigOptions): Promise<Upstream> {
  const { file, context } = (options as Partial<KubeconfigOptions> | undefined) ?? {};
  if (typeof file !== 'string' || file === '') {
    throw invalidOption(
      "file is required: the path of a kubeconfig, such as { file: '/etc/app/kubeconfig' }.",
    );
  }
  const folder = dirname(resolve(file));
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    const { code } = error as NodeJS.ErrnoException;
    throw invalidOption(
      `Cannot read the kubeconfig ${file}: ${code === 'ENOENT' ? 'no such file' : String(code)}.`,
    );
  });
  const client = await importClient();
  const config = new client.KubeConfig();
  try {
    config.loadFromString(text);
    config.makePathsAbsolute(folder);
  } catch (error) {
    // The parser's message quotes lines of the file, which hold credentials.
    const line = (error as { mark?: { line: number } }).mark?.line;
    throw invalidOption(
      `${file} is not a valid kubeconfig${line === undefined ? '' : ` (line ${line + 1})`}.`,
    );
  }
  const name = context ?? config.currentContext;
  const chosen = config.getContextObject(name);
  if (!chosen) {
    const known = config.contexts.map((entry) => entry.name).join(', ') || 'none';
    throw invalidOption(
      `${file} has no ${name ? `context "${name}"` : 'current context'}. Its contexts: ${known}.`,
    );
  }
  config.setCurrentContext(name);
  if (!config.getCurrentCluster()) throw invalidOption(`${file} has no cluster "${chosen.cluster}".`);
  if (chosen.user && !config.getCurrentUser()) throw invalidOption(`${file} has no user "${chosen.user}".`);
  const written = readPath(client.loadYaml(text), ['users', { name: chosen.user }, 'user']);
  const user = completeUser(config.getCurrentUser(), written, folder);
  return upstreamOf(client, config, user, impersonationOf(written, file));
}

/** The cluster that this Pod runs in, with its service account. It needs `@kubernetes/client-node`. */
export async function inClusterUpstream(): Promise<Upstream> {
  if (!process.env.KUBERNETES_SERVICE_HOST || !process.env.KUBERNETES_SERVICE_PORT) {
    throw invalidOption(
      'Not running in a Pod: KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set.',
    );
  }
  const client = await importClient();
  const config = new client.KubeConfig();
  config.loadFromCluster();
  return upstreamOf(client, config, config.getCurrentUser() ?? NOBODY, {});
}

const NOBODY: User = { name: 'nobody' };

/** Adds what kubectl does and the client library does not: `tokenFile`, and commands relative to the file. */
function completeUser(loaded: User | null, written: unknown, folder: string): User {
  // The library would send `as` by itself, and not in UTF-8.
  const user = { ...(loaded ?? NOBODY), impersonateUser: undefined };
  const [tokenFile, command] = [readPath(written, ['tokenFile']), readPath(written, ['exec', 'command'])];
  if (typeof tokenFile === 'string') {
    return { ...user, authProvider: { config: { tokenFile: resolve(folder, tokenFile) } } };
  }
  if (typeof command !== 'string' || !command.includes('/')) return user;
  return { ...user, exec: { ...(user.exec as object), command: resolve(folder, command) } };
}

function upstreamOf(client: Client, loaded: KubeConfig, user: User, impersonation: HeaderLines): Upstream {
  const cluster = loaded.getCurrentCluster();
  const server = parseServerURL(cluster?.server ?? '');
  const credentialsOf = (who: User): (() => Promise<RequestOptions>) => {
    const config = new client.KubeConfig();
    // The library takes plain HTTP only with this flag. kubectl takes it as it is.
    const skipTLSVerify = server.protocol === 'http:' || cluster?.skipTLSVerify === true;
    config.loadFromClusterAndUser({ name: 'cluster', ...cluster, server: server.href, skipTLSVerify }, who);
    return async () => {
      const options: RequestOptions = {};
      await config.applyToHTTPSOptions(options).catch((error: unknown) => {
        // The parser's message quotes what the plugin printed, which may be a token.
        const problem =
          error instanceof SyntaxError ? 'it printed no JSON' : oneLine((error as Error).message);
        throw new Error(
          `${who.exec ? 'the credential plugin failed' : 'the credentials did not load'}: ${problem}`,
        );
      });
      return options;
    };
  };
  // Kubernetes prefers a client certificate to a token, so a person's token travels without the host's.
  const [asHost, bare] = [connections(credentialsOf(user)), connections(credentialsOf(NOBODY))];
  return nodeUpstream(server, async (actor) => {
    if (actor.as === 'token') return bare();
    const { agent, headers } = await asHost();
    // An impersonated person must not inherit the groups of the user whom the file impersonates.
    return { agent, headers: actor.as === 'host' ? { ...headers, ...impersonation } : headers };
  });
}

async function importClient(): Promise<Client> {
  try {
    return await import('@kubernetes/client-node');
  } catch (error) {
    throw invalidOption(
      'Cluster credentials need an optional package: npm install @kubernetes/client-node@1',
      error,
    );
  }
}
