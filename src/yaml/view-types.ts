import type { Observable } from 'rxjs';
import type { Path } from '../json/path.js';
import type { TextReplacement } from './difference.js';
import type { TextRange } from './locate.js';
import type { YamlProblem } from './problem.js';

/** What a YAML pane shows. */
export interface YamlState {
  readonly text: string;
  /** While there are any, the text is left as it was typed and changes to the draft wait. */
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
  /** Fields to leave out beside the machinery and the version, such as `[['status']]`. */
  readonly hide?: readonly (readonly string[])[] | undefined;
  /**
   * Gives the offset of the pane's caret. Changes from elsewhere are then made around it: when two items swap, it is
   * the other one that moves. Without this, the caret is taken to be where the text was last typed in.
   */
  readonly caret?: (() => number) | undefined;
  /**
   * Shows a Secret's text values as text, under `stringData`. Binary values stay in `data`, as base64. Only the keys
   * that are typed in are written, to the draft's `data`. It has no effect on other kinds.
   */
  readonly decodeSecrets?: boolean | undefined;
}

/** A text view of an editor's draft. Do not implement it: members may be added. */
export interface YamlView {
  /** The state now. */
  readonly state: YamlState;
  /** The state now and after each change. It completes when the view or its editors close. */
  readonly state$: Observable<YamlState>;
  /** Takes the text as it now stands in the pane, and makes what was changed in it edits of the draft. */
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
  /** Prints the draft anew, and so gives up text that has not reached it. `editor.discard()` does so too. */
  reset(): void;
  /** Stops following the draft. The edits stay. */
  close(): void;
}
