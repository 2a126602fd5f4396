import { upToList } from '../json/path.js';
import type { Draft } from './draft.js';
import type { Edit } from './edits.js';
import type { Place } from './place.js';

/** Puts a region's fresh edits in the place of its earlier ones, so that nothing jumps while somebody types. */
export function inOrderOfTyping(
  { edits: earlier, typed }: Draft,
  inRegion: (place: Place) => boolean,
  fresh: readonly Edit[],
): Edit[] {
  const replaced = earlier.filter(inRegion);
  const rankOf = ranksAmong(replaced);
  // A field that was held against a write becomes an edit only when that lands, but was typed before.
  const typedAt = ranksAmong(fresh.some((edit) => rankOf(edit) === undefined) ? typed.filter(inRegion) : []);
  const ranked = fresh.map((edit) => ({
    edit,
    rank: rankOf(edit) ?? replaced.length + (typedAt(edit) ?? typed.length),
  }));
  const sorted = ranked.sort((a, b) => a.rank - b.rank).map(({ edit }) => edit);

  const others = earlier.filter((edit) => !inRegion(edit));
  const position = replaced.length > 0 ? earlier.findIndex(inRegion) : others.length;
  return others.slice(0, position).concat(sorted, others.slice(position));
}

interface Ranks {
  /** The position of the first place at or below this field. */
  readonly rank: number;
  isWhole: boolean;
  readonly parts: Map<string, Ranks>;
}

/** Finds the position of the first place that is at, inside or around an edit's field. A list is one field. */
function ranksAmong(places: readonly Place[]): (edit: Edit) => number | undefined {
  const root: Ranks = { rank: 0, isWhole: false, parts: new Map() };
  places.forEach(({ path }, rank) => {
    let node = root;
    for (const key of upToList(path)) {
      const next = node.parts.get(key) ?? { rank, isWhole: false, parts: new Map() };
      node.parts.set(key, next);
      node = next;
    }
    node.isWhole = true;
  });
  const step = (node: Ranks | undefined, key: string): Ranks | undefined =>
    node?.isWhole ? node : node?.parts.get(key);
  return ({ path }) => upToList(path).reduce(step, root)?.rank;
}
