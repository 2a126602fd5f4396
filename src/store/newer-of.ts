import type { KrmObject } from '../api/kubernetes/object.js';
import { isOlder } from '../api/kubernetes/version.js';

/** The newer of two stores' copies of one object. Where their versions are equal or have no order, the first. */
export function newerOf(first: KrmObject, second: KrmObject): KrmObject {
  return isOlder(first.metadata.resourceVersion, second.metadata.resourceVersion) ? second : first;
}
