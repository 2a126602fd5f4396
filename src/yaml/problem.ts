import type { Path } from '../json/path.js';

/** Why some or all of a text did not reach the draft. */
export interface YamlProblem {
  /**
   * `syntax`: none of the text was applied. `read-only`: the field at `path` was not. `outdated`: nor was the list
   * at `path`, because that would undo a form's edit which the text has not shown yet. More kinds may be added.
   */
  readonly kind: 'syntax' | 'read-only' | 'outdated';
  /** Names the cause, and quotes no value. */
  readonly message: string;
  /** Counts from 1. */
  readonly line: number;
  /** Counts from 1. */
  readonly column: number;
  /** The field, when the problem is about one. */
  readonly path?: Path;
}

/** Thrown while a text is read. `offset` counts characters of the cleaned text. */
export class Unreadable extends Error {
  readonly offset: number;

  constructor(message: string, offset = 0) {
    super(message);
    this.offset = offset;
  }
}
