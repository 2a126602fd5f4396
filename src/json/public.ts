export type { MergePatch } from './merge-patch.js';
export { type ItemSelector, type Path, type PathSegment, formatPath, readPath } from './path.js';
export type { DeepReadonly, Json, JsonList, JsonMap } from './value.js';
