import { KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { equal } from '../../json/equal.js';
import { type ItemSelector, type Path, child, readPath } from '../../json/path.js';
import { type Field, type Json, type JsonList, isList, isMap, member } from '../../json/value.js';
import type { ListOrder, ListRules } from './list-rules.js';
import { groupBy } from '../overlay.js';
import type { EditPolicy } from '../policy/policy.js';

/** The fields that identify the items of the list at `path`, or `undefined` for a list that is one value. */
export type ListKeys = (
  path: Path,
  object: { readonly apiVersion: string; readonly kind: string },
) => readonly string[] | undefined;

/** Makes a policy merge lists by key. Where `listKeys` has no answer, the keys that the policy had still apply. */
export function withKeyedLists(policy: EditPolicy, listKeys: ListKeys): EditPolicy {
  if (typeof listKeys !== 'function') {
    throw new KrmError(
      'INVALID_ARGUMENT',
      "Expected a function from a list's path to its keys, such as ['name'].",
    );
  }
  return {
    isEditable: (path) => policy.isEditable(path),
    lists: listRules((object, path) => listKeys(path, object) ?? policy.lists?.keysAt(object, path)),
  };
}

function listRules(keysAt: ListRules['keysAt']): ListRules {
  const selectors = (object: KrmObject, path: Path, list: Field): ItemSelector[] | undefined =>
    selectorsOf(list, keysAt(object, path));
  return {
    keysAt,
    parts(object, path, base, value) {
      const keys = keysAt(object, path) ?? [];
      const [before, after] = [selectorsOf(base, keys), selectorsOf(value, keys)];
      if (!before || !after) return undefined;
      const segments = groupBy([...before, ...after], (selector) => selector).map(([selector]) => selector);
      const unmoved = segments.filter((selector) => child(value, selector) !== undefined);
      return { segments, order: equal(unmoved, after) ? undefined : orderBy(keys) };
    },
    lostFooting(server, { path, order }) {
      let parent: Field = server as Json;
      for (const [depth, segment] of (order ? [...path, 0] : path).entries()) {
        const above = path.slice(0, depth);
        const itemVanished = parent === undefined && typeof above.at(-1) === 'object';
        const fits = typeof segment === 'string' ? isMap(parent ?? {}) : selectors(server, above, parent);
        if (itemVanished || !fits) return above;
        parent = child(parent, segment);
      }
      return undefined;
    },
    keyedPath: (server: KrmObject, draft: KrmObject, path: Path) =>
      path.reduce<Path>((parent, segment) => {
        if (typeof segment === 'string') return [...parent, segment];
        const item = readPath(draft, [...parent, segment]) ?? readPath(server, [...parent, segment]);
        const keyed = item !== undefined && selectors(server, parent, readPath(draft, parent));
        return [...parent, (keyed ? selectors(server, parent, [item])?.[0] : undefined) ?? segment];
      }, []),
  };
}

// Items are found by searching, so merging a list by key takes the square of its length.
const MAX_KEYED_ITEMS = 1000;

/** The selector of each item, or `undefined` when keys are unknown, missing or repeated. No list is an empty one. */
function selectorsOf(list: Json = [], keys: readonly string[] = []): ItemSelector[] | undefined {
  if (!isList(list) || keys.length === 0 || list.length > MAX_KEYED_ITEMS) return undefined;
  const selectors = list.map((item) =>
    Object.fromEntries(keys.map((key) => [key, member(item, key) ?? null])),
  );
  const complete = selectors.every((selector) =>
    Object.values(selector).every((key) => typeof key !== 'object'),
  );
  return complete && new Set(idsOf(list, keys)).size === list.length
    ? (selectors as ItemSelector[])
    : undefined;
}

function orderBy(keys: readonly string[]): ListOrder {
  const keepsOrder = (a: Field, b: Field): boolean => {
    const [left, right] = [idsOf(a, keys), idsOf(b, keys)];
    return equal(
      left.filter((id) => right.includes(id)),
      right.filter((id) => left.includes(id)),
    );
  };
  return {
    same: (a, b) => equal(selectorsOf(a, keys), selectorsOf(b, keys)),
    clashes: (base, mine, theirs) => !keepsOrder(base, theirs) && !keepsOrder(mine, theirs),
    fits: (list) => selectorsOf(list, keys) !== undefined,
    arrange: (items, model) => arrange(items, idsOf(items, keys), idsOf(model, keys)),
  };
}

/**
 * An item that is not `wanted` anywhere comes after all that preceded it, since later items, such as environment
 * variables, can refer to earlier ones.
 */
function arrange(items: JsonList, ids: readonly string[], wanted: readonly string[]): JsonList {
  let latest = -1;
  const ranked = items.map((item, index) => {
    const rank = wanted.indexOf(ids[index] ?? '');
    latest = Math.max(latest, rank);
    return { item, rank: rank < 0 ? latest + 0.5 : rank };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

function idsOf(list: Field, keys: readonly string[]): string[] {
  return isList(list) ? list.map((item) => JSON.stringify(keys.map((key) => member(item, key)))) : [];
}
