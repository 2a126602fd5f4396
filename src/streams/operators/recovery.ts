import type { KrmError } from '../../api/error.js';
import { losesHistory } from './failures.js';

/** What a watch does next. */
export type Recovery =
  | { readonly phase: 'listing' }
  | {
      /** `probing` checks that the server still has the history up to the checkpoint. */
      readonly phase: 'probing' | 'watching';
      readonly checkpoint: string;
      /** How many watches in a row were accepted, only to end at once with nothing. */
      readonly emptyWatches: number;
    };

/** How an attempt failed. */
export interface Failure {
  readonly error: KrmError;
  /** False when the server never took the watch, which means that it may have been away. */
  readonly accepted: boolean;
  /** True when it ended at once, with nothing. */
  readonly empty: boolean;
}

/** Where a watch begins, and where it returns when its checkpoint is of no more use. */
export const LISTING: Recovery = { phase: 'listing' };

// Some servers accept a watch that they cannot serve, and close it without a word.
const MAX_EMPTY_WATCHES = 3;

/** The state of a watch that is making progress. */
export function watchingFrom(checkpoint: string): Recovery {
  return { phase: 'watching', checkpoint, emptyWatches: 0 };
}

/** What follows a failure. */
export function afterFailure(state: Recovery, { error, accepted, empty }: Failure): Recovery {
  if (state.phase === 'listing' || losesHistory(error)) return LISTING;
  if (!accepted) return { ...state, phase: 'probing', emptyWatches: 0 };
  const emptyWatches = empty ? state.emptyWatches + 1 : 0;
  return emptyWatches < MAX_EMPTY_WATCHES ? { ...state, phase: 'watching', emptyWatches } : LISTING;
}
