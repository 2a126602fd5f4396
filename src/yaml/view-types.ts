import type { Observable } from 'rxjs';
import type { Path } from '../json/path.js';
import type { TextReplacement } from './difference.js';
import type { TextRange } from './locate.js';
import type { YamlProblem } from './problem.js';

/** What a YAML pane shows. */
export interface YamlState {
  readonly text: string;
  /** While there are any, the text is left as it was typed and changes to the draft wait. It holds at most 100 of a kind. */
  readonly problems: readonly YamlProblem[];
  /** True when the text holds typing that the draft lacks. `editors.unsaved` does not know of it, so ask before leaving. */
  readonly unapplied: boolean;
  /** True when changes to the draft are waiting for the problems to be mended. */
  readonly behind: boolean;
  /**
   * How the view made this text from that of the state before, in order, with offsets into that one. Applying
   * them from last to first keeps an editor's caret. It is empty when the view did not change the text,
   * and in the first state that a subscriber gets.
   */
  readonly replacements: readonly TextReplacement[];
}

/** Options of a YAML view. */
export interface YamlViewOptions {
  /**
   * Fields to leave out, such as `[['status']]`. `managedFields`, the last-applied annotation and `resourceVersion` are
   * always left out, and so are redacted values. Deleting the map around a hidden field leaves that field in place.
   */
  readonly hide?: readonly (readonly string[])[] | undefined;
  /**
   * Gives the offset of the pane's caret. Changes from elsewhere are then made around it: when two items swap, it is
   * the other one that moves. Without this, the caret is taken to be where the text was last typed in.
   *
   * While its field exists, the caret stays in it at the same offset, or on the same line of a block. Items that
   * move take their comments along. They pair by the policy's keys or, without any, by value, `name` and place.
   * Only the caret is kept so, not the other end of a selection.
   */
  readonly caret?: (() => number) | undefined;
  /**
   * Shows a Secret's text values as text, under `stringData`, so that the text means the same Secret to kubectl. It has
   * no effect on other kinds.
   *
   * Values that are not UTF-8 or hold a NUL stay under `data` in base64, as do those that are pasted there. Only the
   * keys that are typed in are written, to the draft's `data`. `rangeOf(['data', key])` finds a key in either place.
   */
  readonly decodeSecrets?: boolean | undefined;
}

/** A text view of an editor's draft. Do not implement it: members may be added. */
export interface YamlView {
  /** The state now. */
  readonly state: YamlState;
  /** The state now and after each change. It completes when the view or its editors close. */
  readonly state$: Observable<YamlState>;
  /**
   * Takes the text as it now stands in the pane. What differs from the printed version becomes edits, in one
   * `editor.batch`, and nothing else is touched.
   *
   * - A text that does not parse stays as typed, with a `syntax` problem. Once it parses, both sides are merged. A
   *   field that the server has changed meanwhile, and the text too, is a conflict.
   * - A list that a form has changed meanwhile is merged too. If it cannot be, as after a reorder of a list without
   *   keys, an `outdated` problem stays until the text's change is undone.
   * - A change to a read-only field, or a value typed for a redacted one, is a `read-only` problem. The editable
   *   changes are applied.
   * - Nothing is applied when `apiVersion`, `kind` or `metadata.name` differs, or the text names another namespace.
   * - The read-only fields that a text lacks, such as `uid`, `namespace` and `status`, are left as they are, and stay
   *   out of the text until `reset()`. The editable fields that it lacks are removed.
   *
   * Scalars read as kubectl reads them, which a test on a real cluster checks:
   *
   * | Text                          | Value                                      |
   * | ----------------------------- | ------------------------------------------ |
   * | `0644`, `0x1F`, `1_000`       | 420, 31, 1000                              |
   * | `123e4`                       | 1230000                                    |
   * | `yes`, `on`, `y`; `no`, `off` | `true`; `false`. As a key, `on` is "true"  |
   * | `2024-01-01`, `12:30`         | Text                                       |
   * | `!!binary aGk=`               | The text "hi"                              |
   * | `key:`, `key: null`, `key: ~` | The key is absent, except in a map of text |
   *
   * The maps of text are an object's own labels and annotations, and the data of a ConfigMap or a Secret. There a key
   * without a value is `""`, which is what `kubectl create` and `kubectl replace` store.
   *
   * CRLF, a byte order mark, `---`, comments, a common indent and JSON all give the same edits as clean text. These
   * are `syntax` problems:
   *
   * - tabs or no-break spaces as indentation, a Markdown fence, a duplicate key, several documents, an unknown tag;
   * - `.inf`, `.nan`, an integer that would be rounded, and `!!binary` bytes that are not UTF-8;
   * - more than 3 MiB or 256 levels, before or after aliases are expanded.
   */
  setText(text: string): void;
  /**
   * Where a field stands in `state.text`, from its key to the end of its value. For a field that the text lacks, it
   * is the key of the nearest parent. It is `undefined` when there is none, and while the text does not parse.
   *
   * @example
   * ```ts
   * import type { Editor } from 'krm-rx';
   * import type { YamlView } from 'krm-rx/yaml';
   *
   * declare const editor: Editor;
   * declare const view: YamlView;
   *
   * const marks = editor.state.conflicts.flatMap(({ path }) => view.rangeOf(path) ?? []);
   * ```
   */
  rangeOf(path: Path): TextRange | undefined;
  /** Prints the draft anew, and so gives up text that has not reached it. `editor.discard()` does so if there is any. */
  reset(): void;
  /** Stops following the draft. The edits stay. */
  close(): void;
}
