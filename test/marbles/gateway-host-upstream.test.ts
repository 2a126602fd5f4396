import { NEVER, Observable, catchError, concat, defer, ignoreElements, map, of, timer } from 'rxjs';
import { describe, test } from 'vitest';
import { reviewAccess } from '../../src/host/gateway/access-review.js';
import { failWhenUpstreamLost } from '../../src/host/gateway/fail-when-upstream-lost.js';
import { scopeBackoff } from '../../src/host/gateway/scope-backoff.js';
import { createTarget } from '../../src/host/gateway/target.js';
import { KrmError, connectNativeWatch } from '../../src/index.js';
import { marbles } from '../gateway/support/marbles.js';

const scope = { version: 'v1', resource: 'pods' };
const HEAD = { status: 200, headers: { 'content-type': 'application/json' } };
const codeAtEnd = catchError((error: unknown) => of((error as KrmError).code));

describe('an upstream that ends every watch', () => {
  const LIST = JSON.stringify({
    kind: 'PodList',
    apiVersion: 'v1',
    metadata: { resourceVersion: '1' },
    items: [],
  });
  const failureWith = (openMs) => {
    const transport = ({ url }): Observable<any> =>
      url.includes('watch=') ? concat(of(HEAD), timer(openMs).pipe(ignoreElements())) : of(HEAD, LIST);
    const events$ = connectNativeWatch('/api/v1/pods', { transport, random: () => 0 });
    return events$.pipe(failWhenUpstreamLost(10_000), ignoreElements(), codeAtEnd);
  };

  test(
    'at once is given up when the grace has passed since the first',
    marbles((m) => {
      m.expect(failureWith(5), '^ 60s !').toBeObservable('10005ms (d|)', { d: 'DISCONNECTED' });
    }),
  );

  test(
    'after 40 s is not',
    marbles((m) => {
      m.expect(failureWith(40_000), '^ 200s !').toBeObservable('');
    }),
  );
});

describe("a scope's backoff", () => {
  const retrying = (retryAfterMs?) => ({
    type: 'connection',
    state: { status: 'retrying', error: new KrmError('RATE_LIMITED', 'busy', { retryAfterMs }) },
  });
  const STATES = {
    r: retrying(),
    w: retrying(30_000),
    y: retrying(1e9),
    l: { type: 'connection', state: { status: 'live' } },
  };

  test.for([
    ['lasts as long as Retry-After', 'w', 10_000, 20_000],
    ['ends with it', 'w', 30_000, 'started'],
    ['lasts five minutes at most', 'y', 1000, 299_000],
    ['is half a second without one', 'r', 100, 400],
    ['doubles up to five seconds', '(rrrrrr)', 100, 4900],
    ['ends with a live watch', '(wl)', 100, 'started'],
  ] as const)('%s', ([, first, laterMs, told]) =>
    marbles((m) => {
      const paused = scopeBackoff()(scope) as any;
      // Its subscriber leaves, so that no watch is left to remember the failure.
      m.expect(m.cold(first, STATES).pipe(paused, ignoreElements()), '^-!').toBeObservable('');
      const later$ = of({ type: 'reset' }).pipe(
        paused,
        map(() => 'started'),
        catchError((error: unknown) => of((error as KrmError).retryAfterMs)),
      );
      m.expect(later$, `${laterMs}ms ^`).toBeObservable(`${laterMs}ms (x|)`, { x: told });
    })(),
  );
});

test(
  'a review that hangs is given up, though others keep joining it',
  marbles((m) => {
    const target = { ...createTarget('', undefined), transport: () => () => NEVER };
    const review$ = defer(() => reviewAccess(target, { user: 'alice' }, scope)).pipe(codeAtEnd);
    const values = { u: 'UPSTREAM_UNAVAILABLE' };
    m.expect(review$).toBeObservable('15s (u|)', values);
    m.expect(review$, '10s ^').toBeObservable('15s (u|)', values);
    m.expect(review$, '16s ^').toBeObservable('31s (u|)', values);
  }),
);
