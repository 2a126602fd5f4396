import { utf8Bytes } from '../../api/bytes.js';
import { isDnsSubdomain, isLabelKey, isLabelValue } from '../../api/kubernetes/label-selector.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { equal } from '../../json/equal.js';
import type { ResourceType } from '../resource-types.js';
import { type FieldError, forbiddenValue, invalidValue } from './refusal.js';

type Strings = Readonly<Record<string, string>>;

const MAX_ANNOTATION_BYTES = 256 * 1024;
const MAX_DATA_BYTES = 1024 * 1024;

/** What the server would refuse in the metadata of any object, and in a ConfigMap or a Secret. */
export function validate(type: ResourceType, object: KrmObject, old: KrmObject | undefined): FieldError[] {
  const holdsData = type.apiVersion === 'v1' && (type.kind === 'ConfigMap' || type.kind === 'Secret');
  return [
    ...(old ? changeErrors(object, old) : nameErrors(type, object.metadata.name)),
    ...labelErrors(object),
    ...(holdsData ? dataErrors(object, old) : []),
  ];
}

function* nameErrors({ group }: ResourceType, name: string | undefined): Generator<FieldError> {
  const field = 'metadata.name';
  if (!name) {
    yield {
      reason: 'FieldValueRequired',
      field,
      message: 'Required value: name or generateName is required',
    };
  } else if (group === 'rbac.authorization.k8s.io') {
    if (/^\.\.?$|[/%]/.test(name))
      yield invalidValue(field, name, "may not be '.' or '..', or contain '/' or '%'");
  } else if (!isDnsSubdomain(name)) {
    yield invalidValue(field, name, 'must be a lowercase RFC 1123 subdomain');
  }
}

function* changeErrors({ metadata }: KrmObject, { metadata: old }: KrmObject): Generator<FieldError> {
  for (const key of ['uid', 'deletionTimestamp'] as const) {
    if (metadata[key] !== old[key])
      yield invalidValue(`metadata.${key}`, metadata[key], 'field is immutable');
  }
  if (old.deletionTimestamp && metadata.finalizers?.some((name) => !old.finalizers?.includes(name))) {
    yield forbiddenValue(
      'metadata.finalizers',
      'no new finalizers can be added if the object is being deleted',
    );
  }
}

function* labelErrors({ metadata: { labels = {}, annotations = {} } }: KrmObject): Generator<FieldError> {
  const rule =
    "must be at most 63 letters, digits, '-', '_' or '.', and start and end with a letter or digit";
  for (const [key, value] of Object.entries(labels)) {
    if (!isLabelKey(key)) yield invalidValue('metadata.labels', key, `name part ${rule}`);
    if (!isLabelValue(value))
      yield invalidValue('metadata.labels', value, `a label that is not empty ${rule}`);
  }
  for (const key of Object.keys(annotations)) {
    if (!isLabelKey(key.toLowerCase())) yield invalidValue('metadata.annotations', key, `name part ${rule}`);
  }
  if (utf8Bytes(Object.entries(annotations).flat().join('')).length > MAX_ANNOTATION_BYTES) {
    yield tooLong('metadata.annotations', MAX_ANNOTATION_BYTES);
  }
}

function* dataErrors(object: KrmObject, old: KrmObject | undefined): Generator<FieldError> {
  const secret = object.kind === 'Secret';
  let bytes = 0;
  for (const field of ['data', 'binaryData']) {
    for (const [key, value] of Object.entries((object[field] ?? {}) as Strings)) {
      bytes += (secret || field === 'binaryData' ? atob(value) : utf8Bytes(value)).length;
      if (/^(?!\.$|\.\.)[\w.-]{1,253}$/.test(key)) continue;
      const rule = "a valid config key must consist of alphanumeric characters, '-', '_' or '.'";
      yield invalidValue(`${field}[${key}]`, key, rule);
    }
  }
  if (bytes > MAX_DATA_BYTES) yield tooLong(secret ? 'data' : '[]', MAX_DATA_BYTES);
  if (old && object.type !== old.type) yield invalidValue('type', object.type, 'field is immutable');
  for (const field of old?.immutable ? ['immutable', 'data', 'binaryData'] : []) {
    if (!equal(object[field], old?.[field]))
      yield forbiddenValue(field, 'field is immutable when `immutable` is set');
  }
}

function tooLong(field: string, limit: number): FieldError {
  return { reason: 'FieldValueTooLong', field, message: `Too long: may not be more than ${limit} bytes` };
}
