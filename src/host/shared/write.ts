import type { Scope } from '../../api/kubernetes/scope.js';
import { type JsonBody, readJsonBody } from './body.js';
import type { Exchange } from './exchange.js';
import type { Guard } from './guard.js';
import type { Identity } from './identity.js';
import type { AuditEvent } from './options.js';
import type { Release } from './places.js';
import { toRefusal } from './refusal.js';
import { type Upstream, type UpstreamRequest, type UpstreamResponse, sendUpstream } from './upstream.js';

/** A write that has passed its validator. */
export interface CheckedWrite {
  readonly paths: readonly (readonly string[])[];
  readonly request: UpstreamRequest;
  readonly dryRun?: boolean;
  /** The object's name, when only the body holds it. */
  readonly name?: string | undefined;
}

/** What differs between one kind of write and another. */
export interface WritePlan<I extends Identity> {
  readonly verb: AuditEvent['verb'];
  readonly scope: Scope;
  readonly subresource?: AuditEvent['subresource'];
  readonly target?: string | undefined;
  readonly upstream: Upstream;
  readonly mediaTypes: readonly string[];
  /** Throws a refusal for a write that is not offered at all, before its body is read. */
  readonly admit?: () => void;
  /** Validates the body and builds the upstream request, or throws a refusal. */
  readonly check: (body: JsonBody, identity: I) => CheckedWrite | Promise<CheckedWrite>;
}

/**
 * The one way by which a write reaches the cluster: origin, identity, body, validator, policy, send, audit.
 * It gives the cluster's answer, whatever its status, or throws a refusal. A browser that leaves does not
 * cancel the write, so the audit trail has its result.
 */
export async function performWrite<I extends Identity>(
  guard: Guard<I>,
  exchange: Exchange,
  { verb, scope, subresource, target, upstream, mediaTypes, admit, check }: WritePlan<I>,
): Promise<UpstreamResponse> {
  let known: Omit<AuditEvent, 'outcome' | 'httpStatus'> = {
    user: undefined,
    groups: [],
    verb,
    scope,
    ...(subresource && { subresource }),
    ...(target !== undefined && { target }),
    paths: [],
    dryRun: false,
  };
  let sent = false;
  let upload: Promise<Release> | undefined;
  try {
    guard.checkOrigin(exchange);
    const { identity, actor } = await guard.identify(exchange);
    known = { ...known, user: identity.user, groups: identity.groups ?? [] };
    admit?.();
    const body = await readJsonBody(exchange, mediaTypes, () => (upload = guard.takeUpload(identity.user)));
    // A body that came in one piece has ended without waiting.
    await upload;
    const write = await check(body, identity);
    const { paths, dryRun = false, name } = write;
    known = { ...known, paths, dryRun, scope: name ? { ...scope, name } : scope };
    await guard.permit({
      identity,
      verb,
      scope: known.scope,
      ...(subresource && { subresource }),
      paths,
      ...(target !== undefined && { target }),
    });
    sent = true;
    const response = await sendUpstream(upstream, write.request, actor);
    guard.audit({ ...known, outcome: outcomeOf(response.status), httpStatus: response.status });
    return response;
  } catch (error) {
    const refused = toRefusal(error);
    const { httpStatus = 500 } = refused;
    // The host's own 429 says that the write never had its turn.
    guard.audit({ ...known, outcome: sent && httpStatus !== 429 ? 'unknown' : 'refused', httpStatus });
    throw refused;
  } finally {
    // A large body is in memory until the cluster has answered, so its place is held as long.
    upload?.then((release) => release()).catch(() => undefined);
  }
}

function outcomeOf(httpStatus: number): AuditEvent['outcome'] {
  return httpStatus < 300 ? 'accepted' : httpStatus < 500 ? 'rejected' : 'unknown';
}
