import type { Agent } from 'node:http';
import type { AgentOptions, RequestOptions } from 'node:https';
import { isIP, isIPv6 } from 'node:net';
import { checkServerIdentity, createSecureContext } from 'node:tls';
import { invalidOption } from '../option-checks.js';
import { isServerURL } from '../server-upstream.js';
import type { Client } from './client.js';
import type { Entry } from './entry.js';
import { hostOf } from './proxy-url.js';

/** Where an API server is, and how it is recognised. */
export interface Cluster {
  readonly entry: Entry;
  readonly server: URL;
  readonly proxyURL?: string | undefined;
  /** The name that the server's certificate must have. */
  readonly serverName: string;
  readonly insecure: boolean;
  readonly readAuthority: () => Promise<string | undefined>;
}

/** The authority that is trusted, and the client's own certificate, in PEM. */
export interface Certificates {
  readonly ca?: string | undefined;
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
}

/** Reads a kubeconfig's cluster. */
export function clusterOf(entry: Entry): Cluster {
  const address = entry.text('server') ?? '';
  if (!isServerURL(address)) throw entry.fault('server must be an https:// or http:// URL');
  const server = new URL(address);
  return {
    entry,
    server,
    serverName: entry.text('tls-server-name') ?? hostOf(server),
    insecure: entry.flag('insecure-skip-tls-verify'),
    readAuthority: entry.reader('certificate-authority') ?? (() => Promise.resolve(undefined)),
  };
}

/** A pool of sockets to the cluster. The client library knows how to pass each kind of proxy. */
export async function createAgent(
  client: Client,
  cluster: Cluster,
  certificates: Certificates,
): Promise<Agent> {
  const { server, serverName, insecure, proxyURL } = cluster;
  checkCertificates(certificates);
  // Version 2 keeps a KubeConfig's first agent for good, so each agent comes from a new one.
  const config = new client.KubeConfig();
  // The library takes plain HTTP only with this flag. kubectl takes it as it is.
  const skipTLSVerify = insecure || server.protocol === 'http:';
  config.loadFromClusterAndUser(
    { name: 'cluster', server: server.href, skipTLSVerify, proxyUrl: proxyURL },
    { name: 'nobody' },
  );
  // TLS does not allow an address as the name that a client asks for.
  const options: RequestOptions = { ...certificates, servername: isIP(serverName) ? '' : serverName };
  await config.applyToHTTPSOptions(options);
  const agent = options.agent as Agent & { options: AgentOptions };
  // Through a SOCKS proxy, a server that has only an address would be checked against "localhost".
  agent.options.checkServerIdentity = (_, certificate) => checkServerIdentity(serverName, certificate);
  if (proxyURL?.startsWith('http') && isIPv6(hostOf(server))) bracketTunnelTarget(agent, server);
  return Object.assign(agent, { keepAlive: true });
}

/** Behind an HTTP proxy, TLS starts in an event listener, where a key that does not fit would end the process. */
function checkCertificates(certificates: Certificates): void {
  try {
    createSecureContext(certificates);
  } catch (error) {
    const { reason = 'they are not PEM' } = error as { reason?: string };
    throw invalidOption(`The client certificate and its key cannot be used: ${reason}.`);
  }
}

/** The client library would ask an HTTP proxy for `fd00::1:6443`, where the proxy needs `[fd00::1]:6443`. */
function bracketTunnelTarget(agent: Agent, server: URL): void {
  const connect = agent.createConnection.bind(agent);
  agent.createConnection = (options, done) => connect({ ...options, host: server.hostname }, done);
}
