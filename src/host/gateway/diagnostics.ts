import type { KrmErrorCode } from '../../api/error.js';
import type { Projection } from '../../api/gateway-protocol.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import type { StreamErrorCode } from './wire.js';

/** The stream or upstream watch that an event concerns. The default target's name is empty. */
export interface GatewayTopic {
  readonly target: string;
  readonly scope: Scope;
  readonly projection: Projection;
}

/**
 * Something that the gateway did. It never holds an object's content. More types may be added.
 *
 * - `stream-refused`, `stream-opened`: a request was not admitted, or was.
 * - `stream-closed`: its stream ended.
 * - `upstream-opened`, `upstream-closed`: a watch on the cluster began or ended.
 * - `upstream-retrying`: that watch failed.
 * - `resync`: it lost its place, and is listing again.
 * - `suppressed`: an event showed nothing new, and was not sent.
 * - `coalesced`: later events made `count` earlier ones needless for a slow subscriber.
 *
 * @example
 * ```ts
 * import type { GatewayEvent } from 'krm-rx/host';
 *
 * export const totals = new Map<string, number>();
 *
 * export function onEvent(event: GatewayEvent): void {
 *   totals.set(event.type, (totals.get(event.type) ?? 0) + (event.type === 'coalesced' ? event.count : 1));
 * }
 * ```
 */
export type GatewayEvent =
  | { readonly type: 'stream-refused'; readonly code: StreamErrorCode }
  | (GatewayTopic & { readonly type: 'stream-opened'; readonly user: string })
  | (GatewayTopic & {
      readonly type: 'stream-closed';
      readonly user: string;
      /** Absent when the client left. */
      readonly code?: StreamErrorCode;
    })
  | (GatewayTopic & { readonly type: 'coalesced'; readonly user: string; readonly count: number })
  | (GatewayTopic & { readonly type: 'upstream-opened' })
  | (GatewayTopic & { readonly type: 'upstream-retrying'; readonly code: KrmErrorCode })
  | (GatewayTopic & { readonly type: 'upstream-closed' })
  | (GatewayTopic & { readonly type: 'resync' })
  | (GatewayTopic & { readonly type: 'suppressed' });

/** Tells the application of an event. */
export type Notify = (event: GatewayEvent) => void;

/** Wraps the application's hook, so that its failure is reported and harms no stream. */
export function notifier(
  onEvent: ((event: GatewayEvent) => unknown) | undefined,
  report: (error: unknown) => unknown,
): Notify {
  if (!onEvent) return () => undefined;
  return (event) => void new Promise((resolve) => resolve(onEvent(event))).catch(report);
}
