import type { Projection } from '../../api/gateway-protocol.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { type Keys, formatPath } from '../../json/path.js';
import { fromPointer } from '../../json/pointer.js';
import { type Json, type JsonMap, MAX_DEPTH, isMap, member, nestsDeeperThan } from '../../json/value.js';
import { invalidOption } from '../shared/option-checks.js';
import { mergePatchPaths } from '../shared/patch-rules.js';
import { refusal } from '../shared/refusal.js';
import { keyAsRead } from '../shared/strict-json.js';
import { project } from './project.js';
import { type View, viewOf } from './view.js';

/** What a patch is checked against. */
export interface MergePatchContext {
  /** The whole object as the cluster holds it, at the version that the write will be conditional on. */
  readonly object: object;
  /** Says whether the object is a Secret. */
  readonly scope: Pick<Scope, 'group' | 'resource'>;
  /** Default `krm-full/v1`. */
  readonly projection?: Projection | undefined;
  /** The host's further JSON Pointers to withhold. */
  readonly redact?: readonly string[] | undefined;
}

/** Paths that a patch must leave alone, as a tree. */
interface Fence {
  readonly below: Map<string, Fence>;
  /** One of the paths at or below here, for the message. */
  readonly example: Keys;
  /** The path that ends here, if one does. */
  ends?: Keys;
}

/**
 * The gateway's check of a merge patch, for a host that has a save endpoint of its own.
 *
 * It throws a `KrmError` with the `httpStatus` 400 unless the patch changes only what its author could see. That
 * rules out a removed or withheld path, a parent of one, and a `stringData` key that would overwrite a withheld
 * `data` key.
 *
 * @returns The paths that the patch writes.
 *
 * @example
 * ```ts
 * import { validateMergePatch } from 'krm-rx/host';
 *
 * declare const object: object; // As the cluster holds it. Make the write conditional on this version.
 *
 * const patch = { metadata: { labels: { tier: 'gold' } } };
 * validateMergePatch(patch, { object, scope: { resource: 'secrets' } }); // [['metadata', 'labels', 'tier']]
 * ```
 */
export function validateMergePatch(
  patch: unknown,
  context: MergePatchContext,
): readonly (readonly string[])[] {
  refuseNearMisses('the context of validateMergePatch', context, {
    object: 'object',
    scope: 'object',
    projection: 'string',
    redact: 'array',
  });
  const { object, scope, projection = 'krm-full/v1', redact } = context;
  if (!isMap(object)) throw invalidOption('validateMergePatch needs the object that the patch is for.');
  checkPatchShape(patch);
  checkPatchAgainst(patch, viewOf(scope, projection, redact), object as unknown as KrmObject);
  return mergePatchPaths(patch);
}

/** Throws a refusal for what is not a patch, or carries preconditions of its own. */
export function checkPatchShape(patch: unknown): asserts patch is JsonMap {
  if (!isMap(patch)) throw refusal(400, 'patch must be a JSON object.');
  if (nestsDeeperThan(patch, MAX_DEPTH))
    throw refusal(400, `patch is nested deeper than ${MAX_DEPTH} levels.`);
  const own = ['uid', 'resourceVersion'].find((key) => member(member(patch, 'metadata'), key) !== undefined);
  if (own) throw refusal(400, `patch must not set metadata.${own}, which is given beside it.`);
}

/** Throws a refusal for a patch that touches what a view hides. Only a view that redacts needs `current`. */
export function checkPatchAgainst(patch: JsonMap, view: View, current: KrmObject | undefined): void {
  const withheld = current ? project(current, view).withheld.map(({ pointer }) => fromPointer(pointer)) : [];
  // Kubernetes writes stringData.x into data.x.
  const aliases = withheld.filter(([root]) => root === 'data').map(([, ...rest]) => ['stringData', ...rest]);
  const writesAliases = member(patch, 'stringData') !== null;
  const fence = fenceAround([...view.removed, ...withheld, ...(writesAliases ? aliases : [])]);
  const touched = firstTouched(patch, current, fence);
  if (!touched) return;
  const message = `The patch touches ${formatPath(touched)}, which ${view.projection} does not show here, or replaces a parent of it.`;
  throw refusal(400, message);
}

function fenceAround(paths: readonly Keys[]): Fence {
  const root: Fence = { below: new Map(), example: [] };
  for (const path of paths) {
    let fence = root;
    for (const key of path) {
      const next = fence.below.get(key) ?? { below: new Map<string, Fence>(), example: path };
      fence.below.set(key, next);
      fence = next;
    }
    fence.ends = path;
  }
  return root;
}

function firstTouched(patch: Json, current: unknown, fence: Fence): Keys | undefined {
  if (fence.ends) return fence.ends;
  // Only a map merges, and only into a map. Over a list it replaces, as any other value does.
  if (!isMap(patch) || Array.isArray(current)) return fence.example;
  for (const [key, value] of Object.entries(patch)) {
    const read = keyAsRead(key);
    const next = fence.below.get(read);
    const touched = next && firstTouched(value, member(current, read), next);
    if (touched) return touched;
  }
  return undefined;
}
