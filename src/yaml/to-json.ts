import { type Pair, type Scalar, type YAMLMap, isAlias, isMap, isNode, isScalar, isSeq } from 'yaml';
import { textOfBase64 } from '../editor/base64.js';
import {
  type Json,
  type JsonList,
  type JsonMap,
  MAX_DEPTH,
  isList,
  isMap as isJsonMap,
} from '../json/value.js';
import { withEmptyTexts, withoutNulls } from './nulls.js';
import { Unreadable } from './problem.js';
import { readPlainScalar } from './scalars.js';

/** The longest text accepted, before and after its aliases are expanded. The API server takes no larger body. */
export const MAX_TEXT_CHARS = 3 * 2 ** 20;

const TAG_TYPES: Readonly<Record<string, readonly string[]>> = {
  'tag:yaml.org,2002:null': ['object'],
  'tag:yaml.org,2002:bool': ['boolean'],
  'tag:yaml.org,2002:int': ['bigint'],
  'tag:yaml.org,2002:float': ['number', 'bigint'],
};

/** A value, with the characters and levels that it takes once its aliases are expanded. */
interface Measured {
  readonly value: Json;
  readonly size: number;
  readonly depth: number;
}

/** Where a node begins. */
export function offsetOf(node: unknown): number {
  return isNode(node) ? (node.range?.[0] ?? 0) : 0;
}

/**
 * The value of a parsed node, as kubectl reads it. A member that is null is empty in a map of text. Elsewhere it is
 * absent, unless `keepNulls` is set.
 */
export function toJson(root: unknown, { keepNulls = false } = {}): Json {
  const anchors = new Map<string, Measured>();
  let aliasedChars = 0;
  const nulls = { found: false };

  const convert = (node: unknown): Measured => {
    if (isAlias(node)) {
      const anchored = anchors.get(node.source);
      // Counted as they come, because "<<" copies a map before the size of its parent is known.
      aliasedChars += anchored?.size ?? 0;
      if (aliasedChars > MAX_TEXT_CHARS) throw tooLarge(node);
      if (anchored) return anchored;
      throw new Unreadable(
        'This alias has no anchor before it. Quote text that begins with "*".',
        offsetOf(node),
      );
    }
    const result = isMap(node)
      ? convertMap(node)
      : isSeq(node)
        ? convertList(node.items)
        : convertScalar(node);
    nulls.found ||= result.value === null;
    if (result.size > MAX_TEXT_CHARS) throw tooLarge(node);
    if (result.depth > MAX_DEPTH) throw tooDeep(offsetOf(node));
    if (isNode(node) && node.anchor) anchors.set(node.anchor, result);
    return result;
  };

  const convertList = (nodes: readonly unknown[]): Measured => {
    const items = nodes.map(convert);
    return enclosing(
      items.map(({ value }) => value),
      items,
    );
  };

  const convertMap = ({ items }: YAMLMap): Measured => {
    // Without a prototype, `__proto__` is a key like any other, and a large map fills faster.
    const members = Object.create(null) as Record<string, Json>;
    // The keys that only "<<" has set. The map may set each once more.
    const merged = new Set<string>();
    const parts = items.map((pair) => {
      const { value, size, depth } = convert(pair.value);
      const key = isMerge(pair) ? undefined : keyOf(pair);
      if (key === undefined) {
        for (const [name, member] of mergeSources(value, pair).flatMap((source) => Object.entries(source))) {
          if (!(name in members)) merged.add(name);
          members[name] = member;
        }
      } else if (key in members && !merged.delete(key)) {
        throw new Unreadable('This key appears twice in its map. Remove one of the two.', offsetOf(pair.key));
      } else {
        members[key] = value;
      }
      return { value, size: size + (key?.length ?? 0), depth };
    });
    return enclosing(Object.setPrototypeOf(members, Object.prototype) as JsonMap, parts);
  };

  const { value } = convert(root);
  if (!nulls.found) return value;
  return keepNulls ? withEmptyTexts(value) : withoutNulls(withEmptyTexts(value));
}

/** The error for nesting past the limit. */
export function tooDeep(offset: number): Unreadable {
  return new Unreadable(`The text is nested deeper than ${MAX_DEPTH} levels.`, offset);
}

function tooLarge(node: unknown): Unreadable {
  return new Unreadable('Aliases expand to more than 3 MiB.', offsetOf(node));
}

/** A pair's key as kubectl spells it in JSON, where `on` becomes "true" and `0x10` becomes "16". */
export function keyOf({ key }: Pair): string {
  const value = isScalar(key) ? readScalar(key) : null;
  if (value === null || Number.isNaN(value))
    throw new Unreadable('A key must be text. Put it in quotes.', offsetOf(key));
  return String(value);
}

function isMerge({ key }: Pair): boolean {
  return isScalar(key) && key.type === 'PLAIN' && key.source === '<<';
}

/** In the order in which to apply them: of several, the first wins. */
function mergeSources(value: Json, { key }: Pair): readonly JsonMap[] {
  const sources = isList(value) ? value.toReversed() : [value];
  if (sources.every(isJsonMap)) return sources;
  throw new Unreadable('"<<" takes a map or a list of maps.', offsetOf(key));
}

function enclosing(value: JsonList | JsonMap, parts: readonly Measured[]): Measured {
  return {
    value: Object.freeze(value),
    size: parts.reduce((sum, { size }) => sum + size, 1),
    depth: 1 + parts.reduce((most, { depth }) => Math.max(most, depth), 0),
  };
}

function convertScalar(node: unknown): Measured {
  const read = isScalar(node) ? readScalar(node) : null;
  if (Number.isNaN(read))
    throw new Unreadable('JSON has no infinity or NaN. Quote it to mean text.', offsetOf(node));
  if (typeof read === 'bigint' && String(Number(read)) !== String(read)) {
    throw new Unreadable(
      'This integer is above 2^53 and would be rounded. Quote it to mean text.',
      offsetOf(node),
    );
  }
  const value = typeof read === 'bigint' || typeof read === 'number' ? Number(read) || 0 : read;
  return { value, size: typeof value === 'string' ? value.length + 1 : 1, depth: 0 };
}

function readScalar(node: Scalar): ReturnType<typeof readPlainScalar> {
  const { tag, source = '' } = node;
  if (tag === undefined) return node.type === 'PLAIN' ? readPlainScalar(source) : source;
  if (tag === 'tag:yaml.org,2002:str') return source;
  if (tag === 'tag:yaml.org,2002:binary') return readBinary(node);
  const value = readPlainScalar(source);
  if (Object.hasOwn(TAG_TYPES, tag) && TAG_TYPES[tag]?.includes(typeof value)) return value;
  throw new Unreadable(
    'This tag is unknown or does not fit. Quote text that begins with "!".',
    offsetOf(node),
  );
}

/** kubectl takes the bytes for text. It would replace those that are not UTF-8, and so lose them. */
function readBinary(node: Scalar): string {
  const text = textOfBase64(node.source ?? '');
  if (text !== undefined) return text;
  throw new Unreadable(
    '!!binary takes base64 of UTF-8 text. Other bytes go without the tag, in binaryData or the data of a Secret.',
    offsetOf(node),
  );
}
