import http from 'node:http';
import https from 'node:https';
import { refuseNearMisses } from '../../api/near-miss.js';
import { type Actor, type HeaderLines, actorHeaders } from './identity.js';
import { invalidOption } from './option-checks.js';
import type { Upstream, UpstreamResponse } from './upstream.js';

/** How to connect for one request. */
export interface Connection {
  readonly agent: http.Agent;
  /** The headers that say who the host is. */
  readonly headers: HeaderLines;
  /** Called when the server answers these credentials with a 401. */
  readonly onUnauthorized?: () => void;
}

/** An API server by its address. */
export interface ServerUpstreamOptions {
  /** Such as `https://kubernetes.default.svc`. It may have a path. */
  readonly url: string;
  /** The certificate authority in PEM, when the system does not trust the server. */
  readonly ca?: string | undefined;
  /** The host's own bearer token, or a function that gives the current one. Token forwarding needs none. */
  readonly token?: string | (() => string | Promise<string>) | undefined;
}

/**
 * An upstream at a known address. It needs no further package, and connects directly, whatever `HTTPS_PROXY` says.
 *
 * @example
 * ```ts
 * import { readFile } from 'node:fs/promises';
 * import { serverUpstream } from 'krm-rx/host';
 *
 * export const upstream = serverUpstream({
 *   url: 'https://cluster.example:6443',
 *   ca: await readFile('/etc/app/ca.crt', 'utf8'),
 *   token: () => readFile('/etc/app/token', 'utf8'),
 * });
 * ```
 */
export function serverUpstream(options: ServerUpstreamOptions): Upstream {
  refuseNearMisses('the options of serverUpstream', options, {
    url: 'string',
    ca: 'string',
    token: ['string', 'function'],
  });
  const { url, ca, token } = options;
  if (!isServerURL(url)) throw invalidOption("The cluster's address must be an https:// or http:// URL.");
  const server = new URL(url);
  const secure = server.protocol === 'https:';
  const agent = secure ? new https.Agent({ keepAlive: true, ca }) : new http.Agent({ keepAlive: true });
  return nodeUpstream(server, async (actor) => {
    const current = actor.as === 'token' ? undefined : typeof token === 'function' ? await token() : token;
    return { agent, headers: { ...(current && { authorization: `Bearer ${current.trim()}` }) } };
  });
}

/** True for the address of an API server, which may have a path. */
export function isServerURL(url: string): boolean {
  return URL.canParse(url) && /^https?:/i.test(url);
}

/** An upstream on Node's own client, which unlike `fetch` can repeat a header and present a certificate. */
export function nodeUpstream(server: URL, connect: (actor: Actor) => Promise<Connection>): Upstream {
  const client = server.protocol === 'https:' ? https : http;
  const prefix = server.pathname.replace(/\/$/, '');
  const send: Upstream['send'] = async (request, actor, signal) => {
    const { agent, headers: own, onUnauthorized } = await connect(actor);
    const { method, path, body } = request;
    const bytes = body === undefined ? undefined : Buffer.from(body);
    const headers = {
      'user-agent': 'krm-rx',
      ...request.headers,
      ...own,
      ...actorHeaders(actor),
      // Node frames no body of a DELETE by itself.
      ...(bytes && { 'content-length': bytes.length }),
    };
    return new Promise<UpstreamResponse>((resolve, reject) => {
      let answered = false;
      const outgoing = client.request(server, { method, path: prefix + path, headers, agent, signal });
      outgoing.on('response', (incoming) => {
        answered = true;
        if (incoming.statusCode === 401) onUnauthorized?.();
        const { 'set-cookie': cookies, ...rest } = incoming.headers;
        resolve({
          status: incoming.statusCode ?? 0,
          headers: rest as Record<string, string>,
          body: incoming,
        });
      });
      outgoing.on('error', (error: NodeJS.ErrnoException) => {
        // The server may close an idle connection just as it is reused. Only a read is safe to repeat.
        const stale = !answered && outgoing.reusedSocket && error.code === 'ECONNRESET';
        if (stale && method === 'GET') resolve(send(request, actor, signal));
        else reject(error);
      });
      outgoing.end(bytes);
    });
  };
  return { kind: 'Upstream', send };
}
