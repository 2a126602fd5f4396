import { asyncScheduler } from 'rxjs';
import type { KrmObject, ObjectMeta } from '../../api/kubernetes/object.js';
import { equal } from '../../json/equal.js';
import type { FakeRequest } from '../request.js';
import type { ResourceType } from '../resource-types.js';
import { parseVersion } from './list.js';
import { withManagedFields } from './managed-fields.js';
import { Refusal, conflict, detailsOf, invalid, invalidValue, qualified, storageError } from './refusal.js';
import type { Storage } from './storage.js';
import { validate } from './validate.js';

/** One write, and who makes it. */
export interface Write {
  readonly storage: Storage;
  readonly type: ResourceType;
  /** What it may change. Only a test that writes as somebody else may change status and the rest at once. */
  readonly part: 'main' | 'status' | 'all';
  readonly dryRun?: boolean;
  readonly manager?: string;
  readonly request?: FakeRequest;
  readonly admit?: (
    operation: 'create' | 'update' | 'delete',
    object: KrmObject,
    old?: KrmObject,
  ) => KrmObject;
}

const STALE = 'the object has been modified; please apply your changes to the latest version and try again';

// Kubernetes leaves vowels out of generated names.
const NAME_LETTERS = 'bcdfghjklmnpqrstvwxz2456789';

/** Stores a new object. It gets a new UID, unless one is given beside it. */
export function createObject(write: Write, sent: KrmObject, givenUid?: string): KrmObject {
  const { storage, type, part } = write;
  const serial = storage.nextSerial();
  const { uid, resourceVersion, generation, deletionTimestamp, deletionGracePeriodSeconds, ...given } =
    sent.metadata as ObjectMeta & { deletionGracePeriodSeconds?: number };
  const metadata = {
    ...given,
    name: given.name || (given.generateName ? given.generateName.slice(0, 58) + nameSuffix(serial) : ''),
    uid: givenUid ?? `00000000-0000-4000-8000-${serial.toString(16).padStart(12, '0')}`,
    creationTimestamp: (part === 'all' && given.creationTimestamp) || now(),
    ...(type.generation && { generation: (part === 'all' && generation) || 1 }),
    ...(givenUid && deletionTimestamp && { deletionTimestamp }),
  } as ObjectMeta;
  const proposed = withPartOf({ ...sent, metadata }, undefined, write);
  const admitted = write.admit?.('create', proposed) ?? proposed;
  const identified = { ...admitted, metadata: { ...admitted.metadata, uid: metadata.uid } };
  const object = checked(write, identified, undefined);
  if (part !== 'all' && resourceVersion && !write.dryRun) {
    throw storageError('resourceVersion should not be set on objects to be created');
  }
  const existing = storage.get(type, object.metadata);
  if (existing) {
    const { name, deletionTimestamp: terminating } = existing.metadata;
    const message = `${terminating ? 'object is being deleted: ' : ''}${qualified(type)} "${name}" already exists`;
    throw new Refusal(409, message, { reason: 'AlreadyExists', details: detailsOf(type, name) });
  }
  return store(write, managed(write, object, undefined));
}

/** Replaces a stored object, under the version and UID that `sent` carries. A no-op keeps the version. */
export function updateObject(write: Write, old: KrmObject, sent: KrmObject): KrmObject {
  const { type } = write;
  const { name, resourceVersion } = old.metadata;
  const expected = parseVersion(sent.metadata.resourceVersion);
  if (!expected && type.custom && write.part !== 'all') {
    const cause = invalidValue('metadata.resourceVersion', 0, 'must be specified for an update');
    throw invalid({ group: type.group, kind: type.resource }, name, [cause]);
  }
  if (expected && String(expected) !== resourceVersion) throw conflict(type, name, STALE);

  const proposed = withServerFields(withPartOf(sent, old, write), old);
  const admitted = write.admit ? withServerFields(write.admit('update', proposed, old), old) : proposed;
  checkStillStored(write, old);
  const object = checked(write, admitted, old);
  if (equal(object, old)) return old;
  const next = managed(write, needsNewGeneration(type, object, old) ? nextGeneration(object) : object, old);
  if (!old.metadata.deletionTimestamp || next.metadata.finalizers) return store(write, next);
  // With the last finalizer the object goes. The answer shows the edit, but nothing ever stores it.
  if (!write.dryRun) write.storage.remove(type, old, write.request);
  return next;
}

/** Removes an object, or marks it when it has finalizers. */
export function deleteObject(write: Write, old: KrmObject): { object: KrmObject; gone: boolean } {
  write.admit?.('delete', old, old);
  checkStillStored(write, old);
  if (!old.metadata.finalizers) {
    return { object: write.dryRun ? old : write.storage.remove(write.type, old, write.request), gone: true };
  }
  if (old.metadata.deletionTimestamp) return { object: old, gone: false };
  const metadata = { ...old.metadata, deletionTimestamp: now(), deletionGracePeriodSeconds: 0 };
  return { object: store(write, nextGeneration({ ...old, metadata })), gone: false };
}

/** An admission hook may itself write to the cluster, to stage a race. */
function checkStillStored({ storage, type }: Write, old: KrmObject): void {
  if (storage.get(type, old.metadata) !== old) throw conflict(type, old.metadata.name, STALE);
}

function store({ storage, type, dryRun, request }: Write, object: KrmObject): KrmObject {
  return dryRun ? object : storage.put(type, object, request);
}

/** Returns the object, or refuses it with a 422. */
export function checked({ type }: Write, object: KrmObject, old: KrmObject | undefined): KrmObject {
  const causes = validate(type, object, old);
  if (causes.length) throw invalid(type, object.metadata.name, causes);
  return object;
}

function managed({ manager, part }: Write, object: KrmObject, old: KrmObject | undefined): KrmObject {
  const subresource = part === 'status' ? part : undefined;
  return manager === undefined
    ? object
    : withManagedFields(object, old, { manager, subresource, time: now() });
}

/** Takes from `sent` only the part that this write may change. */
function withPartOf(sent: KrmObject, old: KrmObject | undefined, { type, part }: Write): KrmObject {
  if (part === 'all' || !type.statusSubresource) return sent;
  // The status subresource of a built-in checks the UID. That of a custom resource ignores it.
  const uid = type.custom ? old?.metadata.uid : sent.metadata.uid;
  const base = part === 'status' && old ? { ...old, metadata: { ...old.metadata, uid: uid ?? '' } } : sent;
  const { status: ignored, ...rest } = base;
  const status = (part === 'status' ? sent : old)?.status ?? (type.custom || old ? undefined : {});
  return status === undefined ? rest : { ...rest, status };
}

/** Restores the metadata that a client cannot change, or may leave out. */
function withServerFields(object: KrmObject, old: KrmObject): KrmObject {
  const { uid, managedFields, generation: ignored, ...sent } = object.metadata;
  const { labels, annotations, finalizers, ownerReferences, generateName, ...kept } = old.metadata;
  const metadata = { ...sent, ...kept, uid: uid || kept.uid, ...(managedFields && { managedFields }) };
  if (equal(managedFields, [{}])) delete metadata.managedFields;
  return { ...object, metadata };
}

function needsNewGeneration(type: ResourceType, object: KrmObject, old: KrmObject): boolean {
  const counted = ({ metadata, status, ...content }: KrmObject): unknown[] => [
    content,
    type.statusSubresource ? null : status,
    // A Deployment copies its annotations to its ReplicaSets, so they count as its spec does.
    type.kind === 'Deployment' && !type.custom ? metadata.annotations : null,
  ];
  return !equal(counted(object), counted(old));
}

function nextGeneration(object: KrmObject): KrmObject {
  const { generation } = object.metadata;
  return generation ? { ...object, metadata: { ...object.metadata, generation: generation + 1 } } : object;
}

/** Five letters that look random, and differ for each of the first 14 million serials. */
function nameSuffix(serial: number): string {
  const base = NAME_LETTERS.length;
  const scrambled = (serial * 8_867_861) % base ** 5;
  return [0, 1, 2, 3, 4].map((place) => NAME_LETTERS[Math.floor(scrambled / base ** place) % base]).join('');
}

function now(): string {
  return new Date(asyncScheduler.now()).toISOString().replace(/\.\d+Z$/, 'Z');
}
