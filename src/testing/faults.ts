import { KrmError } from '../api/error.js';
import { type KnownKeys, refuseNearMisses } from '../api/near-miss.js';
import { checkNumbers } from '../api/options.js';
import { checkScope } from '../api/kubernetes/scope.js';
import type { FaultEffect } from './fault-types.js';
import { type FakeRequest, type FakeVerb, WRITE_VERBS } from './request.js';

/** Which requests meet a fault. */
export interface FaultTarget {
  /** By default, every verb to which the fault can apply. */
  readonly verb?: FakeVerb | readonly FakeVerb[] | undefined;
  /** The lowercase plural, in any group. */
  readonly resource?: string | undefined;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
  /** How many matching requests pass unharmed first. Default 0. */
  readonly skip?: number | undefined;
  /** How many requests meet it. Default 1. `Infinity` lasts until it is withdrawn. */
  readonly count?: number | undefined;
}

/**
 * Something that goes wrong for requests yet to be sent. A request meets the oldest fault that matches it and no
 * other, except that `held-headers` adds to that one.
 *
 * @example
 * ```ts
 * import { fakeCluster } from 'krm-rx/testing';
 *
 * // The second patch of a ConfigMap lands, but its sender gets a 502.
 * fakeCluster().inject({ type: 'lost-response', status: 502, verb: 'patch', resource: 'configmaps', skip: 1 });
 * ```
 */
export type Fault = FaultEffect & FaultTarget;

const ANY_VERB: readonly FakeVerb[] = ['get', 'list', 'watch', ...WRITE_VERBS, 'other'];

const VERBS: Readonly<Record<Fault['type'], readonly FakeVerb[]>> = {
  status: ANY_VERB,
  'lost-request': ANY_VERB,
  'lost-response': ANY_VERB,
  'slow-response': ANY_VERB,
  'late-write': WRITE_VERBS,
  'held-echo': WRITE_VERBS,
  'dropped-watch': ['watch'],
  'stalled-watch': ['watch'],
  'lagging-watch': ['watch'],
  'held-headers': ['watch'],
  'expired-history': ['watch', 'list'],
};

const NEED_DELAY: readonly string[] = ['slow-response', 'late-write', 'held-echo', 'lagging-watch'];

type KeysOfAny<Union> = Union extends unknown ? keyof Union : never;

const KEYS: KnownKeys<Record<KeysOfAny<Fault>, unknown>> = {
  type: 'string',
  verb: ['string', 'array'],
  resource: 'string',
  namespace: 'string',
  name: 'string',
  skip: 'number',
  count: 'number',
  status: 'number',
  message: 'string',
  retryAfterSeconds: 'number',
  inStream: 'boolean',
  silent: 'boolean',
  delayMs: 'number',
  afterMs: 'number',
  ending: 'string',
};

/** The faults that wait for a request. */
export class Faults {
  readonly #waiting = new Set<{ fault: Fault; verbs: readonly FakeVerb[]; skip: number; count: number }>();

  /** Adds a fault, and returns a function that withdraws it. */
  add(fault: Fault): () => void {
    const entry = {
      fault: { ...fault },
      verbs: checkFault(fault),
      skip: fault.skip ?? 0,
      count: fault.count ?? 1,
    };
    if (entry.count > 0) this.#waiting.add(entry);
    return () => void this.#waiting.delete(entry);
  }

  /**
   * Uses up what a request meets: the oldest fault that matches it. Held headers are taken apart from that,
   * because a lasting `held-headers` would otherwise hide every fault injected after it.
   */
  take(request: FakeRequest): { fault: Fault | undefined; headersHeld: boolean } {
    return {
      fault: this.#takeOldest(request, (type) => type !== 'held-headers'),
      headersHeld: !!this.#takeOldest(request, (type) => type === 'held-headers'),
    };
  }

  clear(): void {
    this.#waiting.clear();
  }

  #takeOldest(request: FakeRequest, isWanted: (type: Fault['type']) => boolean): Fault | undefined {
    for (const entry of this.#waiting) {
      if (!isWanted(entry.fault.type)) continue;
      if (!entry.verbs.includes(request.verb) || !aimsAt(entry.fault, request) || entry.skip-- > 0) continue;
      if (--entry.count <= 0) this.#waiting.delete(entry);
      return entry.fault;
    }
    return undefined;
  }
}

/** Throws for a value that is not a way to end a watch. */
export function checkEnding(ending: string | undefined): void {
  if (![undefined, 'error', 'end', 'cut'].includes(ending))
    refuse('A watch ends by "error", "end" or "cut".');
}

function aimsAt(fault: Fault, request: FakeRequest): boolean {
  if (fault.type === 'expired-history' && request.verb === 'list' && !request.query.continue) return false;
  return (['resource', 'namespace', 'name'] as const).every(
    (key) => !fault[key] || fault[key] === request[key],
  );
}

/** Throws for a fault that could never happen as its author meant. Returns its verbs. */
function checkFault(fault: Fault): readonly FakeVerb[] {
  refuseNearMisses<Partial<Record<KeysOfAny<Fault>, unknown>>>('the fault', fault, KEYS);
  const { type } = fault;
  if (!Object.hasOwn(VERBS, type)) refuse(`A fault's type must be one of ${Object.keys(VERBS).join(', ')}.`);
  const possible: readonly FakeVerb[] = type === 'status' && fault.inStream ? ['watch'] : VERBS[type];
  const verbs = [fault.verb ?? possible].flat();
  if (!verbs.length || verbs.some((verb) => !possible.includes(verb))) {
    refuse(`The verb of this ${type} fault must be one of ${possible.join(', ')}.`);
  }
  if (fault.resource) checkScope({ version: 'v1', resource: fault.resource });
  const { skip, count, delayMs, afterMs, status, retryAfterSeconds } = fault as object as Partial<
    Record<string, number>
  >;
  if (NEED_DELAY.includes(type) && delayMs === undefined) refuse(`A ${type} fault needs delayMs.`);
  checkNumbers({
    skip,
    afterMs,
    retryAfterSeconds,
    count: count === Infinity ? 1 : count,
    delayMs: type === 'held-echo' && delayMs === Infinity ? 1 : delayMs,
  });
  const isRefusal = status !== undefined && Number.isInteger(status) && status >= 400 && status <= 599;
  if ((type === 'status' || status !== undefined) && !isRefusal)
    refuse("A fault's status must be from 400 to 599.");
  if (type === 'dropped-watch') checkEnding(fault.ending);
  return verbs;
}

function refuse(message: string): never {
  throw new KrmError('INVALID_ARGUMENT', message);
}
