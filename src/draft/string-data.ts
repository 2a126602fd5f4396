import { utf8Bytes } from '../api/bytes.js';
import type { KrmObject } from '../api/kubernetes/object.js';
import { overlay } from '../json/overlay.js';
import { type Path, readPath } from '../json/path.js';
import { type Field, type Json, isMap, member } from '../json/value.js';
import type { Edit } from './edits.js';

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
export function storedValue(object: KrmObject, path: Path, value: Field): Field {
  return isStringData(object, path) && typeof value === 'string' ? btoa(utf8Bytes(value)) : value;
}

/** The value of a server's object that an edit at `path` would replace. */
export function storedAt(object: KrmObject, path: Path): Field {
  // An empty stringData replaces nothing.
  return readPath(object, path.length > 1 ? storedPath(object, path) : path);
}

/** The paths of the keys in a Secret's `stringData`. */
export function textPaths(object: KrmObject): Path[] {
  const texts = isSecret(object) ? member(object, 'stringData') : undefined;
  return isMap(texts) ? Object.keys(texts).map((key) => ['stringData', key]) : [];
}

/** An object as the server would store it, with a Secret's `stringData` moved into `data`. */
export function asStored(object: KrmObject): KrmObject {
  const moved = textPaths(object).map((path) => ({
    path: storedPath(object, path),
    value: storedValue(object, path, readPath(object, path)),
  }));
  if (!isSecret(object) || !isMap(member(object, 'stringData'))) return object;
  return overlay(object as Json, [...moved, { path: ['stringData'], value: undefined }]) as KrmObject;
}

/** An edit of `stringData` competes with what the server has in `data`. */
export function againstData(server: KrmObject, edit: Edit): Edit {
  return isStringData(server, edit.path) ? { ...edit, theirs: storedAt(server, edit.path) } : edit;
}
