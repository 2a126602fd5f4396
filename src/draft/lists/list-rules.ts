import type { KrmObject } from '../../api/kubernetes/object.js';
import type { Path, PathSegment } from '../../json/path.js';
import type { Field, JsonList } from '../../json/value.js';

// Drafts reach keyed lists only through these two interfaces, so a page without any bundles none of that code.

/** How two values can be compared piece by piece. */
export interface Parts {
  readonly segments: readonly PathSegment[];
  /** Present when adding and removing items would not give the new order. */
  readonly order?: ListOrder | undefined;
}

/** What a policy knows of the keyed lists of an object. */
export interface ListRules {
  /** The fields that identify the items of the list at `path`. */
  keysAt(object: KrmObject, path: Path): readonly string[] | undefined;
  /** The items of two lists, or `undefined` when either has no usable keys. */
  parts(object: KrmObject, path: Path, base: Field, value: Field): Parts | undefined;
  /** `lostFooting` for a path that may lead through keyed lists. */
  lostFooting(server: KrmObject, edit: { path: Path; order?: ListOrder | undefined }): Path | undefined;
  /** A path with each keyed item named as edits name it, by all of its keys. An index counts in `draft`. */
  keyedPath(server: KrmObject, draft: KrmObject, path: Path): Path;
}

/** Compares and arranges lists of one kind by the order of their items alone. */
export interface ListOrder {
  /** True when both lists have the same items in the same order. */
  same(a: Field, b: Field): boolean;
  /** True when the server has reordered `base` too, and not as `mine` does. */
  clashes(base: Field, mine: Field, theirs: Field): boolean;
  /** False for a list whose keys are missing or repeated. */
  fits(list: Field): boolean;
  /** The items in the order that they have in `model`. */
  arrange(items: JsonList, model: Field): JsonList;
}
