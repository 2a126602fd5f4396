import { equal } from '../json/equal.js';
import { type Field, type Json, type JsonList, isList, isMap, member } from '../json/value.js';

/** Stands for two changes that cannot both be kept. */
export const UNMERGEABLE = Symbol('unmergeable');

type Merged = Field | typeof UNMERGEABLE;

/** The items from `from` up to `to` that differ between two lists, and those that take their place. */
export function changedRange(
  before: JsonList,
  after: JsonList,
): { from: number; to: number; items: JsonList } {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && equal(before[head], after[head])) head++;
  while (head + tail < shorter && equal(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  return { from: head, to: before.length - tail, items: after.slice(head, after.length - tail) };
}

/** Merges what one person changed in a text and in a form. At a single field the text, typed last, wins. */
export function merge(base: Field, text: Field, form: Field): Merged {
  if (equal(base, text)) return form;
  if (equal(base, form) || equal(text, form)) return text;
  if (isList(text) && isList(form)) return mergeLists(isList(base) ? base : [], text, form);
  if (!isMap(text) || !isMap(form)) return text;
  const entries = Object.keys({ ...text, ...form }).map(
    (key) => [key, merge(member(base, key), member(text, key), member(form, key))] as const,
  );
  if (entries.some(([, value]) => value === UNMERGEABLE)) return UNMERGEABLE;
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Json;
}

/** Without keys, an item is known only by its place, so nothing is merged into one that may have moved. */
function mergeLists(base: JsonList, text: JsonList, form: JsonList): Merged {
  const [typed, set] = [changedRange(base, text), changedRange(base, form)];
  const [first, second] = typed.to <= set.from ? [typed, set] : [set, typed];
  if (first.to <= second.from) {
    // Both sides may have added the same item.
    const names = new Set(first.items.map(nameOf));
    if (second.items.some((item) => names.has(nameOf(item)))) return UNMERGEABLE;
    const between = base.slice(first.to, second.from);
    return [base.slice(0, first.from), first.items, between, second.items, base.slice(second.to)].flat();
  }
  if (base.length !== text.length || base.length !== form.length) return UNMERGEABLE;
  const items = base.map((item, index) => {
    const sides = [text[index], form[index]];
    const contested = sides.every((side) => !equal(side, item));
    const inPlace =
      typed.items.length + set.items.length === 2 &&
      sides.every((side) => equal(member(side, 'name'), member(item, 'name')));
    return contested && !inPlace ? UNMERGEABLE : merge(item, sides[0], sides[1]);
  });
  return items.includes(UNMERGEABLE) ? UNMERGEABLE : (items as JsonList);
}

function nameOf(item: Json): string {
  return JSON.stringify(member(item, 'name') ?? item);
}
