import { isSecret } from '../../draft/string-data.js';
import { type Path, child } from '../../json/path.js';
import { type Json, isList, isNode } from '../../json/value.js';
import type { Write } from './write.js';

/** What a write started from, and what it asked for. */
export type Sent = Pick<Write, 'server' | 'value'>;

/** A value in the written object. List items are counted from 0. */
export interface Place {
  readonly path: readonly (string | number)[];
  readonly value: Json;
}

// No real field is spelled longer, and reading one takes a look-up for each dot.
const MAX_FIELD_CHARS = 1000;

/** The path of a field as the server spells it, such as `spec.ports[0].port`. */
export function findField(sent: Sent, field: string, mayBeAbsent = false): Path | undefined {
  if (!field || field.length > MAX_FIELD_CHARS) return undefined;
  // The server reports a key of stringData under data, and a template's labels without their metadata.
  const typed = isSecret(sent.server) ? field.replace(/^data/, 'stringData') : field;
  const inMetadata = field.replace(/\.(labels|annotations)$/, '.metadata.$1');
  return (
    follow(sent.value, `.${typed}`) ??
    follow(sent.value, `.${field}`) ??
    follow(sent.value, `.${inMetadata}`) ??
    (mayBeAbsent ? follow(sent.value, `.${field}`, true) : follow(sent.server, `.${field}`))
  );
}

/** The server does not escape dots in keys, so its spelling can be read only against the object. */
function follow(node: unknown, field: string, mayBeAbsent = false): Path | undefined {
  if (!field) return [];
  const steps = firstSteps(field).map(([key, rest]) => [isList(node) ? Number(key) : key, rest] as const);
  for (const [segment, rest] of steps) {
    const next = child(node, segment);
    const path = next === undefined ? undefined : follow(next, rest, mayBeAbsent);
    if (path) return [segment, ...path];
  }
  const [shortest] = steps;
  if (!mayBeAbsent || !shortest?.[0] || isList(node)) return undefined;
  const path = follow(undefined, shortest[1], true);
  return path && [shortest[0], ...path];
}

/** Each way to read the start of a field, shortest first: `.a.b` begins with the key `a` or the key `a.b`. */
function firstSteps(field: string): [key: string, rest: string][] {
  const bracketed = field.startsWith('[');
  const ends = Array.from(field.matchAll(bracketed ? /\](?=[.[]|$)/g : /[.[]|$/g), ({ index }) => index);
  return ends
    .filter((end) => end > 0)
    .map((end) => [field.slice(1, end), field.slice(bracketed ? end + 1 : end)]);
}

/** The values that a write brings, with the maps and lists around them, parents first. */
export function writtenPlaces({ server, value }: Sent): Place[] {
  const places: Place[] = [];
  const visit = (before: unknown, after: unknown, path: Place['path']): void => {
    if (after === before || after === undefined) return;
    places.push({ path, value: after as Json });
    if (!isNode(after)) return;
    for (const key of isList(after) ? after.keys() : Object.keys(after)) {
      visit(child(before, key), child(after, key), [...path, key]);
    }
  };
  visit(server, value, []);
  return places;
}
