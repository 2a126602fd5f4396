import { type Observable, defer, filter } from 'rxjs';
import type { Actor, Identity } from '../shared/identity.js';
import type { Grant } from './admission.js';
import { Backlog } from './backlog.js';
import type { Context } from './context.js';
import type { Outlet } from './outlet.js';
import { isUpdate } from './project-events.js';
import { type Feed, sendCoalescing } from './send-coalescing.js';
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
  const feed = (): Feed => {
    if (!shared)
      return { updates$: watchUpstream(context, grant, actor).pipe(filter(isUpdate)), unsent: new Backlog() };
    return shared(JSON.stringify(topic), watchUpstream(context, grant, asHost));
  };
  return defer(() => sendCoalescing(feed(), outlet, maxStallMs, coalesced));
}

function asHost(): Actor {
  return { as: 'host' };
}
