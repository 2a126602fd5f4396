import type { KrmError } from '../../api/error.js';
import type { Draft } from '../../draft/draft.js';
import type { NextVersion } from '../../draft/replacements.js';
import type { Acceptance, Submission } from '../../draft/unsettled-write.js';
import type { Path } from '../../json/path.js';
import type { ReadResult } from '../../store/guarded-read.js';
import type { Blocker } from '../outcome.js';
import type { SessionState } from './session-state.js';

/** All that can happen to a session. */
export type SessionEvent =
  // The person
  /** One action or one batch. It ran at the call, where misuse can throw, and gave `draft`. */
  | { readonly type: 'edited'; readonly draft: Draft; readonly reverted: readonly Path[] }
  /** A saved draft has been merged in, with its unsettled writes. */
  | ({ readonly type: 'restored' } & Pick<SessionState, 'draft' | 'owesRead' | 'lastWrite' | 'lastSave'>)
  /** `save()` or `confirm()` had nothing to send. */
  | { readonly type: 'call-blocked'; readonly by: Blocker }
  | { readonly type: 'commit-started' | 'commit-ended'; readonly ticket: symbol }
  /** An undo has taken back part of what a waiting commit was asked to save. */
  | { readonly type: 'commit-narrowed'; readonly ticket: symbol; readonly asked: Draft }
  | { readonly type: 'autosave-started' | 'autosave-ended' }
  | { readonly type: 'closed' }
  // The store
  | ({ readonly type: 'object-changed' } & NextVersion)
  | { readonly type: 'object-removed'; readonly replacedBy: string | undefined }
  | { readonly type: 'connection-changed'; readonly live: boolean }
  // Requests
  | { readonly type: 'write-started'; readonly write: Submission; readonly by: 'save' | 'commit' }
  | ({ readonly type: 'write-accepted'; readonly warnings: readonly string[] } & Acceptance)
  | { readonly type: 'write-refused'; readonly error: KrmError }
  /** It failed its precondition, and the read that explains why is starting. */
  | { readonly type: 'write-rejected'; readonly error: KrmError }
  | { readonly type: 'write-unanswered'; readonly error: KrmError }
  | { readonly type: 'read-started' }
  /** The store has applied the answer already. */
  | { readonly type: 'read-ended'; readonly result: ReadResult }
  // Timers
  | { readonly type: 'echo-timed-out' }
  | { readonly type: 'landing-timed-out'; readonly writeId: number };

/** One event, with the states around it. */
export interface Transition {
  readonly before: SessionState;
  readonly event: SessionEvent;
  readonly after: SessionState;
}
