import type { KrmObject } from '../../api/kubernetes/object.js';
import { applyMergePatch } from '../../json/merge-patch.js';
import { type Json, type JsonMap, isList, isMap } from '../../json/value.js';
import { type FakeRequest, mediaType } from '../request.js';
import { applyJsonPatch } from './json-patch.js';
import { Refusal } from './refusal.js';

const JSON_PATCH = 'application/json-patch+json';

/** The media types of the patches that the fake applies. */
export const PATCH_TYPES = [JSON_PATCH, 'application/merge-patch+json'];

/** The object with a request's patch applied. */
export function patched(old: KrmObject, request: FakeRequest): Json {
  const { body, text } = request;
  if (mediaType(request) === JSON_PATCH) return applyJsonPatch(old as unknown as Json, body, text);
  if (!isMap(body)) throw new Refusal(400, 'error decoding patch: a merge patch is a JSON object');
  return merged(old, body);
}

/** Applies a merge patch. Beyond the RFC, the server also strips null members from maps inside lists. */
export function merged(old: KrmObject, patch: JsonMap): JsonMap {
  return applyMergePatch(old as unknown as Json, stripNulls(patch, false)) as JsonMap;
}

function stripNulls(value: Json, inList: boolean): Json {
  if (isList(value)) return value.map((item) => stripNulls(item, true));
  if (!isMap(value)) return value;
  const members = Object.entries(value).filter(([, item]) => !inList || item !== null);
  return Object.fromEntries(members.map(([key, item]) => [key, stripNulls(item, inList)]));
}
