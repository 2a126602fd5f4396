import type { Draft } from '../../draft/draft.js';
import type { Path } from '../../json/path.js';

/** One thing that a person does to a draft. It throws for misuse. */
export interface Action {
  readonly apply: (draft: Draft) => Draft;
  /** The path that it gives up, if it is a revert. */
  readonly reverts?: Path;
}

/** Actions that have been tried on a draft, and are not part of the session yet. */
export interface Batch {
  readonly from: Draft;
  readonly actions: readonly Action[];
  readonly draft: Draft;
}

/** A batch without actions. */
export function emptyBatch(draft: Draft): Batch {
  return { from: draft, actions: [], draft };
}

/** The batch with one more action. */
export function withAction(batch: Batch, action: Action): Batch {
  return { ...batch, draft: action.apply(batch.draft), actions: [...batch.actions, action] };
}

/** The batch on top of a session's draft, which has moved on if the batch's own code made the store change. */
export function replayedOn(draft: Draft, batch: Batch): Batch {
  return batch.from === draft ? batch : batch.actions.reduce(withAction, emptyBatch(draft));
}
