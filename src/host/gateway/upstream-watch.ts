import { type Observable, type TapObserver, catchError, defer, identity, tap } from 'rxjs';
import { toKrmError } from '../../api/error.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import type { Transport } from '../../api/http/transport.js';
import { nativeCollectionURL } from '../../api/kubernetes/urls.js';
import { member } from '../../json/value.js';
import type { StreamEvent } from '../../streams/events.js';
import { connectNativeWatch } from '../../streams/native/native-watch.js';
import type { Actor, Identity } from '../shared/identity.js';
import { toRefusal } from '../shared/refusal.js';
import type { Context } from './context.js';
import type { GatewayTopic, Notify } from './diagnostics.js';
import { parseExact } from './exact-json.js';
import { failWhenUpstreamLost } from './fail-when-upstream-lost.js';
import { type Change, projectEvents } from './project-events.js';
import type { Target } from './target.js';
import { rewordWatchError } from './upstream-errors.js';
import type { View } from './view.js';
import { bodyOf } from './wire.js';

/** One view of one scope in one cluster. */
export interface Viewed {
  readonly target: Target;
  readonly scope: Scope;
  readonly view: View;
}

/** What is viewed, as events and the application name it. */
export function topicOf({ target, scope, view }: Viewed): GatewayTopic {
  return { target: target.name, scope, projection: view.projection };
}

/** Watches the cluster as the current `actor` and projects what happens. Its errors are fit for subscribers to read. */
export function watchUpstream<I extends Identity>(
  { guard, notify, shared, asService, upstreamGraceMs }: Context<I>,
  viewed: Viewed,
  actor: () => Actor,
): Observable<Change> {
  const { target, scope, view } = viewed;
  const topic = topicOf(viewed);
  const transport: Transport = (request) => target.transport(actor())(request);
  // Pages take the gateway's word for being live, so it waits for the cluster to accept the watch.
  const options = { transport, parse: parseWholeObjects, presumeLive: false };

  return defer(() =>
    connectNativeWatch(nativeCollectionURL('', scope), options).pipe(
      tap(diagnose(topic, notify)),
      // A watch of one's own can fail for reasons of one's own, which must hold up nobody else.
      shared ? target.backoff(scope) : identity,
      failWhenUpstreamLost(upstreamGraceMs),
      projectEvents(view, {
        type: 'reset',
        body: bodyOf({ ...topic, scope: { target: target.name, ...scope } }),
      }),
      tap(({ type }) => {
        if (type === 'suppressed') notify({ type, ...topic });
      }),
      catchError((thrown: unknown) => {
        const error = toKrmError(thrown);
        const told = rewordWatchError(error, target, scope, asService);
        // The log gets the host's own failures with their causes, and never the cluster's words.
        if (toRefusal(error) === error) guard.report(error);
        else if (told.code === 'INTERNAL') guard.report(told);
        throw told;
      }),
    ),
  );
}

/** Parses an upstream answer. One with a metadata-only object counts as undecodable, and so starts a new list. */
export function parseWholeObjects(text: string): unknown {
  const value = parseExact(text);
  const items = member(value, 'items');
  const objects: unknown[] = [value, member(value, 'object'), Array.isArray(items) ? items[0] : undefined];
  return objects.some(isMetadataOnly) ? undefined : value;
}

function isMetadataOnly(object: unknown): boolean {
  const kind = member(object, 'kind');
  return kind === 'PartialObjectMetadata' || kind === 'PartialObjectMetadataList';
}

function diagnose(topic: GatewayTopic, notify: Notify): Partial<TapObserver<StreamEvent>> {
  let snapshots = 0;
  return {
    subscribe: () => notify({ type: 'upstream-opened', ...topic }),
    next(event) {
      if (event.type === 'reset' && snapshots++ > 0) notify({ type: 'resync', ...topic });
      if (event.type === 'connection' && event.state.status === 'retrying') {
        notify({ type: 'upstream-retrying', ...topic, code: event.state.error.code });
      }
    },
    finalize: () => notify({ type: 'upstream-closed', ...topic }),
  };
}
