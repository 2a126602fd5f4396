/** Where one subscription stands in a collection's history, and how far that can be trusted. */
export interface Checkpoint {
  /** The version of the last list, event or bookmark that was passed on. */
  version: string;
  /** False from a complete list until a watch from it is accepted. */
  synced: boolean;
  /** True once a watch request from here has failed, which means that the server may have been away. */
  doubted: boolean;
  /** How many watches in a row were accepted, only to end at once with nothing. */
  emptyWatches: number;
  /** True when the last watch waited long for its headers, as it does behind a buffering proxy. */
  heldBack?: boolean;
}

/** Holds a subscription's checkpoint. Without one, the next attempt lists. */
export interface Cursor {
  checkpoint?: Checkpoint | undefined;
}
