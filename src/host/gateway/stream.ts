import { Observable, type Subscriber, defer, tap } from 'rxjs';
import { toKrmError } from '../../api/error.js';
import type { Exchange } from '../shared/exchange.js';
import type { Identity } from '../shared/identity.js';
import { type Grant, admit, changeOfAccess } from './admission.js';
import type { Context } from './context.js';
import { deliver } from './deliver.js';
import { openOutlet } from './outlet.js';
import { sendUpdates } from './send-updates.js';
import { topicOf } from './upstream-watch.js';
import { type StreamErrorCode, streamErrorOf } from './wire.js';

const codeOf = (error: unknown): StreamErrorCode => streamErrorOf(toKrmError(error)).code;

/**
 * Serves one subscriber until it leaves or is cut off. Its parts are joined by hand, because each operator
 * would keep most of a kilobyte for each open stream, and `mergeMap` would also keep the finished admission.
 */
export function serveStream<I extends Identity>(
  context: Context<I>,
  exchange: Exchange,
  query: URLSearchParams,
): void {
  const { guard, notify, rechecks } = context;
  const outlet = openOutlet(exchange);
  const admit$ = defer(() => admit(context, exchange, query));

  // The place is held until the socket has gone, since a subscriber that was cut off may still not read.
  const holdPlace = ({ identity }: Grant<I>): void =>
    exchange.gone.addEventListener('abort', guard.openStream(identity));
  const follow = (grant: Grant<I>, session: Subscriber<never>): void => {
    const about = { ...topicOf(grant), user: grant.identity.user };
    let ending: { readonly code: StreamErrorCode } | undefined;
    const error = (thrown: unknown): void => {
      ending = { code: codeOf(thrown) };
      session.error(thrown);
    };
    notify({ type: 'stream-opened', ...about });
    session.add(() => notify({ type: 'stream-closed', ...about, ...ending }));
    // A session can outlive many tokens, so the watch is renewed with the latest.
    let { actor } = grant;
    const next = (latest: Grant<I>): void => {
      const change = changeOfAccess(grant, latest);
      if (change) error(change);
      else actor = latest.actor;
    };
    session.add(rechecks.repeat(admit$, { next, error }));
    session.add(sendUpdates(context, grant, () => actor, outlet).subscribe({ error }));
  };
  const session$ = new Observable<never>((session) => {
    const refuse = (thrown: unknown): void => {
      notify({ type: 'stream-refused', code: codeOf(thrown) });
      session.error(thrown);
    };
    session.add(
      admit$.pipe(tap(holdPlace)).subscribe({ next: (grant) => follow(grant, session), error: refuse }),
    );
  });
  deliver(outlet, session$);
}
