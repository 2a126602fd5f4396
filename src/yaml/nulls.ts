import { overlay } from '../json/overlay.js';
import { type Keys, readPath } from '../json/path.js';
import { deepFreeze } from '../json/share.js';
import { type Json, type JsonList, type JsonMap, isList, isMap, isNode, member } from '../json/value.js';

const METADATA_MAPS: readonly Keys[] = [
  ['metadata', 'labels'],
  ['metadata', 'annotations'],
];

const DATA_MAPS = new Map<unknown, readonly Keys[]>([
  ['ConfigMap', [['data'], ['binaryData']]],
  ['Secret', [['data'], ['stringData']]],
]);

/** In a map of text, the API server stores a null as "". This does so in an object, or in each of several. */
export function withEmptyTexts(value: Json): Json {
  if (isList(value)) return value.map(withEmptyTexts);
  if (!isMap(value)) return value;
  const [kind, items] = [member(value, 'kind'), member(value, 'items')];
  if (kind === 'List' && isList(items)) return { ...value, items: withEmptyTexts(items) };

  const dataMaps = member(value, 'apiVersion') === 'v1' ? DATA_MAPS.get(kind) : undefined;
  const empty = [...METADATA_MAPS, ...(dataMaps ?? [])].flatMap((path) => {
    const map = readPath(value, path);
    const keys = isMap(map) ? Object.keys(map).filter((key) => map[key] === null) : [];
    return keys.map((key) => ({ path: [...path, key], value: '' }));
  });
  // An overlay freezes its copies, and a frozen map is taken to be frozen throughout.
  return empty.length > 0 ? (overlay(deepFreeze(value), empty) as Json) : value;
}

// A keystroke leaves most of a draft as it was, and listing the keys of a large map is slow.
const results = /* @__PURE__ */ new WeakMap<object, Json>();

/** A value without the members that are null. What has none keeps its identity, and must not be changed later. */
export function withoutNulls(value: Json): Json {
  if (!isNode(value)) return value;
  const result = results.get(value) ?? (isList(value) ? listWithoutNulls(value) : mapWithoutNulls(value));
  results.set(value, result);
  return result;
}

function listWithoutNulls(list: JsonList): JsonList {
  const items = list.map(withoutNulls);
  return items.every((item, index) => item === list[index]) ? list : items;
}

function mapWithoutNulls(map: JsonMap): JsonMap {
  const keys = Object.keys(map);
  const isKept = (item: Json = null): boolean => item !== null && withoutNulls(item) === item;
  if (keys.every((key) => isKept(map[key]))) return map;
  const present = keys.filter((key) => map[key] !== null);
  return Object.fromEntries(present.map((key) => [key, withoutNulls(map[key] ?? null)]));
}
