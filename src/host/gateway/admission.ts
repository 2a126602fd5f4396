import { type Observable, catchError, defer, map, mergeMap, of, throwError, timeout } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { Exchange } from '../shared/exchange.js';
import type { Caller } from '../shared/guard.js';
import type { Actor, Identity } from '../shared/identity.js';
import { refusal } from '../shared/refusal.js';
import { reviewAccess } from './access-review.js';
import type { Context } from './context.js';
import type { Viewed } from './upstream-watch.js';

/** A person's permission to see one view of a scope. */
export interface Grant<I extends Identity> extends Caller<I>, Viewed {}

// A check that hangs must not keep a stream open.
const CHECK_MS = 15_000;

/** Decides whether a request may stream: the sign-in, the allowlists, the host's policy, then the cluster's. */
export function admit<I extends Identity>(
  { guard, select, asService }: Context<I>,
  exchange: Exchange,
  query: URLSearchParams,
): Observable<Grant<I>> {
  const askHost = async (): Promise<Grant<I>> => {
    const { identity, actor } = await guard.identify(exchange);
    const { target, scope, viewFor } = select(query);
    for (const verb of ['list', 'watch'] as const) {
      await guard.permit({ identity, verb, scope, paths: [], target: target.name });
    }
    return { identity, actor, target, scope, view: await viewFor(identity) };
  };
  const askCluster = (grant: Grant<I>): Observable<Grant<I>> =>
    asService ? reviewAccess(grant.target, grant.identity, grant.scope).pipe(map(() => grant)) : of(grant);

  return defer(askHost).pipe(
    mergeMap(askCluster),
    timeout({
      first: CHECK_MS,
      with: () => throwError(() => refusal(504, 'The access check took too long.')),
    }),
    catchError((error: unknown) => {
      throw guard.report(error);
    }),
  );
}

/** Why a stream cannot go on under a later grant, unless that gives the same person the same view. */
export function changeOfAccess<I extends Identity>(
  first: Grant<I>,
  { identity, actor, view }: Grant<I>,
): KrmError | undefined {
  if (identity.user !== first.identity.user) return refusal(401, 'Somebody else has signed in.');
  // A watch of one's own runs with the groups that it started with, which the person may have lost.
  if (view.projection === first.view.projection && groupsOf(actor) === groupsOf(first.actor))
    return undefined;
  return new KrmError('INTERNAL', 'Your access has changed. The stream starts again.');
}

function groupsOf(actor: Actor): string {
  return JSON.stringify(actor.as === 'impersonate' ? actor.groups.toSorted() : []);
}
