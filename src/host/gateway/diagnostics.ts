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

/** Something that the gateway did. It never holds an object's content. More types may be added. */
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
