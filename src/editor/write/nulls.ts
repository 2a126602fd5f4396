import type { KrmObject } from '../../api/kubernetes/object.js';
import type { Path } from '../../json/path.js';
import { type Json, isList, isMap, isNode, member } from '../../json/value.js';
import { originalsOf } from './originals.js';

// As in `v1`, `apps/v1` and `rbac.authorization.k8s.io/v1`. An object from a custom source may have no apiVersion.
const BUILT_IN = /^(?:[^.]+|[^/]+\.k8s\.io\/\w+)$/;

// Go prints a time that is not set as null, in the Pod templates of custom resources too.
const UNSET_TIME = /^(?:creationTimestamp|last[A-Za-z]+Time)$/;

/**
 * False for Kubernetes' own kinds, to which a null member is an absent one. In a custom resource it can mean
 * something: `cpuLimit: null` among a chart's values switches a default off.
 */
export function nullsMatterIn({ apiVersion = '' }: Partial<Pick<KrmObject, 'apiVersion'>>): boolean {
  return !BUILT_IN.test(apiVersion);
}

/**
 * `written` with the null members of `stored` put back. Drafts, forms and YAML all show a null as absent, so
 * without this, writing a list would delete the nulls in items that nobody touched.
 */
export function withNullsOf(stored: Json | undefined, written: Json): Json {
  if (stored === written || !nullIn(stored)) return written;
  if (isList(stored) && isList(written)) {
    const originals = originalsOf(stored, written);
    return written.map((item, index) => withNullsOf(originals[index], item));
  }
  if (!isMap(stored) || !isMap(written)) return written;
  const nulls = Object.entries(stored).filter(([key, value]) => isTellingNull(key, value));
  const members = Object.entries(written).map(
    ([key, value]) => [key, withNullsOf(member(stored, key), value)] as const,
  );
  return Object.fromEntries([...nulls, ...members]);
}

/** The path of the first null member that means something, if there is one. */
export function nullIn(value: Json | undefined): Path | undefined {
  if (!isNode(value)) return undefined;
  for (const [key, inner] of isList(value) ? value.entries() : Object.entries(value)) {
    const rest = typeof key === 'string' && isTellingNull(key, inner) ? [] : nullIn(inner);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

function isTellingNull(key: string, value: Json): boolean {
  return value === null && !UNSET_TIME.test(key);
}
