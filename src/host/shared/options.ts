import type { IncomingMessage, ServerResponse } from 'node:http';
import type { KrmError } from '../../api/error.js';
import type { KnownKeys } from '../../api/near-miss.js';
import { checkNumbers } from '../../api/options.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import type { ActAs, Identity } from './identity.js';
import { checkTypes, invalidOption } from './option-checks.js';
import { checkOriginList } from './origin.js';

/** A request handler for `node:http`, Express and servers like them. It calls `next` for other paths. */
export type HostHandler = (request: IncomingMessage, response: ServerResponse, next?: () => void) => void;

/**
 * Finds the signed-in person, or nobody for a 401. The host believes whatever it returns, so never take a name from
 * a header that a browser can set. If it throws, the request fails with a 500 and the cause goes to `onError`.
 *
 * `R` is the request that it gets: Node's own, also for a WebSocket upgrade, or the `Request` of a Fetch handler.
 */
export type Authenticate<I extends Identity = Identity, R = IncomingMessage> = (
  request: R,
) => I | null | undefined | Promise<I | null | undefined>;

/** What a request does, in the words of Kubernetes RBAC. */
export type Verb = 'get' | 'list' | 'watch' | 'create' | 'patch' | 'delete';

/** A subresource that a proxy can be told to forward. */
export type Subresource = 'log' | 'scale';

/** What a person asks to do. */
export interface Access<I extends Identity = Identity> {
  /** What `authenticate` returned. */
  readonly identity: I;
  readonly verb: Verb;
  /**
   * What is asked for. The upstream URL is built from this same scope, so no spelling of a request can reach
   * anything else. A list or a watch has a `name` when its field selector begins with `metadata.name=`.
   */
  readonly scope: Scope;
  /** Present only for one that the proxy's `subresources` lists. `scope` then names its object. */
  readonly subresource?: Subresource | undefined;
  /**
   * The fields that a write sets or removes. A path covers everything below it.
   *
   * - A read has none.
   * - A patch has each field but its preconditions, such as `[['data', 'colour']]`.
   * - A create has each field but `apiVersion`, `kind`, the name and the namespace.
   * - A delete has `[[]]`, the whole object.
   *
   * A merge patch's paths stop at a list. A JSON Patch can name an index, which its earlier operations may have
   * shifted, so decide on a list as a whole.
   */
  readonly paths: readonly (readonly string[])[];
  /** The gateway's target, which is empty for its `upstream`. The proxy has none. */
  readonly target?: string | undefined;
}

/**
 * The application's policy. Only `true` allows a request, and the cluster's RBAC still applies. If it throws, the
 * request fails with a 500 and the cause goes to `onError`.
 *
 * Allow fields, rather than forbid them. One field can stand for another: a Secret's `stringData.k` writes
 * `data.k`.
 *
 * @example
 * ```ts
 * import type { Authorize } from 'krm-rx/host';
 *
 * // People may read the namespace shop, and write only below data. A delete, whose path is empty, is refused.
 * export const authorize: Authorize = ({ scope, paths }) =>
 *   scope.namespace === 'shop' && paths.every(([field]) => field === 'data');
 * ```
 */
export type Authorize<I extends Identity = Identity> = (access: Access<I>) => boolean | Promise<boolean>;

/** One attempt to write. It holds paths, and never a value or a token. */
export interface AuditEvent {
  /** `undefined` when the request was refused before anybody was identified. */
  readonly user: string | undefined;
  readonly groups: readonly string[];
  readonly verb: 'create' | 'patch' | 'delete';
  readonly scope: Scope;
  /** As in `Access`. */
  readonly subresource?: Subresource | undefined;
  /** As in `Access`. */
  readonly target?: string | undefined;
  /** As in `Access`. Empty when the request was refused before its body had passed. */
  readonly paths: readonly (readonly string[])[];
  readonly dryRun: boolean;
  /**
   * What became of it.
   *
   * - `accepted`: the cluster answered 2xx.
   * - `rejected`: the cluster answered 4xx.
   * - `refused`: the host did not send it.
   * - `unknown`: there was a 5xx or no answer, so it may have landed.
   */
  readonly outcome: 'refused' | 'rejected' | 'accepted' | 'unknown';
  /** The cluster's status, or the host's own when the cluster gave none. */
  readonly httpStatus: number;
}

/** What the proxy and the gateway both take. */
export interface HostOptions<I extends Identity = Identity, R = IncomingMessage> {
  /** Says who is signed in. */
  readonly authenticate: Authenticate<I, R>;
  /** Says what they may do. */
  readonly authorize: Authorize<I>;
  /** Whose rights requests have in the cluster. It has no default. */
  readonly actAs: ActAs;
  /** Accepts `system:` users and the group `system:masters` from `authenticate`, which are otherwise a 403. */
  readonly allowSystemIdentities?: boolean | undefined;
  /**
   * The only origins whose pages may write or open a WebSocket, such as `https://app.example`. Set it behind a
   * reverse proxy that rewrites `Host`, since forwarded headers are not trusted.
   *
   * By default the origin must match `Host`. A page on localhost passes too when its browser marks the request
   * `Sec-Fetch-Site: same-origin`, as behind Vite's proxy. Chromium does not mark a WebSocket.
   *
   * A request without an `Origin` passes only when it has no cookie.
   */
  readonly origins?: readonly string[] | undefined;
  /** How many watches, logs or gateway streams one user may hold open on this handler. 100 by default. */
  readonly maxStreamsPerIdentity?: number | undefined;
  /**
   * Called once for every attempt to write. A write goes on when its browser leaves, so its result is still
   * recorded. A request whose method or URL is refused has no scope, and is not audited.
   */
  readonly audit?: ((event: AuditEvent) => unknown) | undefined;
  /**
   * Gets the causes of the host's own 5xx answers, which the browser is not told. By default they go to
   * `console.error`.
   */
  readonly onError?: ((error: KrmError) => unknown) | undefined;
}

/** The keys of `HostOptions`, for the check of misspelt ones. */
export const HOST_KEYS: KnownKeys<HostOptions> = {
  authenticate: 'function',
  authorize: 'function',
  actAs: 'string',
  allowSystemIdentities: 'boolean',
  origins: 'array',
  maxStreamsPerIdentity: 'number',
  audit: 'function',
  onError: 'function',
};

/** Throws for options with which a handler must not start. */
export function checkHostOptions<I extends Identity>(options: HostOptions<I, never>): void {
  const given = options as Partial<typeof options> | undefined;
  const demand = (holds: boolean, message: string): void => {
    if (!holds) throw invalidOption(message);
  };
  demand(typeof given?.authenticate === 'function', 'authenticate is required: it says who is signed in.');
  demand(typeof given?.authorize === 'function', 'authorize is required: it says what they may do.');
  demand(
    ['token', 'impersonate', 'host'].includes(options.actAs),
    "actAs must be 'token', 'impersonate' or 'host'.",
  );
  checkOriginList(options.origins);
  checkTypes({ allowSystemIdentities: options.allowSystemIdentities }, 'boolean');
  checkTypes({ audit: options.audit, onError: options.onError }, 'function');
  checkNumbers({ maxStreamsPerIdentity: options.maxStreamsPerIdentity }, 1);
}
