import type { KrmError } from '../api/error.js';

/** How a `save()` or a `confirm()` ended. */
export type SaveOutcome =
  /** The server accepted the write. Its echo may still be on the way. */
  | { readonly type: 'saved'; readonly warnings: readonly string[] }
  /** There was nothing to write. */
  | { readonly type: 'unchanged' }
  /** A request for this object is in flight. Nothing was sent. */
  | { readonly type: 'busy' }
  /** A read established the server's state. What is still dirty has not been written. `state.lastSave` says more. */
  | { readonly type: 'confirmed' }
  /** Conflicts need a decision first. */
  | { readonly type: 'draft-conflict' }
  /** The object had changed elsewhere. The draft now stands on the new version and can be saved again. */
  | { readonly type: 'version-stale' }
  /** The watch is not live, or it overtook the read. */
  | { readonly type: 'recovering' }
  /** The object was deleted or replaced. */
  | { readonly type: 'unavailable' }
  /**
   * The write was definitely not made. The server answered with a 4xx, a webhook denied it, or the object is too
   * large to store. A write that would round an integer or lose a null is refused without being sent.
   */
  | { readonly type: 'refused'; readonly error: KrmError }
  /**
   * The write may or may not have been made: there was a 5xx, a network failure or no answer in time. Nothing more is
   * written until a read succeeds, and a watch event does not replace that read.
   *
   * Even then the write may be on its way. A field that is typed back to its old value is held against it for two more
   * minutes, and `editors.unsaved` lists the object while one is.
   */
  | { readonly type: 'unknown'; readonly error: KrmError }
  /** The read failed. If it was owed, it still is, and `autoConfirm` tries it again. */
  | { readonly type: 'read-failed'; readonly error: KrmError };

/** Why `save()` would send nothing: the `type` of the outcome that it would give at once. */
export type Blocker = 'busy' | 'unavailable' | 'recovering' | 'draft-conflict' | 'unchanged';

/** What is known of the last save. */
export type LastSave = 'stored' | 'partly-stored' | 'not-stored' | 'unknown';

/** Where saving stands. */
export type Phase = 'idle' | 'writing' | 'awaiting-echo' | 'unconfirmed' | 'reading';
