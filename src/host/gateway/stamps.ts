import { randomBytes } from 'node:crypto';
import { tryParse } from '../../api/http/response.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { overlay } from '../../json/overlay.js';
import { type Keys, readPath } from '../../json/path.js';
import { toPointer } from '../../json/pointer.js';
import { type Json, type JsonMap, isMap, member } from '../../json/value.js';

// Kubernetes stores nothing for a write that changes nothing. Somebody who "replaced" a password with a guess would
// see from the unchanged version that it was right. So each write of a value also stores a random stamp for its
// key, and a new stamp raises the key's `rev` as a new value does.

/** The annotation that holds a Secret's stamps, as a JSON map by key. */
export const STAMPS_PATH: Keys = ['metadata', 'annotations', 'krm-rx/write-stamps'];

/** An object's stamps, by the pointer of their value. */
export function stampsByPointer(object: KrmObject): ReadonlyMap<string, Json> {
  return new Map(stampsOf(object).map(([key, stamp]) => [toPointer(['data', key]), stamp]));
}

/** The patch with a new stamp for each of `keys`. The stamps of keys that the Secret has lost are dropped. */
export function withStamps(patch: JsonMap, current: KrmObject, keys: readonly string[]): JsonMap {
  if (keys.length === 0) return patch;
  const kept = stampsOf(current).filter(([key]) => member(member(current, 'data'), key) !== undefined);
  const stamp = randomBytes(9).toString('base64url');
  const value = JSON.stringify(Object.fromEntries([...kept, ...keys.map((key) => [key, stamp])]));
  return overlay(patch, [{ path: STAMPS_PATH, value }]) as JsonMap;
}

function stampsOf(object: KrmObject): [key: string, stamp: Json][] {
  const text = readPath(object, STAMPS_PATH);
  const stamps = typeof text === 'string' ? tryParse(text) : undefined;
  // Anybody who can write the Secret in another way can put anything there.
  return isMap(stamps) ? Object.entries(stamps).filter(([, stamp]) => typeof stamp === 'string') : [];
}
