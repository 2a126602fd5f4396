import type { KrmObject } from '../../api/kubernetes/object.js';
import type { MergePatch } from '../../json/merge-patch.js';
import type { Keys } from '../../json/path.js';

/** What one save asks of the server, as plain data. */
export interface Write {
  /** The server's object that the write starts from. */
  readonly server: KrmObject;
  /** That object as the write would leave it. */
  readonly value: KrmObject;
  /** The fields that it writes. Each is a whole list or lies outside all lists. */
  readonly paths: readonly Keys[];
  /** The merge patch for those fields. */
  readonly patch: MergePatch;
}
