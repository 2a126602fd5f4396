import { KrmError } from '../../api/error.js';
import type { PathSegment } from '../../json/path.js';
import { isList, isMap, member } from '../../json/value.js';
import { withKeyedLists } from '../lists/keyed-lists.js';
import type { EditPolicy } from './policy.js';

/**
 * Adds to a policy the list keys that a schema declares with `x-kubernetes-list-map-keys`. `schema` is the
 * structural schema of one kind, such as a CRD's `openAPIV3Schema`, with its references resolved.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, defaultPolicy, loadSchema, withOpenAPIKeyedLists } from 'krm-rx';
 * import { map } from 'rxjs';
 *
 * declare const store: LiveResourceStore;
 *
 * const policy$ = loadSchema(store).pipe(map((schema) => withOpenAPIKeyedLists(defaultPolicy, schema)));
 * ```
 */
export function withOpenAPIKeyedLists(policy: EditPolicy, schema: object): EditPolicy {
  if (!isMap(keyword(schema, 'properties'))) {
    throw new KrmError('INVALID_ARGUMENT', 'Expected the schema of one kind, with "properties" at its top.');
  }
  return withKeyedLists(policy, (path) => {
    const list = path.reduce<unknown>(schemaBelow, schema);
    const type = keyword(list, 'x-kubernetes-list-type');
    if (type === undefined) return undefined;
    // A list that is declared atomic, or a set, has no keys whatever the policy had for it.
    const keys = type === 'map' ? keyword(list, 'x-kubernetes-list-map-keys') : [];
    return isList(keys) ? keys.filter((key) => typeof key === 'string') : [];
  });
}

function schemaBelow(schema: unknown, segment: PathSegment): unknown {
  if (typeof segment !== 'string') return keyword(schema, 'items');
  return member(keyword(schema, 'properties'), segment) ?? keyword(schema, 'additionalProperties');
}

/** Built-in kinds wrap each referenced type in an `allOf` of one. */
function keyword(schema: unknown, name: string): unknown {
  const parts = member(schema, 'allOf');
  return member(schema, name) ?? (isList(parts) ? keyword(parts[0], name) : undefined);
}
