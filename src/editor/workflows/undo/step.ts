import { isStringData } from '../../../draft/string-data.js';
import type { Draft } from '../../../draft/draft.js';
import type { Edit } from '../../../draft/edits.js';
import { keyedPath } from '../../../draft/lists/keyed-paths.js';
import { type Place, agree, covers, treeOf } from '../../../draft/place.js';
import { equal } from '../../../json/equal.js';
import { overlay } from '../../../json/overlay.js';
import { type Path, child, readPath } from '../../../json/path.js';
import { type Field, type Json, isList, isMap, isNode } from '../../../json/value.js';
import type { Transition } from '../../session/events.js';
import type { SessionState } from '../../session/session-state.js';

/** One thing that a person did. The two documents differ by that and by nothing else. */
export interface Step {
  readonly before: Field;
  readonly after: Field;
  /** The edits whose base the step changed, as resolving a conflict does, each with the base that it left. */
  readonly rebased: readonly (Edit & { readonly baseAfter: Field })[];
  /** What `before` lacks because the person had removed it. */
  readonly removed: readonly Place[];
  /** The commits that were waiting already, and so were not asked to save the step. */
  readonly tickets: readonly symbol[];
  /** The texts that have taken in a colleague's lines since. A save of those is not the person's work alone. */
  readonly merged: readonly Place[];
}

/** The step from one draft to the next, or `undefined` if there is nothing to take back. */
export function stepBetween({ draft: before, commits }: SessionState, after: Draft): Step | undefined {
  const rebased = before.edits.flatMap((edit) => {
    // Text that returns to stringData would take its base from whatever data holds by then.
    const isDropped = isStringData(before.server, edit.path) && readPath(after.mine, edit.path) === undefined;
    const baseAfter = readPath(after.base, edit.path);
    return isDropped || !agree(edit, edit.base, baseAfter) ? [{ ...edit, baseAfter }] : [];
  });
  if (rebased.length === 0 && equal(before.mine, after.mine)) return undefined;
  return {
    before: before.mine as Json,
    after: after.mine as Json,
    rebased,
    removed: before.edits.filter(({ mine }) => mine === undefined),
    tickets: commits.map(({ ticket }) => ticket),
    merged: [],
  };
}

/** Notes in each step the texts that a transition has merged a colleague's lines into. */
export function withMerges(steps: Step[], { before, event, after }: Transition): Step[] {
  if (event.type !== 'object-changed' || !after.draft.policy.mergeText) return steps;
  const texts = after.draft.edits
    .filter(({ path, mine }) => typeof mine === 'string' && mine !== readPath(before.draft.mine, path))
    .map(({ path }) => ({ path }));
  if (texts.length === 0) return steps;
  const again = treeOf(texts);
  return steps.map((step) => ({
    ...step,
    merged: [...step.merged.filter((text) => !covers(again, text)), ...texts],
  }));
}

/** One step for two that typed into the same field, or `undefined` for any others. */
export function joined(draft: Draft, first: Step, next: Step): Step | undefined {
  const [earlier, later] = [typedField(first.before, first.after), typedField(next.before, next.after)];
  if (!earlier || !later || first.rebased.length + next.rebased.length > 0) return undefined;
  // The server can have moved the item between two keystrokes, or changed the value.
  const fieldIn = (mine: Field, path: Path): unknown[] => [
    keyedPath({ ...draft, mine: mine as Draft['mine'] }, path),
    readPath(mine, path) ?? null,
  ];
  if (!equal(fieldIn(first.after, earlier), fieldIn(next.before, later))) return undefined;
  const value = readPath(first.before, earlier);
  // Joined, typing and its deletion would be a step of nothing, and undo would take back the one before it.
  if (equal(value, readPath(next.after, later))) return undefined;
  const { tickets, removed } = first;
  return { ...next, tickets, removed, before: overlay(next.before, [{ path: later, value }]) };
}

/** The path of the one text or number in which two values differ. List items count by position. */
function typedField(before: Field, after: Field): Path | undefined {
  if (typeof after === 'string' || typeof after === 'number') return isNode(before) ? undefined : [];
  const [segment, ...others] = segmentsOf(before, after).filter(
    (part) => !equal(child(before, part), child(after, part)),
  );
  if (segment === undefined || others.length > 0) return undefined;
  const rest = typedField(child(before, segment), child(after, segment));
  return rest && [segment, ...rest];
}

function segmentsOf(before: Field, after: Field): (string | number)[] {
  if (isList(after)) return isList(before) && before.length === after.length ? [...after.keys()] : [];
  if (!isMap(after) || !isMap(before ?? {})) return [];
  return [...new Set([...Object.keys(before ?? {}), ...Object.keys(after)])];
}
