import { utf8Bytes } from '../api/bytes.js';
import type { KrmObject } from '../api/kubernetes/object.js';
import type { Path } from '../json/path.js';
import type { Json } from '../json/value.js';

/** True for a core Secret. */
export function isSecret({ apiVersion, kind }: Pick<KrmObject, 'apiVersion' | 'kind'>): boolean {
  return kind === 'Secret' && apiVersion === 'v1';
}

/** True within a Secret's `stringData`, which the server moves into `data` and never returns. */
export function isStringData(object: KrmObject, path: Path): boolean {
  return path[0] === 'stringData' && isSecret(object);
}

/** Where the server keeps what is written at `path`. */
export function storedPath(object: KrmObject, path: Path): Path {
  return isStringData(object, path) ? ['data', ...path.slice(1)] : path;
}

/** The form in which the server keeps what is written at `path`. */
export function storedValue(object: KrmObject, path: Path, value: Json | undefined): Json | undefined {
  return isStringData(object, path) && typeof value === 'string' ? btoa(utf8Bytes(value)) : value;
}
