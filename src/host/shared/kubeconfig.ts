import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { dirname, resolve } from 'node:path';
import type { KubeConfig, User } from '@kubernetes/client-node';
import { KrmError } from '../../api/error.js';
import { oneLine } from '../../api/status.js';
import { readPath } from '../../json/path.js';
import { connections } from './connections.js';
import { nodeUpstream, parseServerURL } from './server-upstream.js';
import type { Upstream } from './upstream.js';

type Client = typeof import('@kubernetes/client-node');

/** Which kubeconfig to use. There is no default file, so that no cluster is reached by accident. */
export interface KubeconfigOptions {
  readonly file: string;
  /** The file's current context by default. */
  readonly context?: string | undefined;
}

const invalid = (message: string, cause?: unknown): KrmError =>
  new KrmError('INVALID_ARGUMENT', message, { cause });

/** The cluster and credentials of a kubeconfig. It needs the optional peer `@kubernetes/client-node`. */
export async function kubeconfigUpstream({ file, context }: KubeconfigOptions): Promise<Upstream> {
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    const { code } = error as NodeJS.ErrnoException;
    throw invalid(
      `Cannot read the kubeconfig ${file}: ${code === 'ENOENT' ? 'no such file' : String(code)}.`,
    );
  });
  const client = await importClient();
  const config = new client.KubeConfig();
  try {
    config.loadFromString(text);
    config.makePathsAbsolute(dirname(file));
  } catch (error) {
    // The parser's message quotes lines of the file, which hold credentials.
    const line = (error as { mark?: { line: number } }).mark?.line;
    throw invalid(`${file} is not a valid kubeconfig${line === undefined ? '' : ` (line ${line + 1})`}.`);
  }
  const name = context ?? config.currentContext;
  const chosen = config.getContextObject(name);
  if (!chosen) {
    const known = config.contexts.map((entry) => entry.name).join(', ') || 'none';
    throw invalid(
      `${file} has no ${name ? `context "${name}"` : 'current context'}. Its contexts: ${known}.`,
    );
  }
  config.setCurrentContext(name);
  if (!config.getCurrentCluster()) throw invalid(`${file} has no cluster "${chosen.cluster}".`);
  if (chosen.user && !config.getCurrentUser()) throw invalid(`${file} has no user "${chosen.user}".`);
  const written = readPath(client.loadYaml(text), ['users', { name: chosen.user }, 'user']);
  return upstreamOf(client, config, completeUser(config.getCurrentUser(), written, dirname(file)));
}

/** The cluster that this Pod runs in, with its service account. It needs `@kubernetes/client-node`. */
export async function inClusterUpstream(): Promise<Upstream> {
  if (!process.env.KUBERNETES_SERVICE_HOST || !process.env.KUBERNETES_SERVICE_PORT) {
    throw invalid('Not running in a Pod: KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set.');
  }
  const client = await importClient();
  const config = new client.KubeConfig();
  config.loadFromCluster();
  return upstreamOf(client, config, config.getCurrentUser() ?? NOBODY);
}

const NOBODY: User = { name: 'nobody' };

/** Adds what kubectl does and the client library does not: `tokenFile`, and commands relative to the file. */
function completeUser(loaded: User | null, written: unknown, folder: string): User {
  const user = loaded ?? NOBODY;
  const [tokenFile, command] = [readPath(written, ['tokenFile']), readPath(written, ['exec', 'command'])];
  if (typeof tokenFile === 'string') {
    return { ...user, authProvider: { config: { tokenFile: resolve(folder, tokenFile) } } };
  }
  if (typeof command !== 'string' || !command.includes('/')) return user;
  return { ...user, exec: { ...(user.exec as object), command: resolve(folder, command) } };
}

function upstreamOf(client: Client, loaded: KubeConfig, user: User): Upstream {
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
  return nodeUpstream(server, (actor) => (actor.as === 'token' ? bare() : asHost()));
}

async function importClient(): Promise<Client> {
  try {
    return await import('@kubernetes/client-node');
  } catch (error) {
    throw invalid(
      'Cluster credentials need an optional package: npm install @kubernetes/client-node@1',
      error,
    );
  }
}
