import { KrmError } from './error.js';
import { type Scope, checkScope } from './kubernetes/scope.js';
import { withQuery } from './kubernetes/urls.js';
import { refuseNearMisses } from './near-miss.js';

/** The version of the KRM resource stream protocol that this library speaks. */
export const PROTOCOL_VERSION = '1';

/** The response header that names the protocol's version. */
export const PROTOCOL_HEADER = 'x-krm-stream-protocol';

/** A gateway sends a comment this often, so that silence means a dead connection. */
export const HEARTBEAT_MS = 20_000;

/** A view of a resource. Each removes more than the one before it. */
export type Projection = 'krm-raw/v1' | 'krm-full/v1' | 'krm-spec/v1';

/** What a gateway is asked for. The protocol has no field selectors. */
export interface GatewayScope extends Omit<Scope, 'fieldSelector'> {
  /** The cluster, by the name that the gateway knows it under. Leave it out for the default one. */
  readonly target?: string | undefined;
  /** The view that the page expects. The host picks the view, and refuses a request for another. */
  readonly projection?: Projection | (string & {}) | undefined;
}

/**
 * The URL that streams a scope. `base` is where the gateway is served, such as `/resource-stream/v1`.
 *
 * @example
 * ```ts
 * import { resourceStreamURL } from 'krm-rx';
 *
 * resourceStreamURL('/resource-stream/v1', { version: 'v1', resource: 'secrets', namespace: 'app' });
 * // /resource-stream/v1?version=v1&resource=secrets&namespace=app
 * ```
 */
export function resourceStreamURL(base: string, scope: GatewayScope): string {
  return gatewayURL(base, '', scope);
}

/** The URL that reads and saves the one object that a scope names. */
export function projectedObjectURL(base: string, scope: GatewayScope): string {
  return gatewayURL(base, '/object', scope);
}

function gatewayURL(base: string, endpoint: string, scope: GatewayScope): string {
  if (typeof base !== 'string' || /[?#]/.test(base)) {
    const message = `The gateway's URL must be a URL or path without a query, such as "/resource-stream/v1".`;
    throw new KrmError('INVALID_ARGUMENT', message);
  }
  checkScope(scope);
  refuseNearMisses<Pick<GatewayScope, 'target' | 'projection'>>('the scope', scope, {
    target: 'string',
    projection: 'string',
  });
  if ((scope as Scope).fieldSelector) {
    const message = 'A gateway takes no fieldSelector. Use name or labelSelector, or a native source.';
    throw new KrmError('SCOPE_INVALID', message);
  }
  const { target, group, version, resource, namespace, name, labelSelector, projection } = scope;
  const query = { target, group, version, resource, namespace, name, labelSelector, projection };
  return withQuery(base.replace(/\/$/, '') + endpoint, query);
}
