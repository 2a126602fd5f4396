import type { Cause } from '../../api/error.js';
import type { Draft } from '../../draft/draft.js';
import { keyedPath } from '../../draft/lists/keyed-paths.js';
import { agree, touches, treeOf } from '../../draft/place.js';
import type { Submission } from '../../draft/unsettled-write.js';
import { hidesAny } from '../../draft/withheld.js';
import { storedPart, writtenPlaces } from '../../draft/written-fields.js';
import { equal } from '../../json/equal.js';
import { type Path, readPath, startsWith } from '../../json/path.js';
import type { LastSave } from '../outcome.js';
import { type SessionState, phaseOf } from './session-state.js';

// What a session says about its last write: `lastSave`, `notKept` and `causes`.

/** The state once the accepted write has settled. */
export function afterSettling(state: SessionState, notKept: readonly Path[]): SessionState {
  const ignored = new Set(notKept.map((path) => JSON.stringify(path)));
  const { edits = [], replacements = [] } = state.lastWrite ?? {};
  const keptAny = replacements.length > 0 || edits.some(({ path }) => !ignored.has(JSON.stringify(path)));
  const lastSave = notKept.length === 0 ? 'stored' : keptAny ? 'partly-stored' : 'not-stored';
  // Nothing may hold on to a withheld value once it is stored.
  const lastWrite = state.lastWrite && { ...state.lastWrite, replacements: [] };
  return { ...state, owesRead: false, notKept, lastSave, lastWrite };
}

/** `lastSave` after a successful read. */
export function lastSaveShown(state: SessionState): LastSave | undefined {
  const { draft, lastWrite, lastSave, owesRead, rejection } = state;
  if (!lastWrite || !owesRead) return lastSave;
  if (rejection && state.lastWriteShowed) return 'stored';
  const shown = storedPart(draft, lastWrite, draft.server);
  // After a failed precondition, other values in the written fields are its plain reason. Withheld ones may be its own.
  const isHidden = writtenPlaces(lastWrite).some(({ path }) => hidesAny(draft, path));
  return shown === 'unknown' && rejection && !isHidden ? 'not-stored' : shown;
}

/** `lastSave` when the server says that the object is gone. The first copy of a write sent twice may have landed. */
export function lastSaveOfGone({ lastWriteShowed }: SessionState): LastSave {
  return lastWriteShowed ? 'stored' : 'not-stored';
}

/** Notes that the server's object holds the last write, since others may change it before the answer comes. */
export function afterSighting(state: SessionState): SessionState {
  const { draft, lastWrite, lastWriteShowed, rejection } = state;
  const isOpen = lastWrite && !lastWriteShowed && (rejection !== undefined || phaseOf(state) === 'writing');
  return isOpen
    ? { ...state, lastWriteShowed: storedPart(draft, lastWrite, draft.server) === 'stored' }
    : state;
}

/** A write that a read did not find can still land, and `lastSave` then says so. */
export function afterLanding(before: SessionState, state: SessionState): SessionState {
  const write = before.draft.writes.find(({ id }) => id === state.lastWrite?.id);
  const wasSought =
    write?.status === 'unknown' ? write.checked : write?.status === 'rejected' && !state.rejection;
  if (!write || !wasSought) return state;
  const [was, is] = [before, state].map(({ draft }) => storedPart(draft, write, draft.server));
  const wasMissing = state.lastSave === 'not-stored' && !('answered' in write);
  const isNews = is === 'stored' ? was !== is : was === 'not-stored' && wasMissing;
  return isNews ? { ...state, lastSave: is, notKept: is === 'stored' ? [] : state.notKept } : state;
}

/** Once the person acts, a known result is no longer news, nor is it that a field they changed was not kept. */
export function afterAction(
  before: SessionState,
  state: SessionState,
  reverted: readonly Path[],
): SessionState {
  const isUntouched = (path: Path): boolean =>
    equal(readPath(before.draft.mine, path), readPath(state.draft.mine, path)) &&
    !reverted.some((whole) => startsWith(path, whole));
  const lastSave = state.lastSave === 'unknown' ? 'unknown' : undefined;
  return { ...state, lastSave, notKept: state.notKept.filter(isUntouched) };
}

/** Drops the causes and the fields of `notKept` that no longer describe the draft. */
export function withoutOutdatedReports(state: SessionState): SessionState {
  const { draft, lastWrite, settings } = state;
  if (!lastWrite || state.causes.length + state.notKept.length === 0) return state;
  const edited = treeOf(draft.edits);
  const isEdited = (path: Path): boolean => touches(edited, { path: keyedPath(draft, path) });
  return {
    ...state,
    causes: standingCauses(state.causes, draft, lastWrite, isEdited),
    notKept: settings.dropNotKept ? state.notKept : state.notKept.filter(isEdited),
  };
}

/**
 * A cause on a written field is about the value that was sent there. Any other may come from a rule across fields,
 * as when `tier: prod` asks for more `replicas`, so it stands only while the draft holds all that was refused.
 */
function standingCauses(
  causes: readonly Cause[],
  draft: Draft,
  write: Submission,
  isEdited: (path: Path) => boolean,
): Cause[] {
  if (causes.length === 0) return [];
  const written = treeOf(write.edits);
  const holdsAll =
    write.edits.every((edit) => agree(edit, readPath(draft.mine, edit.path), edit.mine)) &&
    (write.replacements ?? []).every(({ asked }) => draft.replacements.some((one) => one.asked === asked));
  return causes.filter(({ path }) => {
    if (!path) return holdsAll;
    if (!equal(readPath(draft.mine, path), readPath(write.sent, path))) return false;
    return touches(written, { path }) ? isEdited(path) : holdsAll;
  });
}
