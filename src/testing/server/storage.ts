import { type Observable, Subject } from 'rxjs';
import type { KrmObject, ObjectName } from '../../api/kubernetes/object.js';
import type { FakeRequest } from '../request.js';
import type { ResourceType } from '../resource-types.js';
import { Ring } from '../ring.js';

/** A change to what the fake stores. The objects are frozen. */
export interface AppliedWrite {
  /** Absent for a create. */
  readonly before: KrmObject | undefined;
  /** Absent for a removal. */
  readonly after: KrmObject | undefined;
  /** The version that the cluster reached with it. */
  readonly resourceVersion: string;
  /** Absent when the test wrote as somebody else. */
  readonly request: FakeRequest | undefined;
}

/** A write, as watches need it. */
export interface Change {
  readonly type: ResourceType;
  readonly version: number;
  readonly before: KrmObject | undefined;
  readonly after: KrmObject | undefined;
}

interface Collection {
  readonly objects: Map<string, KrmObject>;
  readonly history: Ring<Change>;
  /** The version of the latest change that has left the history. */
  forgotten: number;
}

/** The objects, one version counter for all of them, and a bounded history for each resource. */
export class Storage {
  readonly #collections = new Map<ResourceType, Collection>();
  readonly #changes$ = new Subject<Change>();
  readonly #applied$ = new Subject<AppliedWrite>();
  readonly #undelivered: [Change, FakeRequest | undefined][] = [];
  readonly #historyLimit: number;
  #version = 0;
  #expiredBefore = 0;
  #serial = 0;

  /** Every change, in order of version, also when a subscriber writes. */
  readonly changes$: Observable<Change> = this.#changes$.asObservable();
  /** The same changes with their causes, each just before `changes$` has it. */
  readonly applied$: Observable<AppliedWrite> = this.#applied$.asObservable();

  constructor(historyLimit: number) {
    this.#historyLimit = historyLimit;
  }

  get version(): number {
    return this.#version;
  }

  /** A number that was never given out, from which UIDs and generated names are made. */
  nextSerial(): number {
    return ++this.#serial;
  }

  get(type: ResourceType, name: ObjectName): KrmObject | undefined {
    return this.#collection(type).objects.get(keyOf(name));
  }

  /** The objects of one namespace or of all, at a version in the history, in the order of their keys. */
  list(type: ResourceType, namespace: string | undefined, version = this.#version): KrmObject[] {
    const objects = new Map(this.#collection(type).objects);
    for (const { before, after } of this.changesSince(type, version).reverse()) {
      if (before) objects.set(keyOf(before.metadata), before);
      else if (after) objects.delete(keyOf(after.metadata));
    }
    return [...objects]
      .filter(([, object]) => !namespace || object.metadata.namespace === namespace)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, object]) => object);
  }

  /** Stores an object under the next version. */
  put(type: ResourceType, object: KrmObject, request: FakeRequest | undefined): KrmObject {
    const after = freeze(atVersion(object, ++this.#version));
    const before = this.get(type, object.metadata);
    this.#collection(type).objects.set(keyOf(object.metadata), after);
    this.#announce({ type, version: this.#version, before, after }, request);
    return after;
  }

  /** Removes a stored object, and returns it under the version of its removal. */
  remove(type: ResourceType, before: KrmObject, request: FakeRequest | undefined): KrmObject {
    const version = ++this.#version;
    this.#collection(type).objects.delete(keyOf(before.metadata));
    this.#announce({ type, version, before, after: undefined }, request);
    return atVersion(before, version);
  }

  /** The oldest version from which a resource can still be watched. */
  oldestVersion(type: ResourceType): number {
    return Math.max(this.#expiredBefore, this.#collection(type).forgotten);
  }

  changesSince(type: ResourceType, version: number): Change[] {
    if (version >= this.#version) return [];
    const { history } = this.#collection(type);
    return history.toArray().filter((change) => change.version > version);
  }

  /** Makes every version that a client has seen too old. */
  expire(): void {
    this.#expiredBefore = ++this.#version;
    for (const { history } of this.#collections.values()) history.clear();
  }

  #announce(change: Change, request: FakeRequest | undefined): void {
    const collection = this.#collection(change.type);
    collection.forgotten = collection.history.push(change)?.version ?? collection.forgotten;
    if (this.#undelivered.push([change, request]) > 1) return;
    for (const [next, cause] of this.#undelivered) {
      const { before, after, version } = next;
      this.#applied$.next({ before, after, resourceVersion: String(version), request: cause });
      this.#changes$.next(next);
    }
    this.#undelivered.length = 0;
  }

  #collection(type: ResourceType): Collection {
    let collection = this.#collections.get(type);
    if (!collection) {
      collection = { objects: new Map(), history: new Ring(this.#historyLimit), forgotten: 0 };
      this.#collections.set(type, collection);
    }
    return collection;
  }
}

/** The object with another `resourceVersion`. */
export function atVersion(object: KrmObject, version: number): KrmObject {
  return { ...object, metadata: { ...object.metadata, resourceVersion: String(version) } };
}

function keyOf({ namespace = '', name }: ObjectName): string {
  return `${namespace}/${name}`;
}

/** Freezes what is new. A frozen part came from the previous version, so it is frozen throughout. */
function freeze<T>(value: T): T {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  for (const child of Object.values(value)) freeze(child);
  return Object.freeze(value);
}
