import type { Path } from '../../json/path.js';
import { member } from '../../json/value.js';

/** The metadata that every resource may carry. */
export interface ObjectMeta {
  uid: string;
  name: string;
  resourceVersion: string;
  namespace?: string;
  generateName?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: {
    apiVersion: string;
    kind: string;
    name: string;
    uid: string;
    controller?: boolean;
    blockOwnerDeletion?: boolean;
  }[];
  managedFields?: unknown[];
}

/** A resource of any kind. It is the default wherever a type argument is left out. */
export interface KrmObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  [field: string]: unknown;
}

/** The least that a resource type must declare. Generated types, whose fields are all optional, fit it. */
export interface Resource {
  readonly metadata?: {
    readonly uid?: string | undefined;
    readonly name?: string | undefined;
    readonly namespace?: string | undefined;
    readonly resourceVersion?: string | undefined;
  };
}

/** An object's address within its collection. */
export interface ObjectName {
  readonly namespace?: string | undefined;
  readonly name: string;
}

/** Names an object that has left a scope. */
export interface ObjectIdentity extends ObjectName {
  readonly uid: string;
  readonly apiVersion: string;
  readonly kind: string;
}

/**
 * A value that the gateway withholds. `rev` rises when the hidden value changes or is replaced. It can start again
 * after a reconnect, so compare revisions only while the store stays connected.
 */
export interface Redaction {
  readonly path: Path;
  readonly rev: number;
}

/** True for a value with a UID, a name and a version, as every stored object has. */
export function isKrmObject(value: unknown): value is KrmObject {
  return ['uid', 'name', 'resourceVersion'].every((key) => metadataText(value, key));
}

/**
 * An object that has a name, with stand-ins for what it lacks of the rest: `namespace/name` for a UID, and an
 * empty version.
 */
export function withStandIns(value: unknown): KrmObject {
  if (isKrmObject(value)) return value;
  const object = value as KrmObject;
  const uid = metadataText(object, 'uid') ?? standInUid(object.metadata);
  const resourceVersion = metadataText(object, 'resourceVersion') ?? '';
  return { ...object, metadata: { ...object.metadata, uid, resourceVersion } };
}

/** False for an object with stand-ins. A write to it could carry no precondition, and would overwrite blindly. */
export function isWritable({ metadata }: KrmObject): boolean {
  return Boolean(metadata.resourceVersion) && !hasStandInUid(metadata);
}

/** True for a UID that this library made up, which the server would not know. */
export function hasStandInUid(metadata: ObjectName & { readonly uid: string }): boolean {
  return metadata.uid === standInUid(metadata);
}

function standInUid({ namespace = '', name }: ObjectName): string {
  return `${namespace}/${name}`;
}

/** A field of a value's `metadata`, unless it is absent, empty or no string. */
export function metadataText(value: unknown, key: string): string | undefined {
  const field = member(member(value, 'metadata'), key);
  return typeof field === 'string' && field ? field : undefined;
}

/** The identity of an object. */
export function identityOf({ apiVersion, kind, metadata }: KrmObject): ObjectIdentity {
  const { uid, name, namespace } = metadata;
  return { uid, apiVersion, kind, name, ...(namespace && { namespace }) };
}
