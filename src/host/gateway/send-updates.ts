import { type Observable, filter } from 'rxjs';
import type { Actor, Identity } from '../shared/identity.js';
import type { Grant } from './admission.js';
import type { Context } from './context.js';
import type { Outlet } from './outlet.js';
import { isUpdate } from './project-events.js';
import { sendCoalescing } from './send-coalescing.js';
import { topicOf, watchUpstream } from './upstream-watch.js';

/** Sends what a grant lets one subscriber see, at that subscriber's pace. It ends only with an error. */
export function sendUpdates<I extends Identity>(
  context: Context<I>,
  grant: Grant<I>,
  actor: () => Actor,
  outlet: Pick<Outlet, 'full' | 'drained$' | 'send'>,
): Observable<never> {
  const { shared, notify, maxStallMs } = context;
  const topic = topicOf(grant);
  const coalesced = (count: number): void =>
    notify({ type: 'coalesced', ...topic, user: grant.identity.user, count });
  const updates$ = shared
    ? shared(
        JSON.stringify(topic),
        watchUpstream(context, grant, () => ({ as: 'host' })),
      )
    : watchUpstream(context, grant, actor).pipe(filter(isUpdate));
  return updates$.pipe(sendCoalescing(outlet, maxStallMs, coalesced));
}
