import { Observable, asyncScheduler } from 'rxjs';
import { KrmError } from '../../api/error.js';
import { getInternal } from '../../api/internals.js';
import type { Resource } from '../../api/kubernetes/object.js';
import type { LiveResourceStore } from '../../store/live-resource-store.js';
import { CORE, type StoreListener } from '../../store/store-core.js';
import { type Editors, SESSIONS } from '../conditional-editors.js';
import type { Transition } from '../session/events.js';
import type { SessionState } from '../session/session-state.js';
import { type Untimed, entriesOfEvent, entriesOfTransition, entryOfConnection } from './entries-of.js';
import type { TimelineEntry } from './entry.js';

/**
 * What happens from now on, in order: the state of the connection and each change of it, watch events, and for
 * editors also edits, requests, answers, phases, conflicts and outcomes. Entries hold paths and versions but no
 * values, so they can go into a bug report. Nothing is recorded while nobody subscribes. It completes when the
 * editors or the store close.
 *
 * A `commit` or an `autosave` shows through the saves and reads that it makes, and not while it waits. Dry runs do
 * not show. Writes that bypass these editors, such as `patchObject` and `deleteObject`, show only as events.
 *
 * @example
 * ```ts
 * import { type Editors, type TimelineEntry, formatTimeline, timeline } from 'krm-rx';
 *
 * declare const editors: Editors;
 *
 * const entries: TimelineEntry[] = [];
 * timeline(editors).subscribe((entry) => {
 *   entries.push(entry);
 *   if (entry.type === 'outcome') console.log(formatTimeline(entries.splice(0)));
 * });
 * ```
 */
export function timeline<T extends Resource>(
  editorsOrStore: Editors<T> | LiveResourceStore<T>,
): Observable<TimelineEntry> {
  const sessions = getInternal(editorsOrStore, SESSIONS);
  const core = sessions?.core ?? getInternal(editorsOrStore, CORE);
  if (!core) {
    const message = 'timeline() takes the result of conditionalEditors(), or a LiveResourceStore.';
    throw new KrmError('INVALID_ARGUMENT', message);
  }

  return new Observable((subscriber) => {
    // Entries are made in the middle of a change, and wait in the store's queue until it is safe to act on them.
    const waiting: TimelineEntry[] = [];
    const record = (entries: readonly Untimed[], position = waiting.length): void => {
      // A real clock ticks between an event and its effects, which are one moment.
      const at = waiting[0]?.at ?? asyncScheduler.now();
      waiting.splice(position, 0, ...entries.map((entry) => ({ at, ...entry })));
      core.queue.push(() => {
        for (const entry of waiting.splice(0)) subscriber.next(entry);
      });
    };
    // A read's object reaches the session just before the read ends. Its answer goes in front of what that caused.
    let lastChange: { readonly after: SessionState; readonly position: number } | undefined;
    const recordStep = (step: Transition): void => {
      const entries = entriesOfTransition(step);
      if (step.event.type === 'read-ended' && lastChange?.after === step.before)
        record(entries.splice(0, 1), lastChange.position);
      lastChange =
        step.event.type === 'object-changed' ? { after: step.after, position: waiting.length } : undefined;
      core.queue.push(() => (lastChange = undefined));
      record(entries);
    };
    const complete = (): void => core.queue.push(() => subscriber.complete());
    const listener: StoreListener = {
      eventCame: (event) => record(entriesOfEvent(event, core.connection)),
      rowChanged: () => undefined,
      statusChanged() {
        if (core.closed) complete();
      },
    };

    core.queue.batch(() => {
      record([entryOfConnection(core.connection)]);
      if (core.closed) complete();
      core.listeners.add(listener);
      subscriber.add(() => core.listeners.delete(listener));
      subscriber.add(sessions?.transitions$.subscribe({ next: recordStep, complete }));
    });
  });
}
