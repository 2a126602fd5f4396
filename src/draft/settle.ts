import type { KrmObject } from '../api/kubernetes/object.js';
import { equal } from '../json/equal.js';
import { type Placement, overlay } from '../json/overlay.js';
import { type Path, overlaps, readPath, upToList } from '../json/path.js';
import type { Draft } from './draft.js';
import { marksHeldAgainst } from './marks.js';
import { basesAfter } from './own-values.js';
import { handedOver, marked, withBases, withValues } from './place-values.js';
import { type Place, agree, covers, treeOf } from './place.js';
import { rebase } from './rebase.js';
import { sentFor, uncontested } from './replacements.js';
import { stillSubmitted, withoutRetypedOrders, withoutSentValues } from './still-submitted.js';
import { isStringData, storedAt, storedPath, textPaths } from './string-data.js';
import { type Acceptance, type Submission, mayReplace } from './unsettled-write.js';
import { hidesAny } from './withheld.js';
import { type WrittenField, newKeys, prunedKeys } from './written-fields.js';

/** What becomes of the edits that a write does not simply store. */
export interface SettleRules {
  /** Typing into a field while its save is under way. */
  readonly lateTyping: 'conflict' | 'keep';
  readonly dropNotKept: boolean;
}

/** A draft that has taken in an accepted write. */
export interface Settled {
  readonly draft: Draft;
  /** What the write submitted and the server left as it was. */
  readonly notKept: readonly Path[];
}

/**
 * Takes in an accepted write, once the draft's server object includes it. `since` begins with its echo, the
 * version that it made, and has each later one. It is empty if the echo was missed.
 */
export function settle(
  draft: Draft,
  write: Submission & Pick<Acceptance, 'response'>,
  since: readonly KrmObject[],
  rules: SettleRules,
): Settled {
  const [echo] = since;
  const fields = stillSubmitted(draft, write, echo);
  const undone = new Set(echo ? [] : fields.filter((field) => isUndone(draft, write, field)));
  const submitted = fields.filter((field) => !undone.has(field));
  const response = echo ? undefined : write.response;
  const wasIgnored = ignoredBy(draft, write, response);
  const ignored = submitted.filter(wasIgnored);
  const taken = submitted.filter((field) => !wasIgnored(field));
  const pruned = taken
    .filter(({ order }) => !order)
    .map((field) => prunedFrom(field, echo ?? response))
    .filter(({ paths }) => paths.length > 0);

  const over = [...(rules.dropNotKept ? submitted : taken), ...(echo ? filledGaps(draft, write, echo) : [])];
  let next = handedOver(withoutSentValues(draft, write), withoutRetypedOrders(draft, write, over));
  next = withBases(
    next,
    [...undone].map(({ path, order }) => ({ path, order, value: storedAt(write.expected, path) })),
  );
  if (!echo) next = withBases(next, placesGiven(draft, write));
  if (!rules.dropNotKept) {
    next = withValues(
      next,
      pruned.map(({ list }) => list),
    );
    next = withBases(
      next,
      pruned.map(({ base }) => base),
    );
  }
  if (rules.lateTyping === 'keep') next = withBases(next, basesAfter(next, write, since));
  // The write required its version, so at the very echo a withheld key that it wrote has the person's own value.
  if (rules.lateTyping === 'keep' && echo === draft.server) {
    next = uncontested(next, (replacement) => sentFor(write, replacement) !== undefined);
  }
  const writes = next.writes.filter(({ id }) => id !== write.id);
  return {
    // Typing that was held against an earlier write stays so, also if the server has altered it.
    draft: rebase(marked({ ...next, writes }, marksHeldAgainst(draft, writes))),
    notKept: [...ignored.map(({ path }) => path), ...pruned.flatMap(({ paths }) => paths)],
  };
}

/** Tells the fields that the server left as they were from those that only look so. */
function ignoredBy(
  draft: Draft,
  { sent }: Submission,
  response?: KrmObject,
): (field: WrittenField) => boolean {
  const decided = textPaths(sent).map((path) => storedPath(sent, path));
  return (field) => {
    const { path, order, mine, result, isOld, isSent } = field;
    if (!isOld || isSent || isStringData(draft.server, path)) return false;
    // The old value proves nothing where it is withheld, or where text in stringData has decided what is stored.
    const isUnclear = hidesAny(draft, path) || decided.some((other) => overlaps(other, path));
    // The echo may have withheld a value that shows by now, or a colleague has made the same change since.
    const showsNow = !order && equal(readPath(draft.server, path), mine);
    const wasPutBack = response !== undefined && !agree(field, readPath(response, path), result);
    return !isUnclear && !showsNow && !wasPutBack;
  };
}

/** Where a write has put its new items, as bases for the orders that are marked. A colleague's move is then a conflict. */
function placesGiven(draft: Draft, { edits, sent, typed }: Submission): Placement[] {
  const reordered = treeOf(edits.filter(({ order }) => order));
  return draft.typed
    .filter((mark) => mark.order && typed.includes(mark) && !covers(reordered, mark))
    .map((mark) => ({ ...mark, value: readPath(sent, mark.path) }));
}

/** The gaps in a written item that were held against an earlier write, and that the server has filled with defaults. */
function filledGaps(draft: Draft, write: Submission, echo: KrmObject): Place[] {
  const lists = treeOf(write.edits.map(({ path }) => ({ path: upToList(path) })));
  const sentWith = new Set(write.typed);
  const isFilled = (path: Path): boolean =>
    [write.from, write.sent, draft.mine].every((object) => readPath(object, path) === undefined) &&
    readPath(echo, path) !== undefined &&
    equal(readPath(echo, path), readPath(draft.server, path));
  return draft.typed.filter((mark) => sentWith.has(mark) && covers(lists, mark) && isFilled(mark.path));
}

/**
 * True where an earlier write has landed on top of this one. Say `blue` over `red` is lost on its way, and this
 * write puts `red` back over a colleague's `green`. If the server then has `blue`, or a new value that admission
 * may have made of it, `red` is still to be saved.
 */
function isUndone(draft: Draft, write: Submission, field: WrittenField): boolean {
  const { path, order, result, isSent, isOld } = field;
  const isNew = !isSent && !isOld && result !== undefined;
  const place = { path: storedPath(draft.server, path), order };
  return draft.writes.some(
    (earlier) =>
      earlier.id < write.id &&
      !('answered' in earlier) &&
      mayReplace(earlier, write.expected, place, readPath(write.expected, place.path)) &&
      (isNew || agree(place, result, readPath(earlier.expected, place.path))),
  );
}

/**
 * For a list without keys: the stored list, with the keys put back that the server took out of its items. Without
 * the version that the write `made`, a key that the list had before counts as one that a colleague has removed.
 */
function prunedFrom(
  { path, mine, theirs, result }: WrittenField,
  made: KrmObject | undefined,
): { paths: Path[]; list: Placement; base: Placement } {
  const pruned = prunedKeys(path, mine, result);
  const paths = made
    ? pruned.filter((key) => readPath(made, key) === undefined)
    : newKeys(pruned, theirs, path.length);
  const keys = paths.map((key) => ({ path: key, value: readPath(mine, key.slice(path.length)) }));
  return { paths, list: { path, value: overlay(result, keys, path.length) }, base: { path, value: result } };
}
