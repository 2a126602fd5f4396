import { equal } from '../../json/equal.js';
import { fromPointer } from '../../json/pointer.js';
import { type Json, type JsonMap, isList, isMap, member, setMember } from '../../json/value.js';
import { Refusal } from './refusal.js';

const STRING_LITERAL = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g;

const MAX_OPERATIONS = 10_000;

/**
 * Applies a JSON Patch (RFC 6902) as the API server does. It takes the patch's text as well, because the
 * server's `test` compares strings as they are spelled, against Go's spelling of the stored value.
 */
export function applyJsonPatch(document: Json, operations: Json | undefined, text: string): Json {
  if (!isList(operations) || !operations.every(isMap)) {
    throw new Refusal(400, 'error decoding patch: a JSON Patch is a list of operations');
  }
  if (operations.length > MAX_OPERATIONS) {
    throw new Refusal(413, `The allowed maximum operations in a JSON patch is ${MAX_OPERATIONS}`);
  }
  const spelled = spellings(text) as readonly JsonMap[];
  return operations.reduce<Json>((result, step, at) => apply(result, step, spelled[at]?.value), document);
}

function apply(document: Json, operation: JsonMap, spelledValue: Json = null): Json {
  const path = pathOf(operation.path);
  const { op, value = null } = operation;
  if (op === 'add' || op === 'replace' || op === 'remove') return edit(document, path, op, value);
  if (op === 'test') {
    // An absent key passes a test for null, provided that its parent exists.
    return equal(spellings(goJson(read(document, path) ?? null)), spelledValue) ? document : fail();
  }
  if (op !== 'copy' && op !== 'move') return fail();
  const from = pathOf(operation.from);
  const moved = read(document, from) ?? null;
  return edit(op === 'move' ? edit(document, from, 'remove', null) : document, path, 'add', moved);
}

function read(document: Json, path: readonly string[]): Json | undefined {
  return path.reduce<Json | undefined>((parent, key) => {
    if (isList(parent)) return parent[indexOf(key, parent.length)];
    return isMap(parent) ? member(parent, key) : fail();
  }, document);
}

function edit(parent: Json | undefined, [key, ...below]: readonly string[], op: string, value: Json): Json {
  if (key === undefined) return op === 'replace' ? value : fail();
  if (isList(parent)) {
    const inserting = op === 'add' && !below.length;
    const at = inserting && key === '-' ? parent.length : indexOf(key, parent.length + Number(inserting));
    const items = below.length ? [edit(parent[at], below, op, value)] : op === 'remove' ? [] : [value];
    return [...parent.slice(0, at), ...items, ...parent.slice(inserting ? at : at + 1)];
  }
  if (!isMap(parent)) return fail();
  const result = { ...parent };
  if (below.length) setMember(result, key, edit(member(parent, key), below, op, value));
  // Against the RFC, `replace` adds a key that is missing.
  else if (op !== 'remove') setMember(result, key, value);
  else if (Object.hasOwn(parent, key)) Reflect.deleteProperty(result, key);
  else fail();
  return result;
}

function pathOf(pointer: Json | undefined): string[] {
  return typeof pointer === 'string' && /^(\/|$)/.test(pointer) ? fromPointer(pointer) : fail();
}

/** A negative index counts from the end. */
function indexOf(key: string, length: number): number {
  const index = /^-?\d+$/.test(key) ? Number(key) : NaN;
  return index >= -length && index < length ? (index + length) % length : fail();
}

/** Parses JSON, but leaves each string value as it is spelled, quotes and escapes included. */
function spellings(text: string): Json {
  const quoted = text.replace(STRING_LITERAL, (whole, literal: string, colon?: string) =>
    colon ? whole : JSON.stringify(literal),
  );
  return JSON.parse(quoted) as Json;
}

function goJson(value: Json): string {
  return JSON.stringify(value).replace(
    /[<>&\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The server gives the same answer whichever operation failed, and why. */
function fail(): never {
  throw new Refusal(422, 'the server rejected our request due to an error in our request', { details: {} });
}
