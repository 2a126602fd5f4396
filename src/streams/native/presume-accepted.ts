import { type Observable, concat, connect, ignoreElements, merge, of, takeUntil, timer } from 'rxjs';
import type { ResponseHead, Transport } from '../../api/http/transport.js';

/** Stands in for the head of a watch that has been silent for long enough. The real one may follow. */
export const PRESUMED_HEAD: ResponseHead = { status: 200, headers: {} };

/** A refusal has a body, so nothing holds it back, and the slowest one takes the API server about 3 s. */
export const PRESUME_AFTER_MS = 4000;

/**
 * Firefox and some proxies hold a response's headers until its first byte, which a quiet watch never sends. So
 * silence counts as acceptance, once `check$` has completed: a request that is still queued in the browser, or
 * lost on a dead link, is silent too. It wraps the transport because only there does a refusal show at once.
 */
export function presumeAccepted(transport: Transport, check$: Observable<never>): Transport {
  const presumed$ = concat(timer(PRESUME_AFTER_MS).pipe(ignoreElements()), check$, of(PRESUMED_HEAD));
  return (request) =>
    transport(request).pipe(connect((response$) => merge(presumed$.pipe(takeUntil(response$)), response$)));
}
