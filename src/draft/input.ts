import { KrmError } from '../api/error.js';
import { type Path, child, formatPath } from '../json/path.js';
import { type Json, MAX_DEPTH, isList, isMap } from '../json/value.js';

/** Throws unless a caller's path is an array of keys, indexes and item selectors. */
export function checkPath(path: Path): void {
  const isScalar = (value: unknown): boolean =>
    ['string', 'boolean'].includes(typeof value) || Number.isFinite(value);
  const isSegment = (segment: unknown): boolean =>
    isMap(segment)
      ? Object.keys(segment).length > 0 && Object.values(segment).every(isScalar)
      : typeof segment === 'string' || (Number.isInteger(segment) && (segment as number) >= 0);
  if (!isList(path) || path.length > MAX_DEPTH || !Array.from(path).every(isSegment)) {
    throw new KrmError(
      'INVALID_ARGUMENT',
      "A path is an array of keys, indexes and selectors: ['data', 'colour'].",
    );
  }
}

/** Throws when writing at `path` would replace a value on the way there, or leave a gap in a list. */
export function checkReachable(root: unknown, path: Path): void {
  path.reduce((parent, segment, depth) => {
    const wantsMap = typeof segment === 'string';
    if (parent !== undefined && !(wantsMap ? isMap(parent) : isList(parent))) {
      throw cannotSet(path, `${formatPath(path.slice(0, depth))} is not a ${wantsMap ? 'map' : 'list'}`);
    }
    if (typeof segment === 'number' && segment > (isList(parent) ? parent.length : 0)) {
      throw cannotSet(path, 'the index is past the end of the list');
    }
    return child(parent, segment);
  }, root);
}

/** A copy of a caller's value. Members that are `null` or `undefined` are left out, as the server would. */
export function copyJson(value: unknown, path: Path, depth = path.length): Json {
  if (depth > MAX_DEPTH) throw cannotSet(path, `the value is circular, or deeper than ${MAX_DEPTH} levels`);
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (Number.isFinite(value)) return (value as number) || 0;
  if (isList(value)) return Array.from(value, (item) => copyJson(item, path, depth + 1));
  const type = Object.prototype.toString.call(value).slice(8, -1);
  if (type !== 'Object')
    throw cannotSet(path, `JSON cannot hold ${type === 'Number' ? 'NaN or Infinity' : type}`);
  const members = Object.entries(value as object).filter(([, item]) => item !== undefined && item !== null);
  return Object.fromEntries(members.map(([key, item]) => [key, copyJson(item, path, depth + 1)]));
}

/** The error for an edit that makes no sense. */
export function cannotSet(path: Path, why: string): KrmError {
  return new KrmError('INVALID_ARGUMENT', `Cannot set ${formatPath(path)}: ${why}.`);
}
