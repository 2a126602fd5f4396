import type { IncomingMessage } from 'node:http';
import { invalidOption } from './option-checks.js';

/** A request's address below a handler's path, still encoded. */
export interface Address {
  /** Empty, or starting with a slash. */
  readonly path: string;
  readonly query: URLSearchParams;
}

/**
 * Matches requests against the path at which a handler serves, as the browser writes it. Express strips a
 * mount path from `url` but not from an upgrade's, so the original is used, and both ways of mounting work.
 */
export function mountAt(base: string): (request: IncomingMessage) => Address | undefined {
  if (typeof base !== 'string' || !/^(\/[^?#]*)?$/.test(base)) {
    throw invalidOption('path must start with a slash and have no query, such as "/k8s".');
  }
  const prefix = base.replace(/\/$/, '');
  return (request) => {
    const url = (request as { originalUrl?: string }).originalUrl ?? request.url ?? '';
    const [path = ''] = url.split('?', 1);
    if (path !== prefix && !path.startsWith(`${prefix}/`)) return undefined;
    return { path: path.slice(prefix.length), query: new URLSearchParams(url.slice(path.length)) };
  };
}
