import { EMPTY, type Observable, distinctUntilChanged, map, merge, switchMap, takeUntil, timer } from 'rxjs';
import type { EditSession } from './edit-session.js';
import { isUnsaved } from './session-state.js';

// Long enough to come back from another page for it, short enough that deleted objects do not pile up.
const RECOVERY_COPY_MS = 900_000;

/** Emits when the object is gone, and nobody has come back for the recovery copy. */
export function expiryOf(session: EditSession): Observable<unknown> {
  return merge(session.transitions$, session.audience$).pipe(
    map(() => lifetimeMs(session)),
    distinctUntilChanged(),
    switchMap((ms) => (ms === undefined ? EMPTY : timer(ms))),
    takeUntil(session.closed$),
  );
}

/** How long a session may stay as it is, or `undefined` for as long as it likes. */
function lifetimeMs({ current, observed }: EditSession): number | undefined {
  if (!current.removed || observed || current.autosaves > 0) return undefined;
  // An object that has only left a selector can return, and a held field must then still be held.
  return isUnsaved(current) || current.draft.typed.length > 0 ? RECOVERY_COPY_MS : 0;
}
