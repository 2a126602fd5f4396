import { Observable, ignoreElements, share, tap } from 'rxjs';
import { keepLocalField } from '../../draft/actions.js';
import type { LateTyping } from '../../draft/echo.js';
import { type Draft, related } from '../../draft/edit.js';
import type { Conflict } from '../../draft/review.js';
import { storedValue } from '../../draft/string-data.js';
import { equal } from '../../json/equal.js';
import { readPath } from '../../json/path.js';
import type { EditSession } from '../session/edit-session.js';
import { pendingWrite } from '../session/machine.js';

const shared = /* @__PURE__ */ new WeakMap<EditSession, Observable<never>>();

/** While anybody is subscribed, typing never conflicts with the draft's own writes. */
export function typingOnTop(session: EditSession): Observable<never> {
  const held$ = shared.get(session) ?? hold(session).pipe(share());
  shared.set(session, held$);
  return held$;
}

function hold(session: EditSession): Observable<never> {
  return new Observable<never>((subscriber) => {
    const before = session.machine.settings.lateTyping;
    setLateTyping(session, 'keep');
    resolveOwnConflicts(session).subscribe(subscriber);
    return () => setLateTyping(session, before);
  });
}

function setLateTyping(session: EditSession, lateTyping: LateTyping): void {
  session.update({ ...session.machine, settings: { ...session.machine.settings, lateTyping } });
}

/** A write whose answer was lost has no echo, so when it lands it looks like somebody else's. */
function resolveOwnConflicts(session: EditSession): Observable<never> {
  let earlier: readonly Draft[] = [];
  return session.state$.pipe(
    tap(() => {
      const { machine } = session;
      // The machine forgets such a write in the very step that shows the conflict.
      const unsettled = [...earlier, ...machine.doubted];
      earlier = [pendingWrite(machine) ?? [], machine.doubted].flat();
      for (const conflict of session.state.conflicts) {
        if (unsettled.some((sent) => wrote(sent, conflict))) {
          session.edit((draft, submitted) => keepLocalField(draft, submitted, conflict.path));
        }
      }
    }),
    ignoreElements(),
  );
}

function wrote(sent: Draft, { path, theirs }: Conflict): boolean {
  const submitted = storedValue(sent.server, path, readPath(sent.value, path));
  return sent.edits.some((edit) => related(edit, { path })) && equal(submitted, theirs);
}
