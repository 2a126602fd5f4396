import { utf8Bytes } from '../../api/bytes.js';
import { refusal } from './refusal.js';

/**
 * A signed-in person. An application may add fields of its own, which `authorize` then sees. A user or group whose
 * name has a control character or an outer space is refused.
 */
export interface Identity {
  /** The name by which Kubernetes, the audit trail and the stream cap know the person. */
  readonly user: string;
  /** The person's groups, for impersonation and for the gateway's access reviews. */
  readonly groups?: readonly string[] | undefined;
  /** The person's own bearer token for the cluster. `actAs: 'token'` needs it. */
  readonly token?: string | undefined;
}

/**
 * Whose rights a request has in the cluster.
 *
 * - `token`: the person's `token`, and none of the host's credentials. Without a token the answer is 401.
 * - `impersonate`: the host's credentials, with `Impersonate-User` and one `Impersonate-Group` for each group.
 * - `host`: the host's credentials alone, for everybody.
 */
export type ActAs = 'token' | 'impersonate' | 'host';

/** Who one upstream request is made as. `user` is the person who waits for it, unless it is the host's own. */
export type Actor =
  | { readonly as: 'token'; readonly user?: string; readonly token: string }
  | { readonly as: 'impersonate'; readonly user: string; readonly groups: readonly string[] }
  | { readonly as: 'host'; readonly user?: string };

/** Headers by lowercase name. A list is sent as one line for each value. */
export type HeaderLines = Readonly<Record<string, string | string[]>>;

// HTTP trims a header's value, so " system:admin" would arrive as another name than the one checked here.
const NAME = /^(?!\s)[^\p{Cc}\p{Cs}]+(?<!\s)$/u;

const TOKEN = /^[!-~]+$/;

/** True for text that a header carries unchanged. */
export function isName(value: unknown): value is string {
  return typeof value === 'string' && NAME.test(value);
}

/** Throws a refusal unless `authenticate` gave a person whom the host may act for. */
export function checkIdentity<I extends Identity>(
  identity: I | null | undefined,
  allowSystem: boolean,
): asserts identity is I {
  if (!identity?.user) throw refusal(401, 'Sign in first.');
  const groups: unknown = identity.groups ?? [];
  if (!isName(identity.user) || !Array.isArray(groups) || !groups.every(isName)) {
    throw refusal(403, 'A user or group name must be text without control characters or outer spaces.');
  }
  if (!allowSystem && (identity.user.startsWith('system:') || groups.includes('system:masters'))) {
    throw refusal(403, 'The host does not act for "system:" users or for the group "system:masters".');
  }
}

/** The actor for a person. A missing token is a refusal, and never falls back to the host's rights. */
export function actorFor({ user, groups = [], token }: Identity, actAs: ActAs): Actor {
  if (actAs === 'host') return { as: 'host', user };
  if (actAs === 'impersonate') return { as: 'impersonate', user, groups };
  if (typeof token === 'string' && TOKEN.test(token)) return { as: 'token', user, token };
  throw refusal(401, 'The session holds no usable token for the cluster. Sign in again.');
}

/** The headers that name an actor. Each group has its own, because Kubernetes reads "a, b" as one group. */
export function actorHeaders(actor: Actor): HeaderLines {
  if (actor.as === 'host') return {};
  if (actor.as === 'token') return { authorization: `Bearer ${actor.token}` };
  return {
    // Node writes one byte for each character of a header, and Kubernetes reads those bytes as UTF-8.
    'impersonate-user': utf8Bytes(actor.user),
    ...(actor.groups.length > 0 && { 'impersonate-group': actor.groups.map(utf8Bytes) }),
  };
}
