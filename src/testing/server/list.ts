import type { KrmObject } from '../../api/kubernetes/object.js';
import type { FakeRequest } from '../request.js';
import type { ResourceType } from '../resource-types.js';
import { Refusal, forbiddenValue, invalidOption, storageError, versionTooLarge } from './refusal.js';
import { asServed, represent, representationOf, wrongForm } from './representation.js';
import { selectionOf } from './selection.js';
import type { Storage } from './storage.js';

/** Where a page begins. */
interface Position {
  readonly version: number;
  readonly offset: number;
}

// A paged list whose snapshot has been pushed out rebuilds it from the history.
const KEPT_SNAPSHOTS = 8;

/** Answers LIST requests. All pages of one list come from one snapshot, which is sorted once. */
export function lister(storage: Storage): (type: ResourceType, request: FakeRequest) => object {
  const snapshots = new Map<string, readonly KrmObject[]>();

  const snapshotAt = (
    type: ResourceType,
    namespace: string | undefined,
    version: number,
  ): readonly KrmObject[] => {
    const key = [type.apiVersion, type.resource, namespace, version].join(' ');
    const snapshot = snapshots.get(key) ?? storage.list(type, namespace, version);
    snapshots.delete(key);
    snapshots.set(key, snapshot);
    for (const oldest of [...snapshots.keys()].slice(0, -KEPT_SNAPSHOTS)) snapshots.delete(oldest);
    return snapshot;
  };

  return (type, request) => {
    const { query, namespace } = request;
    const form = representationOf(request);
    if (form === 'PartialObjectMetadata') throw wrongForm(form);
    const selected = selectionOf(type, namespace, query);
    // A list from the cache, which version 0 asks for, is never paged.
    const limit =
      (query.resourceVersion !== '0' || query.continue ? wholeNumber(query, 'limit') : 0) || Infinity;
    const { version, offset } = positionOf(storage, type, request);
    const snapshot = snapshotAt(type, namespace, version);

    const items: KrmObject[] = [];
    let next = offset;
    for (; next < snapshot.length && items.length < limit; next++) {
      const object = snapshot[next];
      if (object && selected(object)) items.push(asServed(type, object));
    }
    const remaining = snapshot.length - next;
    const metadata = {
      resourceVersion: type.lacks.includes('listResourceVersion') ? undefined : String(version),
      continue: remaining ? btoa(`${version}:${next}`) : type.custom && form === 'whole' ? '' : undefined,
      remainingItemCount: remaining && !query.labelSelector && !query.fieldSelector ? remaining : undefined,
    };
    if (form !== 'whole') {
      const partial = items.map((item) => represent(item, 'PartialObjectMetadata'));
      return { kind: form, apiVersion: 'meta.k8s.io/v1', metadata, items: items.length ? partial : null };
    }
    const listed = type.custom ? items : items.map(({ kind, apiVersion, ...rest }) => rest);
    return { kind: `${type.kind}List`, apiVersion: type.apiVersion, metadata, items: listed };
  };
}

/** A numeric query parameter, or 0 when it is absent. */
export function wholeNumber(query: FakeRequest['query'], name: string): number {
  const text = query[name] ?? '';
  if (/^-?\d*$/.test(text)) return Math.max(0, Number(text));
  throw new Refusal(400, `${name} must be a whole number, but is ${JSON.stringify(text)}`);
}

/** A `resourceVersion` as a number. Absent and empty are 0. */
export function parseVersion(text: string | undefined = ''): number {
  if (/^\d*$/.test(text)) return Number(text);
  throw storageError(`resourceVersion: Invalid value: ${JSON.stringify(text)}: invalid syntax`);
}

/** The 410 for a page of a list whose version has left the history. */
export function listExpired(): Refusal {
  return new Refusal(410, 'The list is too old to continue consistently. Start a new list.');
}

function positionOf(storage: Storage, type: ResourceType, { query }: FakeRequest): Position {
  if (query.sendInitialEvents !== undefined) {
    const why = 'sendInitialEvents is forbidden for list';
    throw invalidOption('ListOptions', forbiddenValue('sendInitialEvents', why));
  }
  const match = query.resourceVersionMatch;
  if (match && (!query.resourceVersion || query.continue)) {
    const why = 'resourceVersionMatch needs resourceVersion, and excludes continue';
    throw invalidOption('ListOptions', forbiddenValue('resourceVersionMatch', why));
  }
  if (!/^\d*$/.test(query.resourceVersion ?? '')) throw new Refusal(400, 'invalid resource version');
  const wanted = Number(query.resourceVersion ?? 0);
  if (query.continue && wanted) {
    throw new Refusal(400, 'specifying resource version is not allowed when using continue');
  }
  const exact = match === 'Exact' || (!match && wanted > 0 && wholeNumber(query, 'limit') > 0);
  const position = query.continue
    ? decodeToken(query.continue)
    : { version: exact ? wanted : Math.max(wanted, storage.version), offset: 0 };
  if (position.version > storage.version) throw versionTooLarge(position.version, storage.version);
  if (position.version < storage.oldestVersion(type)) throw listExpired();
  return position;
}

function decodeToken(token: string): Position {
  try {
    const [, version, offset] = /^(\d+):(\d+)$/.exec(atob(token)) ?? [];
    if (version) return { version: Number(version), offset: Number(offset) };
  } catch {
    // Text that is not base64 is refused like any other foreign token.
  }
  throw new Refusal(400, 'invalid continue token');
}
