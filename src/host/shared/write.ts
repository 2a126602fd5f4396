import type { IncomingMessage } from 'node:http';
import type { Scope } from '../../api/kubernetes/scope.js';
import { type JsonBody, readJsonBody } from './body.js';
import type { Guard } from './guard.js';
import type { Identity } from './identity.js';
import type { AuditEvent } from './options.js';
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
  request: IncomingMessage,
  { verb, scope, target, upstream, mediaTypes, admit, check }: WritePlan<I>,
): Promise<UpstreamResponse> {
  let known: Omit<AuditEvent, 'outcome' | 'httpStatus'> = {
    user: undefined,
    groups: [],
    verb,
    scope,
    ...(target !== undefined && { target }),
    paths: [],
    dryRun: false,
  };
  let sent = false;
  try {
    guard.checkOrigin(request);
    const { identity, actor } = await guard.identify(request);
    known = { ...known, user: identity.user, groups: identity.groups ?? [] };
    admit?.();
    const write = await check(await readJsonBody(request, mediaTypes), identity);
    const { paths, dryRun = false, name } = write;
    known = { ...known, paths, dryRun, scope: name ? { ...scope, name } : scope };
    await guard.permit({
      identity,
      verb,
      scope: known.scope,
      paths,
      ...(target !== undefined && { target }),
    });
    sent = true;
    const response = await sendUpstream(upstream, write.request, actor);
    guard.audit({ ...known, outcome: outcomeOf(response.status), httpStatus: response.status });
    return response;
  } catch (error) {
    const refused = toRefusal(error);
    guard.audit({ ...known, outcome: sent ? 'unknown' : 'refused', httpStatus: refused.httpStatus ?? 500 });
    throw refused;
  }
}

function outcomeOf(httpStatus: number): AuditEvent['outcome'] {
  return httpStatus < 300 ? 'accepted' : httpStatus < 500 ? 'rejected' : 'unknown';
}
