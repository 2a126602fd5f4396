import { KrmError } from '../../api/error.js';
import { isKrmObject } from '../../api/kubernetes/object.js';
import { fromPointer } from '../../json/pointer.js';
import { isList, member } from '../../json/value.js';
import type { ReadAnswer } from '../source.js';

/** Decodes a gateway's answer to a read. A native answer, with its secrets, must never enter a projected store. */
export function decodeProjectedRead(body: unknown): ReadAnswer {
  const object: unknown = member(body, 'object');
  if (isKrmObject(body) || !isKrmObject(object)) {
    const got = isKrmObject(body) ? 'a native object' : 'no object';
    throw new KrmError('UNEXPECTED_RESPONSE', `A read through a projected source was answered with ${got}.`);
  }
  const pointers = member(body, 'redactedPaths');
  const paths = (isList(pointers) ? pointers : []).filter((pointer) => typeof pointer === 'string');
  return { object, redacted: paths.map((pointer) => ({ path: fromPointer(pointer), rev: 1 })) };
}
