import { utf8Bytes } from '../../api/bytes.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { type Json, isList, isMap, member } from '../../json/value.js';
import type { Hooks } from '../hooks.js';
import { type FakeRequest, mediaType } from '../request.js';
import type { ResourceType } from '../resource-types.js';
import { admission } from './admission.js';
import { decodeObject } from './decode.js';
import { PATCH_TYPES, patched } from './patch.js';
import {
  Refusal,
  conflict,
  detailsOf,
  forbiddenValue,
  invalid,
  invalidOption,
  invalidValue,
  notFound,
} from './refusal.js';
import { represent, representationOf } from './representation.js';
import { scaleOf, scaled } from './scale.js';
import type { Storage } from './storage.js';
import { type Write, createObject, deleteObject, updateObject } from './writes.js';

/** What a write request is answered from. `warnings` collects the response's Warning headers. */
export interface WriteContext {
  readonly storage: Storage;
  readonly hooks: Hooks;
  readonly type: ResourceType;
  readonly namespaces: ResourceType;
  readonly request: FakeRequest;
  readonly warnings: string[];
}

const MAX_BODY_BYTES = 3 * 1024 * 1024;

/** Carries out a POST, PUT, PATCH or DELETE, and returns the body of its answer. */
export function answerWrite(context: WriteContext): object {
  const { storage, type, namespaces, request } = context;
  const { verb, namespace, name = '' } = request;
  checkBody(request);
  const form = representationOf(request);
  const write = writeOf(context);
  if (verb === 'create') {
    const sent = readObject(context, request.body);
    if (namespace && !storage.get(namespaces, { name: namespace })) throw notFound(namespaces, namespace);
    return represent(createObject(write, sent), form);
  }
  const old = storage.get(type, { namespace, name });
  if (!old) throw notFound(type, name);
  if (verb === 'delete') {
    checkPreconditions(type, old, member(request.body, 'preconditions'));
    const { object, gone } = deleteObject(write, old);
    if (!gone || type.returnsDeleted) return represent(object, form);
    const details = { ...detailsOf(type, name), uid: old.metadata.uid };
    return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', details };
  }
  if (request.subresource === 'scale') {
    const scale = verb === 'patch' ? patched(scaleOf(old), request) : request.body;
    return scaleOf(updateObject(write, old, scaled(type, old, scale)));
  }
  const sent = readObject(context, verb === 'patch' ? patched(old, request) : request.body);
  if (verb === 'update') checkPreconditions(type, old, { uid: sent.metadata.uid || null });
  return represent(updateObject(write, old, sent), form);
}

function checkBody(request: FakeRequest): void {
  const { verb, text, body } = request;
  const accepted = verb === 'patch' ? PATCH_TYPES : ['application/json', ''];
  if ((text || verb !== 'delete') && !accepted.includes(mediaType(request))) {
    const types = accepted.filter(Boolean).join(', ');
    throw new Refusal(
      415,
      `the body of the request was in an unknown format - accepted media types include: ${types}`,
    );
  }
  if (text.length > MAX_BODY_BYTES || utf8Bytes(text).length > MAX_BODY_BYTES) {
    throw new Refusal(413, `Request entity too large: limit is ${MAX_BODY_BYTES}`);
  }
  if (text && body === undefined)
    throw new Refusal(400, 'the body is not valid JSON, or is nested too deeply');
}

function writeOf({ storage, hooks, type, request, warnings }: WriteContext): Write {
  const { verb, query, headers, body } = request;
  const options = `${verb.charAt(0).toUpperCase()}${verb.slice(1)}Options`;
  // A DELETE with a body takes its options from there alone, so `?dryRun=All` beside one really deletes.
  const dryRuns = verb === 'delete' && request.text ? member(body, 'dryRun') : query.dryRun;
  const modes = isList(dryRuns) ? dryRuns : dryRuns === undefined || dryRuns === null ? [] : [dryRuns];
  const unsupported = (field: string, supported: string): Refusal =>
    invalidOption(options, {
      reason: 'FieldValueNotSupported',
      field,
      message: `Unsupported value: supported values: ${supported}`,
    });
  if (modes.some((mode) => mode !== 'All')) throw unsupported('dryRun', '"All"');
  if (!['', 'Ignore', 'Strict', 'Warn'].includes(query.fieldValidation ?? '')) {
    throw unsupported('fieldValidation', '"", "Ignore", "Strict", "Warn"');
  }
  if (verb === 'patch' && query.force !== undefined) {
    throw invalidOption(options, forbiddenValue('force', 'may not be specified for non-apply patch'));
  }
  const { fieldManager = '' } = query;
  if (utf8Bytes(fieldManager).length > 128) {
    throw invalidOption(options, {
      reason: 'FieldValueTooLong',
      field: 'fieldManager',
      message: 'Too long: may not be more than 128 bytes',
    });
  }
  if (/\p{C}/u.test(fieldManager)) {
    throw invalidOption(options, invalidValue('fieldManager', fieldManager, 'must be printable'));
  }
  const dryRun = modes.length > 0;
  return {
    storage,
    type,
    request,
    dryRun,
    part: request.subresource === 'status' ? 'status' : 'main',
    manager: fieldManager || (headers['user-agent']?.split('/')[0] ?? 'unknown'),
    admit: hooks.admit && admission(hooks.admit, { type, request, dryRun, warnings }),
  };
}

/** Decodes what a client sent, or what its patch made, and checks it against the URL. */
function readObject({ type, request, warnings }: WriteContext, body: Json | undefined): KrmObject {
  const { verb, name, namespace, query } = request;
  const unreadable = (why: string): Refusal =>
    verb === 'patch'
      ? invalid({ group: '', kind: '' }, '', [invalidValue('patch', JSON.stringify(body), why)])
      : new Refusal(400, `the body cannot be handled as a ${type.kind}: ${why}`);
  if (!isMap(body)) throw unreadable('it is not a JSON object');
  if (type.custom && !body.kind) throw unreadable("Object 'Kind' is missing");
  const { object, unknownFields, malformed } = decodeObject(type, body);
  if (malformed) throw unreadable(malformed);
  if (object.kind !== type.kind || object.apiVersion !== type.apiVersion) {
    throw unreadable(`its kind and apiVersion must be ${type.kind} and ${type.apiVersion}`);
  }

  const notes = unknownFields.map((field) => `unknown field ${JSON.stringify(field)}`);
  if (notes.length && query.fieldValidation === 'Strict')
    throw unreadable(`strict decoding error: ${notes.join(', ')}`);
  if (query.fieldValidation !== 'Ignore') for (const note of notes) warnings.push(note);

  const { namespace: sentNamespace = namespace, ...metadata } = object.metadata;
  if (name && metadata.name !== name) {
    throw new Refusal(
      400,
      `the name of the object (${metadata.name}) does not match the name on the URL (${name})`,
    );
  }
  if (namespace && sentNamespace !== namespace) {
    throw new Refusal(
      400,
      'the namespace of the provided object does not match the namespace sent on the request',
    );
  }
  return { ...object, metadata: namespace ? { ...metadata, namespace } : metadata };
}

function checkPreconditions(
  type: ResourceType,
  { metadata }: KrmObject,
  preconditions: Json | undefined,
): void {
  for (const [key, label] of [
    ['uid', 'UID'],
    ['resourceVersion', 'ResourceVersion'],
  ] as const) {
    const expected = member(preconditions, key);
    if (typeof expected !== 'string' || expected === metadata[key]) continue;
    const why = `the ${label} in the precondition (${expected}) does not match the ${label} in record (${metadata[key]})`;
    throw conflict(type, metadata.name, why);
  }
}
