import type { Path } from '../json/path.js';

// A withheld value cannot be compared with anything, so its replacement takes no part in the merge. It stays out of
// `mine` and `edits`, and so out of all that copies those: undo, saved drafts and the YAML view.

/** What a person asked for. Each typing makes a new one, so a write knows its own by identity. */
export interface NewValue {
  /** The key in `data` or in `stringData`. */
  readonly path: Path;
  /** `undefined` removes the key. */
  readonly value: string | undefined;
}

/** An unsaved write to one withheld key of a Secret. */
export interface Replacement {
  readonly key: string;
  readonly asked: NewValue;
  /** A version has come in which the withheld value may be another. Only the person can end that. */
  readonly contested: boolean;
}
