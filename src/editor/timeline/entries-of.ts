import type { Draft } from '../../draft/draft.js';
import type { NewValue } from '../../draft/replacement.js';
import { equal } from '../../json/equal.js';
import { type Path, readPath } from '../../json/path.js';
import type { ConnectionState, StreamEvent } from '../../streams/events.js';
import type { Transition } from '../session/events.js';
import { type SessionState, openConflicts } from '../session/session-state.js';
import { shownPhase } from '../state.js';
import type { TimelineEntry } from './entry.js';
import { failureOf, pathsOf } from './without-values.js';

// Events and states hold whole objects, so each member of an entry is picked by name. None is spread in.

/** An entry that has not been given its time. */
export type Untimed<Entry = TimelineEntry> = Entry extends unknown ? Omit<Entry, 'at'> : never;

/** The entry for a state of the connection. */
export function entryOfConnection(state: ConnectionState): Untimed {
  return { type: 'connection', status: state.status, ...('error' in state && failureOf(state.error)) };
}

/** The entries for an event that a store is about to take, while its connection is `connection`. */
export function entriesOfEvent(event: StreamEvent, connection: ConnectionState): Untimed[] {
  switch (event.type) {
    case 'added':
    case 'modified': {
      const { uid, resourceVersion } = event.object.metadata;
      return [{ type: 'event', event: event.type, uid, ...versioned(resourceVersion) }];
    }
    case 'deleted':
      return [{ type: 'event', event: 'deleted', uid: event.identity.uid }];
    case 'connection':
      return event.state.status === connection.status ? [] : [entryOfConnection(event.state)];
    default:
      return [];
  }
}

/** The entries for one step of an editing session: what happened, and then what came of it. */
export function entriesOfTransition(transition: Transition): Untimed[] {
  const { uid } = transition.after.draft.server.metadata;
  return [...causesIn(transition), ...effectsIn(transition)].map((entry) => ({ ...entry, uid }));
}

function causesIn({ before, event, after }: Transition): Untimed[] {
  const held = versioned(after.draft.server.metadata.resourceVersion);
  switch (event.type) {
    case 'edited': {
      const paths = pathsOf(editedPlaces(before.draft, after.draft));
      return paths.length > 0 ? [{ type: 'edit', paths }] : [];
    }
    case 'restored':
      return [{ type: 'restored', paths: pathsOf(after.draft.edits) }];
    case 'write-started': {
      const { edits, replacements = [] } = event.write;
      const paths = pathsOf([...edits, ...replacements.map(({ asked }) => asked)]);
      return [{ type: 'request', method: 'PATCH', ...held, paths }];
    }
    case 'write-accepted':
      return [{ type: 'answer', method: 'PATCH', ok: true, ...versioned(event.version) }];
    case 'write-refused':
    case 'write-unanswered':
      return [{ type: 'answer', method: 'PATCH', ok: false, ...failureOf(event.error) }];
    case 'write-rejected':
      return [
        { type: 'answer', method: 'PATCH', ok: false, ...failureOf(event.error) },
        { type: 'request', method: 'GET' },
      ];
    case 'read-started':
      return [{ type: 'request', method: 'GET' }];
    case 'read-ended': {
      const { result } = event;
      if (result.type === 'confirmed') return [{ type: 'answer', method: 'GET', ok: true, ...held }];
      return [
        { type: 'answer', method: 'GET', ok: false, ...('error' in result && failureOf(result.error)) },
      ];
    }
    default:
      return [];
  }
}

function effectsIn({ before, after }: Transition): Untimed[] {
  const { outcome, lastSave, notKept } = after;
  const [phase, conflicts] = [shownPhase(after), conflictsIn(after)];
  const effects: Untimed[] = [];
  const hasReturned = before.removed && !after.removed;
  if (phase !== shownPhase(before) || hasReturned) effects.push({ type: 'phase', phase });
  if (after.removed && !before.removed) effects.push({ type: 'removed' });
  if (!equal(conflicts, conflictsIn(before))) effects.push({ type: 'conflicts', paths: conflicts });
  if (outcome && outcome !== before.outcome) effects.push({ type: 'outcome', outcome: outcome.type });
  if (lastSave && lastSave !== before.lastSave) {
    const paths = pathsOf(notKept.map((path) => ({ path })));
    effects.push({ type: 'last-save', lastSave, ...(paths.length > 0 && { paths }) });
  }
  return effects;
}

function conflictsIn(state: SessionState): string[] {
  return pathsOf(openConflicts(state));
}

/** The edits that an action made, changed or ended, and those whose conflict it resolved by moving their base. */
function editedPlaces(before: Draft, after: Draft): { readonly path: Path }[] {
  const differs = ({ path }: { readonly path: Path }): boolean =>
    !equal(readPath(before.mine, path), readPath(after.mine, path)) ||
    !equal(readPath(before.base, path), readPath(after.base, path));
  const onlyIn = (one: Draft, other: Draft): NewValue[] =>
    one.replacements
      .filter((replacement) => !other.replacements.includes(replacement))
      .map(({ asked }) => asked);
  return [
    ...[...before.edits, ...after.edits].filter(differs),
    ...onlyIn(before, after),
    ...onlyIn(after, before),
  ];
}

function versioned(version: string | undefined): Pick<TimelineEntry, 'version'> {
  return version ? { version } : {};
}
