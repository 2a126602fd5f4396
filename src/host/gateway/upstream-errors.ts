import { KrmError } from '../../api/error.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { refusal } from '../shared/refusal.js';
import type { Target } from './target.js';

/** What subscribers are told of a watch that failed. The cluster's own words can quote an object, so none pass. */
export function rewordWatchError(
  error: KrmError,
  target: Target,
  scope: Scope,
  asService: boolean,
): KrmError {
  const refused = error.code === 'FORBIDDEN' || error.code === 'UNAUTHENTICATED';
  if (refused && asService) {
    if (target.mayBeStarting()) return starting();
    return refusal(500, `The gateway's service identity may not list and watch ${describe(scope)}.`);
  }
  switch (error.code) {
    case 'FORBIDDEN':
      return denied(target, scope);
    case 'UNAUTHENTICATED':
      return refusal(401, 'The cluster did not accept the sign-in. It may have expired.');
    case 'NOT_FOUND':
      return refusal(400, `The cluster has no ${describe(scope)}. Check the group, version and plural.`);
    case 'BAD_REQUEST':
    case 'INVALID':
      return refusal(400, `The cluster cannot watch ${describe(scope)} as asked. Check the label selector.`);
    case 'TOO_LARGE':
    case 'UNEXPECTED_RESPONSE':
      return new KrmError(
        'UNEXPECTED_RESPONSE',
        `The cluster's answer is too large, or is not a list to watch.`,
      );
    default:
      return new KrmError('UPSTREAM_UNAVAILABLE', 'The cluster is unavailable.', {
        retryAfterMs: error.retryAfterMs,
      });
  }
}

/** The cluster's RBAC said no. */
export function denied(target: Target, scope: Scope): KrmError {
  if (target.mayBeStarting()) return starting();
  return refusal(403, `The cluster does not allow you to list and watch ${describe(scope)}.`);
}

function starting(): KrmError {
  return refusal(502, 'The cluster denied access, but it may still be starting.');
}

function describe({ group, resource, namespace }: Scope): string {
  return `${resource}${group ? `.${group}` : ''}${namespace ? ` in the namespace ${namespace}` : ''}`;
}
