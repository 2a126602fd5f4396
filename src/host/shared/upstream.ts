import { Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import type { Fetch } from '../../api/http/fetch-transport.js';
import { type Actor, actorHeaders } from './identity.js';
import { refusal } from './refusal.js';
import { takeTurn } from './upstream-turns.js';

/** One request to the API server. */
export interface UpstreamRequest {
  readonly method: 'GET' | 'PATCH' | 'POST' | 'DELETE';
  /** The path from the API server's root, with its query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | undefined;
}

/** The API server's answer. Header names are lowercase, and repeated headers are joined with commas. */
export interface UpstreamResponse {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | undefined>>;
  /** Read it to its end, or destroy it. */
  readonly body: Readable;
}

/** A cluster and the host's credentials for it. Get one from `kubeconfigUpstream` or its siblings. */
export interface Upstream {
  /** Only marks the type. The rest is private. */
  readonly kind: 'Upstream';
  /** @internal */
  readonly send: (request: UpstreamRequest, actor: Actor, signal: AbortSignal) => Promise<UpstreamResponse>;
}

/** True for what `kubeconfigUpstream` and its siblings give, and not for a promise of it. */
export function isUpstream(value: unknown): value is Upstream {
  return typeof (value as Partial<Upstream> | undefined)?.send === 'function';
}

// The API server gives up on a request after 60 s, and its own answer says more than ours.
const HEAD_TIMEOUT_MS = 65_000;

// Long enough to read most answers, whose socket then serves the next request. A slow reader keeps nobody waiting.
const TURN_AFTER_HEAD_MS = 1000;

/** Sends a request in its turn, and waits for its head. Every failure is a refusal that names no address. */
export async function sendUpstream(
  upstream: Upstream,
  request: UpstreamRequest,
  actor: Actor,
  signal?: AbortSignal,
): Promise<UpstreamResponse> {
  const endTurn = await takeTurn(upstream, request.path, actor, signal);
  try {
    const response = await sendNow(upstream, request, actor, signal);
    const timer = setTimeout(endTurn, TURN_AFTER_HEAD_MS).unref();
    response.body.once('close', () => {
      clearTimeout(timer);
      endTurn();
    });
    return response;
  } catch (error) {
    endTurn();
    throw error;
  }
}

async function sendNow(
  upstream: Upstream,
  request: UpstreamRequest,
  actor: Actor,
  signal?: AbortSignal,
): Promise<UpstreamResponse> {
  const abort = new AbortController();
  const stop = (): void => abort.abort();
  const release = (): void => signal?.removeEventListener('abort', stop);
  if (signal?.aborted) stop();
  signal?.addEventListener('abort', stop);
  const timer = setTimeout(stop, HEAD_TIMEOUT_MS);
  let response: UpstreamResponse;
  try {
    response = await untilAborted(upstream.send(request, actor, abort.signal), abort.signal);
  } catch (error) {
    release();
    const late = abort.signal.aborted && !signal?.aborted;
    throw late
      ? refusal(504, 'The cluster did not answer in time.')
      : refusal(502, 'The cluster cannot be reached.', error);
  } finally {
    clearTimeout(timer);
  }
  const { status, body } = response;
  body.once('close', release);
  if (status >= 200 && (status < 300 || status === 304 || status >= 400)) return response;
  body.destroy();
  throw refusal(502, 'The cluster answered with a redirect, which the host does not follow.');
}

/** A credential plugin, or a wrapped `fetch`, may take no notice of the signal. */
function untilAborted(answer: Promise<UpstreamResponse>, signal: AbortSignal): Promise<UpstreamResponse> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason as Error));
    answer.then((response) => {
      // A reader learns of a failure from the stream's state. Without a listener it would end the process.
      response.body.on('error', () => undefined);
      if (signal.aborted) response.body.destroy();
      else signal.addEventListener('abort', () => response.body.destroy());
      resolve(response);
    }, reject);
  });
}

/**
 * An upstream on a `fetch` that holds its own credentials. Each path is appended to `url`.
 *
 * `fetch` joins repeated headers, so it cannot impersonate more than one group on a real cluster.
 *
 * @example
 * ```ts
 * import { fetchUpstream } from 'krm-rx/host';
 * import { fakeCluster } from 'krm-rx/testing';
 *
 * export const upstream = fetchUpstream(fakeCluster().fetch);
 * ```
 */
export function fetchUpstream(fetch: Fetch, url = ''): Upstream {
  return {
    kind: 'Upstream',
    async send({ method, path, headers, body }, actor, signal) {
      const pairs = Object.entries({ ...headers, ...actorHeaders(actor) }).flatMap(([name, values]) =>
        [values].flat().map((value): [string, string] => [name, value]),
      );
      const init = { method, headers: pairs, body, signal, redirect: 'manual' } as const;
      const response = await fetch(url.replace(/\/$/, '') + path, init);
      // fetch has already undone any compression.
      const { 'content-encoding': encoding, ...rest } = Object.fromEntries(response.headers);
      const stream = response.body ? Readable.fromWeb(response.body as ReadableStream) : Readable.from([]);
      return { status: response.status, headers: rest, body: stream };
    },
  };
}
