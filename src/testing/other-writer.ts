import { KrmError } from '../api/error.js';
import type { KrmObject, ObjectMeta, ObjectName } from '../api/kubernetes/object.js';
import { type Scope, checkScope } from '../api/kubernetes/scope.js';
import { statusError } from '../api/kubernetes/status.js';
import { type JsonMap, MAX_DEPTH, isMap, member, nestsDeeperThan } from '../json/value.js';
import { cloneJson } from './clone.js';
import { type ResourceType, findType } from './resource-types.js';
import { decodeObject } from './server/decode.js';
import { merged } from './server/patch.js';
import { Refusal, notFound } from './server/refusal.js';
import { selectionOf } from './server/selection.js';
import type { ServerState } from './server/server.js';
import { type Write, checked, createObject, deleteObject, updateObject } from './server/writes.js';

/** An object as one would write it in a file: `apiVersion`, `kind`, `metadata` and its content. */
export type Manifest =
  | {
      readonly apiVersion?: string | undefined;
      readonly kind?: string | undefined;
      readonly metadata?:
        { readonly name?: string | undefined; readonly namespace?: string | undefined } | undefined;
    }
  | { readonly [field: string]: unknown };

/**
 * Names a stored object: by the object itself, at any version, or by a scope with a `name`. The namespace is
 * `default` unless it says otherwise.
 */
export type ObjectRef = Manifest | Scope;

/** Reads and writes the storage directly, past hooks, latency, faults and the log. */
export class OtherWriter {
  readonly #state: ServerState;

  constructor(state: ServerState) {
    this.#state = state;
  }

  /** Stores the first objects. Namespaces lead, because an object would otherwise create its own before the given one. */
  seed(objects: readonly Manifest[], namespaces: readonly string[]): void {
    const isNamespace = (object: Manifest): boolean => member(object, 'kind') === 'Namespace';
    const uids = new Set<string>();
    const add = (object: Manifest): void => {
      const { uid } = this.create(object, { keepUid: true }).metadata;
      if (uids.has(uid)) throw new KrmError('INVALID_ARGUMENT', `Two of the objects have the UID ${uid}.`);
      uids.add(uid);
    };
    objects.filter(isNamespace).forEach(add);
    for (const name of ['default', ...namespaces]) this.#ensureNamespace(name);
    objects.filter((object) => !isNamespace(object)).forEach(add);
  }

  get(ref: ObjectRef): KrmObject | undefined {
    const { type, namespace, name } = this.#locate(ref);
    if (!name) throw new KrmError('INVALID_ARGUMENT', 'A name is needed to find one object.');
    return this.#state.storage.get(type, { namespace, name });
  }

  list(scope: Scope): KrmObject[] {
    const type = this.#typeOf(scope);
    const selected = refusalsAsErrors(() => selectionOf(type, scope.namespace, scope));
    const objects = this.#state.storage.list(type, scope.namespace);
    return objects.filter(
      (object) => selected(object) && (!scope.name || object.metadata.name === scope.name),
    );
  }

  create(manifest: Manifest, { keepUid = false } = {}): KrmObject {
    const { type, namespace } = this.#locate(manifest);
    const object = decode(type, jsonMap(manifest));
    const metadata: ObjectMeta = { ...object.metadata, namespace };
    if (!namespace) delete metadata.namespace;
    else this.#ensureNamespace(namespace);
    const uid = keepUid ? metadata.uid : undefined;
    return refusalsAsErrors(() => createObject(this.#write(type), { ...object, metadata }, uid));
  }

  patch(ref: ObjectRef, patch: object): KrmObject {
    return this.#change(ref, (write, old) =>
      updateObject(write, old, decode(write.type, merged(old, jsonMap(patch)))),
    );
  }

  delete(ref: ObjectRef): void {
    this.#change(ref, deleteObject);
  }

  recreate(ref: ObjectRef, patch: object): KrmObject {
    return this.#change(ref, (write, old) => {
      const successor = checked(write, decode(write.type, merged(old, jsonMap(patch))), undefined);
      const { creationTimestamp, generation, managedFields, ...metadata } = successor.metadata;
      write.storage.remove(write.type, old, undefined);
      return createObject(write, { ...successor, metadata });
    });
  }

  #ensureNamespace(name: string): void {
    if (this.#state.storage.get(this.#state.namespaces, { name })) return;
    this.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name }, status: { phase: 'Active' } });
  }

  #change<Result>(ref: ObjectRef, change: (write: Write, old: KrmObject) => Result): Result {
    const { type, name = '' } = this.#locate(ref);
    const old = this.get(ref);
    return refusalsAsErrors(() => {
      if (!old) throw notFound(type, name);
      return change(this.#write(type), old);
    });
  }

  /** The type of a scope. Throws when it is not served. */
  #typeOf(scope: Scope): ResourceType {
    checkScope(scope);
    return (
      findType(this.#state.types, scope) ??
      unknownType([scope.group, scope.version, scope.resource].filter(Boolean).join('/'))
    );
  }

  #write(type: ResourceType): Write {
    return { storage: this.#state.storage, type, part: 'all' };
  }

  #locate(ref: ObjectRef): { type: ResourceType; namespace: string | undefined; name: string | undefined } {
    // A scope may have a `kind` too, when it is spread from a resource's definition.
    const isManifest = isMap(ref) && Boolean(ref.kind && ref.apiVersion);
    if (!isManifest && !member(ref, 'resource')) {
      throw new KrmError('INVALID_ARGUMENT', 'Expected an object with apiVersion and kind, or a scope.');
    }
    const { apiVersion, kind, metadata } = ref as Partial<KrmObject>;
    const type = isManifest
      ? (this.#state.types.find((each) => each.kind === kind && each.apiVersion === apiVersion) ??
        unknownType(`${String(kind)} of ${String(apiVersion)}`))
      : this.#typeOf(ref as Scope);
    const { namespace, name } = (isManifest ? (metadata ?? {}) : ref) as Partial<ObjectName>;
    return { type, name, namespace: type.namespaced ? namespace || 'default' : undefined };
  }
}

function unknownType(what: string): never {
  throw new KrmError(
    'INVALID_ARGUMENT',
    `The fake cluster does not serve ${what}. Declare it in the resources option.`,
  );
}

function jsonMap(value: unknown): JsonMap {
  if (isMap(value) && !nestsDeeperThan(value, MAX_DEPTH)) return cloneJson(value);
  throw new KrmError(
    'INVALID_ARGUMENT',
    `Expected a JSON object, without cycles and at most ${MAX_DEPTH} levels deep.`,
  );
}

/** A test's own object loses no field silently: what the server would prune is an error here. */
function decode(type: ResourceType, body: JsonMap): KrmObject {
  const {
    object,
    malformed,
    unknownFields: [stray],
  } = decodeObject(type, body);
  const fault = malformed ?? (stray && `it has no field ${JSON.stringify(stray)}`);
  if (fault) throw new KrmError('INVALID_ARGUMENT', `Not a valid ${type.kind}: ${fault}.`);
  return object;
}

function refusalsAsErrors<Result>(action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw statusError({ status: error.status.code, headers: {} }, error.status, error.message);
  }
}
