import { KrmError } from '../../api/error.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { equal } from '../../json/equal.js';
import { readPath } from '../../json/path.js';
import { deepFreeze } from '../../json/share.js';
import { type Json, type JsonMap, isList, isMap, member } from '../../json/value.js';

const KIND = 'x-kubernetes-group-version-kind';
const SCHEMAS = '#/components/schemas/';

// The deepest built-in schema has fewer than 50 levels.
const MAX_LEVELS = 512;

/** The schema of a scope's kind, from the OpenAPI v3 document of its group and version, with no `$ref` left. */
export function schemaIn(document: unknown, { group, version, resource }: Scope): JsonMap {
  const schemas = readPath(document, ['components', 'schemas']);
  if (!isMap(schemas)) throw new KrmError('UNEXPECTED_RESPONSE', 'The server sent no OpenAPI v3 document.');
  // Schemas are marked with their kind. Only the operations say which kind a plural stands for.
  const collection = `/${group ? `apis/${group}` : 'api'}/${version}/${resource}`;
  const kind = readPath(document, ['paths', collection, 'get', KIND]);
  const name = Object.keys(schemas).find((key) => {
    const kinds = member(schemas[key], KIND);
    return isList(kinds) && kinds.some((other) => equal(other, kind));
  });
  if (name === undefined) {
    throw new KrmError('NOT_FOUND', `The server's OpenAPI document has no schema for ${resource} yet.`);
  }
  return resolver(schemas)({ $ref: SCHEMAS + name }, 0) as JsonMap;
}

/** Each named schema is resolved once and shared. Where one contains itself, the inner one allows anything. */
function resolver(schemas: JsonMap): (node: Json, level: number) => Json {
  const resolved = new Map<string, Json>();
  const named = (name: string, level: number): Json => {
    if (!resolved.has(name)) {
      resolved.set(name, {});
      resolved.set(name, resolve(member(schemas, name) ?? {}, level));
    }
    return resolved.get(name) ?? {};
  };
  const resolve = (node: Json, level: number): Json => {
    if (level > MAX_LEVELS)
      throw new KrmError('TOO_LARGE', `The schema is deeper than ${MAX_LEVELS} levels.`);
    if (isList(node)) return deepFreeze(node.map((item) => resolve(item, level + 1)));
    if (!isMap(node)) return node;
    // A reference that has a description or a default beside it is wrapped in an allOf of one.
    const wrapped = isList(node.allOf) && node.allOf.length === 1 ? referenceIn(node.allOf[0]) : undefined;
    const name = wrapped ?? referenceIn(node);
    const own = Object.entries(node)
      .filter(([key]) => name === undefined || key !== (wrapped ? 'allOf' : '$ref'))
      .map(([key, value]): [string, Json] => [key, resolve(value, level + 1)]);
    const target = name === undefined ? {} : (named(name, level + 1) as JsonMap);
    return deepFreeze({ ...target, ...Object.fromEntries(own) });
  };
  return resolve;
}

function referenceIn(node: Json | undefined): string | undefined {
  const reference = member(node, '$ref');
  return typeof reference === 'string' && reference.startsWith(SCHEMAS)
    ? reference.slice(SCHEMAS.length)
    : undefined;
}
