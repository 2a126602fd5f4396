import { checkNumbers } from '../../api/options.js';
import { type Guard, createGuard } from '../shared/guard.js';
import type { ActAs, Identity } from '../shared/identity.js';
import { checkTypes } from '../shared/option-checks.js';
import { checkHostOptions } from '../shared/options.js';
import { type Notify, notifier } from './diagnostics.js';
import { type AnyGatewayOptions, checkGatewayKeys } from './options.js';
import { type Select, scopePolicy } from './policy.js';
import { Rechecks } from './rechecks.js';
import { type SharedWatches, sharedWatches } from './shared-watches.js';

/** One gateway's checked options and its running watches. */
export interface Context<I extends Identity> {
  readonly guard: Guard<I>;
  readonly actAs: ActAs;
  readonly select: Select<I>;
  readonly notify: Notify;
  /** Absent when each subscriber has a watch of its own. */
  readonly shared: SharedWatches | undefined;
  /** True when watches run with other rights than their subscribers', whose access must then be reviewed. */
  readonly asService: boolean;
  readonly rechecks: Rechecks;
  readonly upstreamGraceMs: number;
  readonly maxStallMs: number;
}

/** Checks a gateway's options and fills in their defaults. */
export function createContext<I extends Identity>(options: AnyGatewayOptions<I>): Context<I> {
  checkGatewayKeys(options);
  checkHostOptions(options);
  const guard = createGuard(options);
  const { recheckMs = 60_000, upstreamGraceMs = 10_000, maxStallMs = 120_000 } = options;
  checkNumbers({ recheckMs, upstreamGraceMs, maxStallMs }, 1);
  checkTypes({ sharedWatches: options.sharedWatches, editing: options.editing }, 'boolean');
  checkTypes({ onEvent: options.onEvent }, 'function');
  const shared = options.sharedWatches === true ? sharedWatches() : undefined;
  return {
    guard,
    actAs: options.actAs,
    select: scopePolicy(options),
    notify: notifier(options.onEvent, (error) => guard.report(error)),
    shared,
    asService: shared !== undefined && !(options.singleUser === true && options.actAs === 'host'),
    rechecks: new Rechecks(recheckMs),
    upstreamGraceMs,
    maxStallMs,
  };
}
