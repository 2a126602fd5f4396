import { utf8Bytes } from '../../api/bytes.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { type Json, type JsonMap, isList, isMap } from '../../json/value.js';
import type { ResourceType } from '../resource-types.js';

/** An object as the server reads it, and what it had to leave out or could not read. */
export interface Decoded {
  readonly object: KrmObject;
  readonly unknownFields: readonly string[];
  readonly malformed: string | undefined;
}

/** The type of a field. `bytes` is a map of base64, and `any` is not checked. */
type Shape = 'string' | 'strings' | 'string-list' | 'bytes' | 'boolean' | 'list' | 'any';

type Fields = Readonly<Record<string, Shape>>;

const METADATA: Fields = {
  name: 'string',
  generateName: 'string',
  namespace: 'string',
  selfLink: 'string',
  uid: 'string',
  resourceVersion: 'string',
  generation: 'any',
  creationTimestamp: 'string',
  deletionTimestamp: 'string',
  deletionGracePeriodSeconds: 'any',
  labels: 'strings',
  annotations: 'strings',
  finalizers: 'string-list',
  ownerReferences: 'list',
  managedFields: 'list',
};

const COMMON: Fields = { apiVersion: 'string', kind: 'string', metadata: 'any', immutable: 'boolean' };

// The fake has a schema for these two kinds only, because editors meet them most.
const SCHEMAS: Readonly<Record<string, Fields>> = {
  'v1 ConfigMap': { ...COMMON, data: 'strings', binaryData: 'bytes' },
  'v1 Secret': { ...COMMON, data: 'bytes', stringData: 'strings', type: 'string' },
};

/** Reads a body as an object of a type: unknown and empty fields go, and `stringData` moves to `data`. */
export function decodeObject(type: ResourceType, body: JsonMap): Decoded {
  const unknownFields: string[] = [];
  let malformed: string | undefined;

  const keepKnown = (map: Json | undefined, fields: Fields, prefix: string): JsonMap => {
    if (!isMap(map)) {
      if (map !== undefined && map !== null) malformed ??= 'metadata must be a map';
      return {};
    }
    const known = Object.entries(map).filter(([key, value]) => {
      const shape = Object.hasOwn(fields, key) ? fields[key] : undefined;
      if (!shape) unknownFields.push(prefix + key);
      if (!shape || value === null) return false;
      if (!fits(value, shape)) malformed ??= `${prefix}${key} has a value of the wrong type or encoding`;
      return value !== '' && (typeof value !== 'object' || Object.keys(value).length > 0);
    });
    return Object.fromEntries(known);
  };

  const schema = SCHEMAS[`${type.apiVersion} ${type.kind}`];
  const content = schema ? keepKnown(body, schema, '') : body;
  const metadata = keepKnown(body.metadata, METADATA, 'metadata.');
  const whole = { kind: type.kind, apiVersion: type.apiVersion, ...content, metadata };
  const object = schema?.stringData && !malformed ? withSecretDefaults(whole) : whole;
  return { object: object as unknown as KrmObject, unknownFields, malformed };
}

function fits(value: Json, shape: Shape): boolean {
  const isString = (item: Json): item is string => typeof item === 'string';
  switch (shape) {
    case 'strings':
      return isMap(value) && Object.values(value).every(isString);
    case 'bytes':
      return isMap(value) && Object.values(value).every((item) => isString(item) && isBase64(item));
    case 'string-list':
      return isList(value) && value.every(isString);
    case 'list':
      return isList(value);
    default:
      return shape === 'any' || typeof value === shape;
  }
}

function isBase64(text: string): boolean {
  const compact = text.replace(/[\r\n]/g, '');
  return compact.length % 4 === 0 && /^[a-z\d+/]*={0,2}$/i.test(compact);
}

function withSecretDefaults({ stringData, ...secret }: JsonMap): JsonMap {
  const typed = { ...secret, type: secret.type ?? 'Opaque' };
  if (!isMap(stringData)) return typed;
  const encoded = Object.entries(stringData).map(
    ([key, text]) => [key, btoa(utf8Bytes(text as string))] as const,
  );
  return { ...typed, data: { ...(secret.data as JsonMap | undefined), ...Object.fromEntries(encoded) } };
}
