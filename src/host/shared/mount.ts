import type { Exchange } from './exchange.js';
import { invalidOption } from './option-checks.js';
import { refusalResponse } from './refusal.js';

/** A request's address below a handler's path, still encoded. */
export interface Address {
  /** Empty, or starting with a slash. */
  readonly path: string;
  readonly query: URLSearchParams;
}

/** Given a path and query, the function that answers there, if any. That function never rejects. */
export type Service = (url: string) => ((exchange: Exchange) => Promise<void>) | undefined;

/**
 * Serves at and below `base`, which is the path as the browser writes it.
 *
 * @param explain Turns whatever `handle` throws into the refusal that the client gets.
 */
export function mountAt(
  base: string,
  handle: (exchange: Exchange, address: Address) => Promise<void>,
  explain: (error: unknown) => unknown,
): Service {
  if (typeof base !== 'string' || !/^(\/[^?#]*)?$/.test(base)) {
    throw invalidOption('path must start with a slash and have no query, such as "/k8s".');
  }
  const prefix = base.replace(/\/$/, '');
  return (url) => {
    const [path = ''] = url.split('?', 1);
    if (path !== prefix && !path.startsWith(`${prefix}/`)) return undefined;
    const address = { path: path.slice(prefix.length), query: new URLSearchParams(url.slice(path.length)) };
    return (exchange) =>
      handle(exchange, address).catch((error: unknown) => exchange.send(refusalResponse(explain(error))));
  };
}
