import { equal } from '../json/equal.js';
import { idsOf, movedIds } from '../json/keyed-list.js';
import type { Placement } from '../json/overlay.js';
import { type Path, readPath } from '../json/path.js';
import { isMap } from '../json/value.js';
import { revertField, wholeAround, withoutClashes } from './actions.js';
import type { Draft } from './draft.js';
import { type Edit, clashes, editsBetween, placementOf } from './edits.js';
import { marked, released, withValues } from './place-values.js';
import { agree, covers, isItem, placeId, touches, treeOf } from './place.js';
import type { Replacement } from './replacement.js';
import { keepingReplacements, uncontested } from './replacements.js';
import { mergedText } from './text-merges.js';
import { type Submission, pendingWrite } from './unsettled-write.js';

// A commit that has to wait keeps a copy of the draft as it was at the call: what it was asked to save. Later
// typing stays out of that copy, and what the person gives up leaves it for good.

/** What is left of `asked` when the person reverts a path of `draft`, which gives `after`. */
export function withdrawn(asked: Draft, draft: Draft, after: Draft, path: Path): Draft {
  const whole = wholeAround(asked, path);
  if (!whole || equal(whole.mine, readPath(draft.mine, whole.path))) return revertField(asked, path);
  // The whole has been typed into since the call, so an index may mean another item here.
  if (path.some((segment) => typeof segment === 'number')) return released(asked, [whole]);
  // A removed item comes back whole, but for the fields that the person still does without.
  const ways = path.map((_, depth) => path.slice(0, depth));
  const item = ways.find((way) => isItem(way) && readPath(asked.mine, way) === undefined);
  if (!item) return revertField(asked, path);
  const lacking = editsBetween(asked, item, readPath(asked.base, item), readPath(after.mine, item));
  return withValues(
    revertField(asked, item),
    lacking.filter(({ mine }) => mine === undefined).map(placementOf),
  );
}

/** What is left of `asked` beside the draft as it is now. Both stand on the same server object. */
export function stillAsked(asked: Draft, draft: Draft): Draft {
  return editsStillAsked(replacementsStillAsked(asked, draft), draft);
}

/** As for edits, only the value that the person kept may be written once they have resolved a conflict. */
function replacementsStillAsked(asked: Draft, draft: Draft): Draft {
  const present = ({ key }: Replacement): Replacement | undefined =>
    draft.replacements.find((other) => other.key === key);
  const isResolved = (one: Replacement): boolean => one.contested && present(one)?.contested === false;
  const rest = keepingReplacements(asked, (one) =>
    isResolved(one) ? present(one)?.asked === one.asked : present(one) !== undefined,
  );
  return uncontested(rest, isResolved);
}

/**
 * The drafts of waiting commits, in turn. Say `green` waits to be committed, and a later commit asks for `blue`, which
 * the server turns out to have. The later one then has nothing to write, so the earlier one must not write either.
 */
export function withLastWord(queue: readonly Draft[]): Draft[] {
  let later: Draft[] = [];
  const narrowed = queue.toReversed().map((asked) => {
    const next = later.reduce(stillWanted, asked);
    // One that wants all that this one does has nothing to add, which keeps a long queue linear.
    later = [next, ...later.filter((other) => !wantsAllOf(other, next))];
    return next;
  });
  return narrowed.reverse();
}

function wantsAllOf(later: Draft, asked: Draft): boolean {
  const wanted = treeOf([...later.edits, ...later.typed]);
  return [...asked.edits, ...asked.typed].every((place) => covers(wanted, place));
}

/** `asked` without the places where a later draft, the person's or another commit's, wants the server's value. */
function stillWanted(asked: Draft, later: Draft): Draft {
  const edited = treeOf(asked.edits);
  const held = asked.typed.filter((mark) => !covers(edited, mark));
  const wanted = treeOf([...later.edits, ...later.typed]);
  return released(
    asked,
    [...asked.edits, ...held].filter((place) => !touches(wanted, place)),
  );
}

/** `asked` without the values that a later `save()` has stored others for. They must not follow the newer ones. */
export function overtaken(asked: Draft, { edits, sent }: Submission): Draft {
  const written = treeOf(edits);
  return released(
    asked,
    asked.edits.filter(
      (edit) => touches(written, edit) && !agree(edit, edit.mine, readPath(sent, edit.path)),
    ),
  );
}

function editsStillAsked(asked: Draft, draft: Draft): Draft {
  if (asked.edits === draft.edits && asked.typed === draft.typed) return asked;
  const next = stillWanted(asked, draft);

  // Where the person has resolved a conflict, only the value that they kept may replace the server's.
  const open = treeOf(draft.edits.filter(clashes));
  const resolved = next.edits.filter((edit) => clashes(edit) && !touches(open, edit));
  const kept = new Set(resolved.filter((edit) => isShownIn(draft, edit)));
  // A clash may be with an echo, until its write has settled. No commit is sent before that.
  const dropped = pendingWrite(draft.writes) ? [] : resolved.filter((edit) => !kept.has(edit));
  const removals = removalsWithin(dropped, next, draft);
  const rest = withValues(released(withoutClashes(next, [...kept]), dropped), [
    ...removals,
    ...mergeableTexts(dropped, next),
  ]);
  return marked(
    rest,
    removals.map(({ path }) => ({ path })),
  );
}

/** True when the draft holds an edit's value. It shows an order only if it has the items that this moves. */
function isShownIn(draft: Draft, edit: Edit): boolean {
  const { path, order, mine, theirs } = edit;
  const shown = readPath(draft.mine, path);
  const ids = new Set(order && idsOf(shown, order));
  return agree(edit, mine, shown) && (!order || movedIds(theirs, mine, order).every((id) => ids.has(id)));
}

/** The lines that fit into the server's text replace nothing of a colleague's, so only the others are dropped. */
function mergeableTexts(dropped: readonly Edit[], asked: Draft): Placement[] {
  return dropped
    .map((edit) => ({ path: edit.path, value: mergedText(asked, edit.path, edit, 'yield') }))
    .filter(({ value }) => value !== undefined);
}

/** Where a whole can no longer be removed, since the person has typed into it, the parts that they left out can. */
function removalsWithin(dropped: readonly Edit[], asked: Draft, draft: Draft): Placement[] {
  const removed = treeOf(dropped.filter(({ mine }) => mine === undefined));
  const typed = new Set(removed && asked.typed.map(placeId));
  // A part that a write has yet to bring is no edit, and has only its mark.
  const awaited = draft.typed.filter(
    ({ path }) => !isItem(path) && readPath(draft.server, path) === undefined,
  );
  return [...draft.edits, ...awaited]
    .filter(
      (place) => !place.order && covers(removed, place) && readPath(draft.mine, place.path) === undefined,
    )
    .filter((place) => readPath(asked.base, place.path) !== undefined || typed.has(placeId(place)))
    .map(({ path }) => ({ path, value: undefined }));
}

/** A draft that goes on doing without the fields which a commit sends now, and which it has given up since the call. */
export function holdingGaps(draft: Draft, { edits }: Submission): Draft {
  const gaps = edits
    .filter(({ order }) => !order)
    .flatMap(({ path, mine }) => editsBetween(draft, path, mine, readPath(draft.mine, path)))
    .filter(({ mine }) => mine === undefined);
  return marked(
    draft,
    gaps.map(({ path }) => ({ path })),
  );
}

/** What a commit sends when its turn comes. A field that has been typed back to the server's value needs no write. */
export function partToWrite(asked: Draft, draft: Draft): Draft {
  const edited = treeOf(draft.edits);
  const isUnwanted = (edit: Edit): boolean => !touches(edited, edit);
  // That also goes for the keys of a removed map that has been typed into since.
  const keys = asked.edits
    .filter((edit) => edit.mine === undefined && !isItem(edit.path) && !isUnwanted(edit))
    .flatMap(({ path, theirs }) => (isMap(theirs) ? editsBetween(asked, path, theirs, {}) : []))
    .filter(isUnwanted)
    .map(({ path, theirs }) => ({ path, value: theirs }));
  return released(withValues(asked, keys), asked.edits.filter(isUnwanted));
}
