import type { KrmObject } from '../../api/kubernetes/object.js';
import { newerOf } from '../newer-of.js';

/** One of the lists that are merged. */
interface Part {
  readonly position: number;
  objects: readonly KrmObject[];
  /** What it adds to the merged list: its objects that no earlier part has. Kept until one comes or goes. */
  shown: KrmObject[] | undefined;
}

/** One object, in all the parts that have it. */
interface Slot {
  /** In the order of the parts. */
  copies: readonly { readonly part: Part; object: KrmObject }[];
  /** Its place in the `shown` of its first part. */
  index: number;
}

/**
 * Merges lists of objects, again and again. Each object appears once, at its newest, where it first occurs.
 * Only the lists that changed since the last time are walked; the rest are just copied.
 */
export class ObjectMerger {
  readonly #parts: Part[] = [];
  readonly #slots = new Map<string, Slot>();

  merge(lists: readonly (readonly KrmObject[])[]): KrmObject[] {
    for (const part of this.#parts.splice(lists.length)) this.#update(part, []);
    lists.forEach((objects, position) => {
      const part = (this.#parts[position] ??= { position, objects: [], shown: undefined });
      if (objects !== part.objects) this.#update(part, objects);
    });
    return ([] as KrmObject[]).concat(...this.#parts.map((part) => (part.shown ??= this.#shownBy(part))));
  }

  // A store keeps its order and adds at the end, so one pass over both lists finds what changed.
  #update(part: Part, objects: readonly KrmObject[]): void {
    let next = 0;
    for (const previous of part.objects) {
      const object = objects[next];
      if (object === previous) {
        next++;
      } else if (object?.metadata.uid === previous.metadata.uid) {
        this.#replace(part, object);
        next++;
      } else {
        this.#remove(part, previous);
      }
    }
    for (const object of objects.slice(next)) this.#add(part, object);
    part.objects = objects;
  }

  #replace(part: Part, object: KrmObject): void {
    const slot = this.#slotOf(object);
    for (const copy of slot.copies) if (copy.part === part) copy.object = object;
    const shown = slot.copies[0]?.part.shown;
    if (shown) shown[slot.index] = newestIn(slot);
  }

  #add(part: Part, object: KrmObject): void {
    const others = this.#slots.get(object.metadata.uid)?.copies ?? [];
    const copies = others.concat({ part, object }).sort((a, b) => a.part.position - b.part.position);
    this.#slots.set(object.metadata.uid, { copies, index: 0 });
    for (const copy of copies) copy.part.shown = undefined;
  }

  #remove(part: Part, object: KrmObject): void {
    const slot = this.#slotOf(object);
    for (const copy of slot.copies) copy.part.shown = undefined;
    slot.copies = slot.copies.filter((copy) => copy.part !== part);
    if (slot.copies.length === 0) this.#slots.delete(object.metadata.uid);
  }

  #shownBy(part: Part): KrmObject[] {
    const shown: KrmObject[] = [];
    for (const object of part.objects) {
      const slot = this.#slotOf(object);
      if (slot.copies[0]?.part === part) slot.index = shown.push(newestIn(slot)) - 1;
    }
    return shown;
  }

  #slotOf(object: KrmObject): Slot {
    return this.#slots.get(object.metadata.uid) as Slot;
  }
}

function newestIn({ copies }: Slot): KrmObject {
  return copies.map(({ object }) => object).reduce(newerOf);
}
