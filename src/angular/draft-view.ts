import type { Cause } from '../api/error.js';
import type { Conflict } from '../draft/review.js';
import { equal } from '../json/equal.js';
import { groupBy } from '../json/group-by.js';
import { type Path, child, indexOfItem, overlaps, readPath, startsWith } from '../json/path.js';
import { type Field, isList, member } from '../json/value.js';

/** A draft as forms see it. */
export interface DraftSource {
  state(): {
    readonly draft: unknown;
    readonly server: unknown;
    readonly conflicts: readonly Conflict[];
    readonly causes: readonly Cause[];
  };
  isEditable(path: Path): boolean;
  keyedPath(path: Path): Path;
  listKeys(path: Path): readonly string[];
}

/** What controls and field signals ask of a draft. Paths may name list items by index or by key. */
export class DraftView {
  readonly #source: DraftSource;

  constructor(source: DraftSource) {
    this.#source = source;
  }

  value(path: Path): Field {
    return readPath(this.#source.state().draft, path);
  }

  /** The server's value. A keyed item is found by its keys, since it may be at another index there. */
  stored(path: Path): Field {
    return readPath(this.#source.state().server, this.#source.keyedPath(path));
  }

  isChanged(path: Path): boolean {
    return !equal(this.value(path), this.stored(path));
  }

  /** False also inside a list item that is gone, which typing would otherwise bring back half made. */
  isEditable(path: Path): boolean {
    const item = path.slice(0, path.findLastIndex((segment) => typeof segment !== 'string') + 1);
    return this.#source.isEditable(path) && this.value(item) !== undefined;
  }

  /** The keys that the edit policy knows for a list. */
  listKeys(path: Path): readonly string[] {
    return this.#source.listKeys(path);
  }

  /** The conflicts at, above and below a path. */
  conflicts(path: Path): Conflict[] {
    return this.#source
      .state()
      .conflicts.filter((conflict) => overlaps(this.indexed(conflict.path), this.indexed(path)));
  }

  /** Why the server refused what is at or below a path. */
  causes(path: Path): Cause[] {
    return this.#source
      .state()
      .causes.filter((cause) => cause.path && startsWith(this.indexed(cause.path), this.indexed(path)));
  }

  /** One spelling for each place in the draft: with indexes, wherever the item is there. */
  indexed(path: Path): Path {
    let parent: unknown = this.#source.state().draft;
    return path.map((segment) => {
      const index = typeof segment === 'object' && isList(parent) ? indexOfItem(parent, segment) : -1;
      parent = child(parent, segment);
      return index < 0 ? segment : index;
    });
  }
}

/** For each item, the index of the earlier one with its keys, or -1. Without keys, items pair up in order. */
export function pairByKeys(
  items: readonly unknown[],
  earlier: readonly unknown[],
  keys: readonly string[],
): number[] {
  const idOf = (item: unknown): string => JSON.stringify(keys.map((key) => member(item, key) ?? ''));
  const unpaired = new Map(groupBy([...earlier.keys()], (index) => idOf(earlier[index])));
  return items.map((item) => unpaired.get(idOf(item))?.shift() ?? -1);
}
