/** How a watch is dropped: by a network error, by a clean end, or in the middle of a frame. */
export type WatchEnding = 'error' | 'end' | 'cut';

/** What goes wrong. More types may be added. */
export type FaultEffect =
  /** The server answers with this status and does nothing. With `inStream`, a watch gets it as an ERROR event. */
  | {
      readonly type: 'status';
      readonly status: number;
      readonly message?: string | undefined;
      readonly retryAfterSeconds?: number | undefined;
      readonly inStream?: boolean | undefined;
    }
  /** The request never arrives. The client gets a network error, or with `silent`, nothing. */
  | { readonly type: 'lost-request'; readonly silent?: boolean | undefined }
  /** The server acts. The client gets a network error, or `status` as from a proxy, or nothing. */
  | {
      readonly type: 'lost-response';
      readonly silent?: boolean | undefined;
      readonly status?: number | undefined;
    }
  /** The server acts at once, and its answer takes `delayMs` longer, so a watch can overtake it. */
  | { readonly type: 'slow-response'; readonly delayMs: number }
  /** The client gets a network error, or nothing, and the write reaches the server `delayMs` later. */
  | { readonly type: 'late-write'; readonly delayMs: number; readonly silent?: boolean | undefined }
  /** The write is answered, but all watch events from it on wait for `delayMs`, or with `Infinity` for `clearFaults()`. */
  | { readonly type: 'held-echo'; readonly delayMs: number }
  /** The watch ends `afterMs` after it is accepted, by default at once and with a network error. */
  | {
      readonly type: 'dropped-watch';
      readonly afterMs?: number | undefined;
      readonly ending?: WatchEnding | undefined;
    }
  /** The watch falls silent `afterMs` after it is accepted, and never ends. */
  | { readonly type: 'stalled-watch'; readonly afterMs?: number | undefined }
  /** The watch is accepted on time, and each of its events comes `delayMs` late. */
  | { readonly type: 'lagging-watch'; readonly delayMs: number }
  /**
   * A watch's status and headers wait for the first byte of its body, or for its end, as they do in Firefox and
   * behind a dev server's proxy. It adds to any other fault that the watch meets.
   */
  | { readonly type: 'held-headers' }
  /** A watch, or a later page of a list, gets a 410. */
  | { readonly type: 'expired-history' };
