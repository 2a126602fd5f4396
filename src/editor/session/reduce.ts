import type { KrmError } from '../../api/error.js';
import { overtaken, stillAsked, withLastWord, withdrawn } from '../../draft/asked.js';
import type { Draft } from '../../draft/draft.js';
import { pendingWrite } from '../../draft/unsettled-write.js';
import type { ReadResult } from '../../store/guarded-read.js';
import type { SaveOutcome } from '../outcome.js';
import { refusalStands, verdictOn } from '../write/verdict.js';
import type { SessionEvent } from './events.js';
import {
  afterAction,
  afterLanding,
  afterSettling,
  afterSighting,
  lastSaveOfGone,
  lastSaveShown,
  withoutOutdatedReports,
} from './last-save.js';
import { reduceDraft } from './reduce-draft.js';
import { type SessionState, type WaitingCommit, openConflicts } from './session-state.js';
import { requestOf } from './write-of.js';

/** The state of a session after one event. It is pure: requests and timers only bring further events. */
export function reduce(state: SessionState, event: SessionEvent): SessionState {
  const { draft, notKept } =
    event.type === 'edited' || event.type === 'restored'
      ? { draft: event.draft }
      : reduceDraft(state, state.draft, event);
  const asked = withLastWord(
    state.commits.map((commit) => stillAsked(askedAfter(state, commit, event), draft)),
  );
  const commits = state.commits.map((commit, turn) => ({ ...commit, asked: asked[turn] ?? commit.asked }));
  const next = { ...state, draft, commits };
  return withoutOutdatedReports(reduceProgress(state, notKept ? afterSettling(next, notKept) : next, event));
}

/** A waiting commit's draft goes through all that the person's does, except for further typing. */
function askedAfter(state: SessionState, { asked, laterSave }: WaitingCommit, event: SessionEvent): Draft {
  if (event.type === 'write-accepted' && laterSave)
    return reduceDraft(state, overtaken(asked, laterSave), event).draft;
  if (event.type !== 'edited') return reduceDraft(state, asked, event).draft;
  return event.reverted.reduce((rest, path) => withdrawn(rest, state.draft, event.draft, path), asked);
}

/** All but the drafts, which in `state` have taken the event in already. */
function reduceProgress(before: SessionState, state: SessionState, event: SessionEvent): SessionState {
  switch (event.type) {
    case 'edited':
      return state.draft === before.draft && event.reverted.length === 0
        ? state
        : afterAction(before, state, event.reverted);
    case 'restored': {
      const { owesRead, lastWrite, lastSave } = event;
      return { ...state, owesRead, lastWrite, lastSave, lastWriteShowed: false, causes: [], notKept: [] };
    }
    case 'call-blocked':
      return { ...state, outcome: { type: event.by } };
    case 'commit-started':
      return { ...state, commits: [...state.commits, { ticket: event.ticket, asked: state.draft }] };
    case 'commit-narrowed': {
      const asked = stillAsked(event.asked, state.draft);
      return {
        ...state,
        commits: state.commits.map((commit) =>
          commit.ticket === event.ticket ? { ...commit, asked } : commit,
        ),
      };
    }
    case 'commit-ended':
      return { ...state, commits: state.commits.filter(({ ticket }) => ticket !== event.ticket) };
    case 'autosave-started':
      return { ...state, autosaves: state.autosaves + 1 };
    case 'autosave-ended':
      return { ...state, autosaves: state.autosaves - 1 };
    case 'closed':
      return { ...state, live: false };

    case 'object-changed':
      return afterLanding(before, afterSighting({ ...state, removed: undefined }));
    case 'object-removed': {
      const removed = event.replacedBy ? { replacedBy: event.replacedBy } : {};
      return before.removed ? { ...state, removed } : withoutEcho({ ...state, removed });
    }
    case 'connection-changed':
      return { ...state, live: event.live };

    case 'write-started':
      return {
        ...state,
        commits: state.commits.map((commit) => ({
          ...commit,
          laterSave: event.by === 'save' ? event.write : undefined,
        })),
        lastWrite: event.write,
        lastWriteShowed: false,
        causes: [],
        notKept: [],
        lastSave: undefined,
      };
    case 'write-accepted':
      return { ...withoutEcho(state), outcome: { type: 'saved', warnings: event.warnings } };
    case 'write-refused':
      return refused(state, event.error);
    case 'write-rejected':
      return { ...state, owesRead: true, reading: true, rejection: event.error };
    case 'write-unanswered':
      return {
        ...state,
        owesRead: true,
        lastSave: 'unknown',
        outcome: { type: 'unknown', error: event.error },
      };
    case 'read-started':
      return { ...state, reading: true, owesRead: state.owesRead || isAwaitingEcho(state) };
    case 'read-ended':
      return { ...readEnded(state, event.result), reading: false, rejection: undefined };

    case 'echo-timed-out':
      return { ...state, owesRead: state.owesRead || isAwaitingEcho(state) };
    case 'landing-timed-out':
      return state;
  }
}

function isAwaitingEcho({ draft }: SessionState): boolean {
  return pendingWrite(draft.writes)?.status === 'accepted';
}

/** For an object that has gone, the response is all that will be known of a write. */
function withoutEcho(state: SessionState): SessionState {
  return state.removed && isAwaitingEcho(state) ? { ...state, lastSave: 'stored' } : state;
}

function refused(state: SessionState, error: KrmError): SessionState {
  const isGone = verdictOn(error, state.settings.precondition) === 'gone';
  const outcome: SaveOutcome = isGone ? { type: 'unavailable' } : { type: 'refused', error };
  return {
    ...state,
    causes: isGone ? [] : error.causes,
    lastSave: isGone ? lastSaveOfGone(state) : 'not-stored',
    outcome,
  };
}

function readEnded(state: SessionState, result: ReadResult): SessionState {
  const { rejection, lastWrite } = state;
  if (result.type !== 'confirmed') {
    const unexplained = result.type === 'unavailable' ? lastSaveOfGone(state) : 'unknown';
    return { ...state, outcome: result, lastSave: rejection ? unexplained : state.lastSave };
  }

  const next = { ...state, owesRead: false, lastSave: lastSaveShown(state) };
  if (openConflicts(next).length > 0) return { ...next, outcome: { type: 'draft-conflict' } };
  // A write that the browser sent twice fails its precondition because of its own first copy.
  if (!rejection || !lastWrite || next.lastSave === 'stored') return { ...next, outcome: result };
  return refusalStands(rejection, requestOf(next.draft, lastWrite), next.draft.server)
    ? refused(next, rejection)
    : { ...next, outcome: { type: 'version-stale' } };
}
