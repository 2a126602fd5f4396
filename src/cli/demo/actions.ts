import { Subscription, first } from 'rxjs';
import type { KrmObject } from '../../api/kubernetes/object.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { refusal } from '../../host/shared/refusal.js';
import { mergePatchBetween } from '../../json/merge-patch.js';
import { type Path, child, formatPath, indexOfItem } from '../../json/path.js';
import { type Json, type JsonMap, isList, isMap, member } from '../../json/value.js';
import type { FakeCluster } from '../../testing/fake-cluster.js';
import { withManagedFields } from '../../testing/server/managed-fields.js';
import { merged } from '../../testing/server/patch.js';

// Longer than an editor waits for an echo by default.
const ECHO_DELAY_MS = 8000;

/** Makes something happen to the demo cluster. It gets the request's body. */
export type Action = (body: Json) => unknown;

/** The hard cases that a page can ask for, by name. */
export function demoActions(cluster: FakeCluster): ReadonlyMap<string, Action> {
  const deleted = new Map<string, KrmObject>();
  let withdrawLoss = (): void => undefined;
  let nextEcho = Subscription.EMPTY;

  function stored(body: Json): KrmObject {
    const object = cluster.get(scopeIn(body));
    if (!object) throw refusal(404, 'The demo cluster has no such object.');
    return object as KrmObject;
  }

  return new Map(
    Object.entries<Action>({
      edit(body) {
        const object = stored(body) as unknown as JsonMap;
        const edited = withValue(object, pathIn(body), valueIn(body));
        cluster.patch(object, signed(object, mergePatchBetween(object, edited) as JsonMap));
      },
      'drop-watches': () => cluster.dropWatches(),
      'expire-history': () => cluster.expireHistory(),
      'lose-response'() {
        withdrawLoss();
        withdrawLoss = cluster.inject({ type: 'lost-response', verb: ['patch', 'create', 'delete'] });
      },
      // A request meets only one injected fault, and this one is meant to combine with a lost response.
      'hold-echo'() {
        nextEcho.unsubscribe();
        nextEcho = cluster.requests$
          .pipe(first(({ verb }) => ['patch', 'create', 'delete'].includes(verb)))
          .subscribe(() => setTimeout(cluster.holdEvents(), ECHO_DELAY_MS).unref());
      },
      replace: (body) => cluster.recreate(stored(body)),
      delete(body) {
        const object = stored(body);
        cluster.delete(object);
        deleted.set(keyIn(body), object);
      },
      restore(body) {
        if (cluster.get(scopeIn(body))) throw refusal(409, 'The object exists.');
        const object = deleted.get(keyIn(body));
        if (!object) throw refusal(404, 'Only an object that /demo/delete removed can be restored.');
        cluster.create(object);
        deleted.delete(keyIn(body));
      },
    }),
  );
}

/** The patch, with `managedFields` that name its writer as they would after `kubectl edit`. */
function signed(object: JsonMap, patch: JsonMap): JsonMap {
  const before = object as unknown as KrmObject;
  const after = merged(before, patch) as unknown as KrmObject;
  const time = new Date().toISOString().replace(/\.\d+/, '');
  const { metadata } = withManagedFields(after, before, {
    manager: 'kubectl-edit',
    subresource: undefined,
    time,
  });
  const own = member(patch, 'metadata');
  return {
    ...patch,
    metadata: { ...(isMap(own) && own), managedFields: member(metadata, 'managedFields') ?? null },
  };
}

function scopeIn(body: Json): Scope {
  const scope = member(body, 'scope');
  if (!isMap(scope)) throw refusal(400, 'The body needs a scope with the name of an object.');
  const { group, version, resource, namespace, name } = scope as unknown as Scope;
  return { group: group || '', version, resource, namespace: namespace || 'default', name };
}

function keyIn(body: Json): string {
  return JSON.stringify(scopeIn(body));
}

function pathIn(body: Json): Path {
  const path = member(body, 'path');
  const isSegment = (segment: Json): boolean =>
    typeof segment === 'string' || Number.isInteger(segment) || isMap(segment);
  if (isList(path) && path.length > 0 && path.length <= 64 && path.every(isSegment)) return path as Path;
  throw refusal(400, 'The body needs a path, such as ["data", "colour"].');
}

function valueIn(body: Json): Json {
  const value = member(body, 'value');
  if (value === undefined) throw refusal(400, 'The body needs a value, or null to remove the field.');
  return value;
}

/** A copy with a value at a path. A map's `null` is left for the merge patch to remove. */
function withValue(parent: Json | undefined, [segment, ...rest]: Path, value: Json): Json {
  if (segment === undefined) return value;
  const inner = withValue(child(parent, segment), rest, value);
  if (typeof segment === 'string') return { ...(isMap(parent) && parent), [segment]: inner };
  const at = isList(parent) ? indexOfItem(parent, segment) : -1;
  if (!isList(parent) || parent[at] === undefined)
    throw refusal(400, `There is no item ${formatPath([segment])}.`);
  return inner === null ? parent.toSpliced(at, 1) : parent.with(at, inner);
}
