import type { RequestOptions } from 'node:https';
import type { Client } from './client.js';
import type { Cluster } from './cluster.js';
import type { Entry } from './entry.js';
import { type Issued, execPlugin } from './exec-plugin.js';

/** What the host shows the API server. */
export interface Credentials {
  readonly authorization?: string | undefined;
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
  /** Drops these from their cache after a 401. False when they had been dropped or replaced already. */
  readonly forget?: () => boolean;
}

/** Gives the credentials of the moment. */
export type LoadCredentials = () => Promise<Credentials>;

type LoadHeader = () => Promise<string | undefined>;

/** A kubeconfig user's credentials. As with kubectl, a plugin runs only for a user who has no others. */
export function credentialsOf(user: Entry, cluster: Cluster, client: Client): LoadCredentials {
  const authorization = basicAuth(user) ?? bearerToken(user) ?? authProvider(user, client);
  const [cert, key] = [user.reader('client-certificate'), user.reader('client-key')];
  if (cert && !key) throw user.fault('client-certificate needs client-key');
  const exec = authorization || cert ? undefined : user.map('exec');
  if (exec) return untilExpired(execPlugin(exec, cluster));
  return async () => ({ authorization: await authorization?.(), cert: await cert?.(), key: await key?.() });
}

function basicAuth(user: Entry): LoadHeader | undefined {
  const name = user.text('username');
  if (name === undefined) return undefined;
  const pair = Buffer.from(`${name}:${user.text('password') ?? ''}`);
  return () => Promise.resolve(`Basic ${pair.toString('base64')}`);
}

/** The file's token. While the file is missing or empty, the one before it serves, or else `token`. */
function bearerToken(user: Entry): LoadHeader | undefined {
  let token = user.text('token')?.trim();
  // `token-file` is the client library's spelling.
  const read = user.reader('tokenFile') ?? (token ? undefined : user.reader('token-file'));
  if (!token && !read) return undefined;
  return async () => {
    const text = await read?.().catch((error: unknown) => {
      if (!token) throw error;
    });
    if (text?.trim()) token = text.trim();
    if (!token) throw user.fault('the file that tokenFile names is empty');
    return `Bearer ${token}`;
  };
}

/** The client library knows the providers, and refreshes an `oidc` token. */
function authProvider(user: Entry, client: Client): LoadHeader | undefined {
  const provider = user.value('auth-provider');
  if (provider === undefined || user.value('exec') !== undefined) return undefined;
  const config = new client.KubeConfig();
  config.loadFromOptions({
    clusters: [],
    users: [{ name: 'user', authProvider: provider }],
    contexts: [{ name: 'context', user: 'user' }],
    currentContext: 'context',
  });
  const noToken = (): Error =>
    user.fault('auth-provider gave no token. Signing in again with kubectl may renew it');
  return async () => {
    const options: RequestOptions = {};
    // The library's message can quote a token, or a command with its secret.
    await config.applyToHTTPSOptions(options).catch(() => Promise.reject(noToken()));
    const header = (options.headers as Record<string, string> | undefined)?.Authorization;
    // The library passes over a provider that it does not know, and the request would be anonymous.
    if (!header && !user.reader('client-certificate')) throw noToken();
    return header;
  };
}

/** Keeps what a plugin issued until it expires or meets a 401. Callers share a run that is under way. */
function untilExpired(run: () => Promise<Issued>): LoadCredentials {
  let kept: Issued | undefined;
  let running: Promise<Issued> | undefined;
  return async () => {
    if (!kept || kept.expiresAt <= Date.now()) {
      kept = await (running ??= run().finally(() => (running = undefined)));
    }
    const issued = kept;
    const forget = (): boolean => {
      if (kept !== issued) return false;
      kept = undefined;
      return true;
    };
    return { ...issued, forget };
  };
}
