import { type MonoTypeOperatorFunction, type Observable, ignoreElements, merge, mergeMap, tap } from 'rxjs';
import { toKrmError } from '../../api/error.js';
import type { Exchange } from '../shared/exchange.js';
import type { Identity } from '../shared/identity.js';
import { type Grant, admit, recheck } from './admission.js';
import type { Context } from './context.js';
import { deliver } from './deliver.js';
import type { GatewayTopic } from './diagnostics.js';
import { openOutlet } from './outlet.js';
import { sendUpdates } from './send-updates.js';
import { topicOf } from './upstream-watch.js';
import { type StreamErrorCode, streamErrorOf } from './wire.js';

const codeOf = (error: unknown): StreamErrorCode => streamErrorOf(toKrmError(error)).code;

/** Serves one subscriber until it leaves or is cut off. */
export function serveStream<I extends Identity>(
  context: Context<I>,
  exchange: Exchange,
  query: URLSearchParams,
): void {
  const { guard, notify, recheckMs } = context;
  const outlet = openOutlet(exchange);
  const admit$ = admit(context, exchange, query);

  // The place is held until the socket has gone, since a subscriber that was cut off may still not read.
  const holdPlace = ({ identity }: Grant<I>): unknown => outlet.closed$.subscribe(guard.openStream(identity));
  const follow = (grant: Grant<I>): Observable<never> => {
    const about = { ...topicOf(grant), user: grant.identity.user };
    // A session can outlive many tokens, so the watch is renewed with the latest.
    let { actor } = grant;
    const rechecks$ = recheck(admit$, grant, recheckMs).pipe(
      tap((latest) => (actor = latest.actor)),
      ignoreElements(),
    );
    const sending$ = sendUpdates(context, grant, () => actor, outlet);
    return merge(rechecks$, sending$).pipe(announce(context, about));
  };
  deliver(
    outlet,
    admit$.pipe(
      tap(holdPlace),
      tap({ error: (error: unknown) => notify({ type: 'stream-refused', code: codeOf(error) }) }),
      mergeMap(follow),
    ),
  );
}

function announce<I extends Identity>(
  { notify }: Context<I>,
  about: GatewayTopic & { readonly user: string },
): MonoTypeOperatorFunction<never> {
  return tap({
    subscribe: () => notify({ type: 'stream-opened', ...about }),
    error: (error: unknown) => notify({ type: 'stream-closed', ...about, code: codeOf(error) }),
    unsubscribe: () => notify({ type: 'stream-closed', ...about }),
  });
}
