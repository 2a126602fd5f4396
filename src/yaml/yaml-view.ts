import type { Observable } from 'rxjs';
import { KrmError, isKrmError } from '../api/error.js';
import { MACHINERY_PATHS } from '../api/kubernetes/machinery.js';
import { type Edit, placementOf } from '../draft/edits.js';
import { checkPath } from '../draft/input.js';
import { draftAccessOf } from '../editor/draft-access.js';
import type { Editor } from '../editor/editor.js';
import { equal } from '../json/equal.js';
import { overlay } from '../json/overlay.js';
import { type Path, readPath, startsWith } from '../json/path.js';
import { deepFreeze } from '../json/share.js';
import type { JsonMap } from '../json/value.js';
import { Channel } from '../store/emissions.js';
import { type Printed, applyChanges } from './apply-text.js';
import { blanksAfter, withBlanks } from './blanks.js';
import { changesInText } from './changes.js';
import { type TextRange, rangeOf } from './locate.js';
import { printYaml } from './print.js';
import type { YamlProblem } from './problem.js';
import { type Parsed, readYaml } from './read.js';
import { foreignProblems, outdatedProblems, readOnlyProblems } from './refusals.js';
import { type Rewritten, type TextReplacement, replaceAll, rewrite } from './rewrite.js';
import { visiblePart } from './visible.js';

/** What a YAML pane shows. */
export interface YamlState {
  readonly text: string;
  /** While there are any, the text is left as it was typed and changes to the draft wait. */
  readonly problems: readonly YamlProblem[];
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
  /** Prints the draft anew, and so gives up text that has not reached it. */
  reset(): void;
  /** Stops following the draft. The edits stay. */
  close(): void;
}

/** Shows an editor's draft as YAML and turns typing into edits, so that a form and a pane can be open together. */
export function yamlView<T>(editor: Editor<T>, { hide = [] }: YamlViewOptions = {}): YamlView {
  const draft = draftAccessOf(editor);
  const { queue } = draft;
  hide.forEach(checkPath);
  const hidden = [...MACHINERY_PATHS, ['metadata', 'resourceVersion'], ...hide];
  const visible = (): JsonMap => visiblePart(draft.current().mine, hidden);
  const current = (): Printed => ({
    shown: withBlanks(draft, visible(), blanks),
    server: draft.current().server,
  });

  let blanks: readonly Edit[] = [];
  // The hidden fields of pasted text were right when it came. That they age is no change by the person.
  const pasted = new Map<Path, unknown>();
  let printed = current();
  let state = deepFreeze<YamlState>({
    text: printYaml(printed.shown),
    problems: [],
    behind: false,
    replacements: [],
  });
  // A new subscriber has no earlier text to apply replacements to.
  const states = new Channel(queue, () =>
    state.replacements.length > 0 ? deepFreeze({ ...state, replacements: [] }) : state,
  );

  const show = (
    { text, replacements }: Rewritten,
    problems: readonly YamlProblem[],
    behind = false,
  ): void => {
    if (text === state.text && behind === state.behind && equal(problems, state.problems)) return;
    states.emit((state = deepFreeze({ text, problems, behind, replacements })));
  };

  /** Shows a text, and brings it up to date with the draft unless it has problems. */
  const follow = (text: string, problems: readonly YamlProblem[]): void => {
    const now = current();
    const moved = !equal(now.shown, printed.shown);
    show({ text, replacements: [] }, problems, moved && problems.length > 0);
    if (problems.length > 0) return;
    printed = now;
    if (moved) show(rewrite(text, now.shown), []);
  };

  const changedHidden = (text: JsonMap): Path[] =>
    hidden.filter((path) => {
      const value = readPath(text, path);
      if (equal(value, readPath(draft.current().mine, path))) pasted.set(path, value);
      return value !== undefined && !equal(value, pasted.get(path));
    });

  /** Makes the edits that a text asks for, and returns what it may not change. */
  const apply = (parsed: Parsed): YamlProblem[] => {
    const foreign = foreignProblems(parsed, printed.shown);
    if (foreign.length > 0) return foreign;

    const typed = visiblePart(parsed.value, hidden);
    const { allowed, refused, blank } = changesInText(draft, hidden, printed.shown, typed);
    const server = equal(current().shown, printed.shown) ? draft.current().server : printed.server;
    let outdated: readonly Edit[];
    try {
      outdated = applyChanges(draft, { ...printed, server }, typed, allowed);
    } catch (error) {
      // A policy can allow a map and withhold a field inside it, which shows only when the map is set.
      if (!isKrmError(error)) throw error;
      return [{ kind: 'read-only', message: error.message, line: 1, column: 1 }];
    }

    const taken = [...allowed, ...blank].filter(
      ({ path }) => !outdated.some((left) => startsWith(path, left.path)),
    );
    const whole = refused.length + outdated.length === 0;
    printed = { server, shown: whole ? typed : (overlay(printed.shown, taken.map(placementOf)) as JsonMap) };
    blanks = blanksAfter(draft, visible(), printed.shown, [...blanks, ...taken]);
    return [
      ...readOnlyProblems(parsed, draft, [
        ...refused.map(({ path }) => path),
        ...changedHidden(parsed.value),
      ]),
      ...outdatedProblems(
        parsed,
        outdated.map(({ path }) => path),
      ),
    ];
  };

  const following = editor.state$.subscribe({
    next: () => follow(state.text, state.problems),
    complete: () => states.complete(),
  });

  return {
    get state() {
      return state;
    },
    state$: states.values$,
    setText(text) {
      if (typeof text !== 'string') throw new KrmError('INVALID_ARGUMENT', 'setText() takes a string.');
      const read = readYaml(text);
      queue.batch(() => follow(text, 'value' in read ? apply(read) : [read]));
    },
    rangeOf(path) {
      checkPath(path);
      const read = readYaml(state.text);
      return 'value' in read ? rangeOf(read, path) : undefined;
    },
    reset() {
      blanks = [];
      printed = current();
      show(replaceAll(state.text, printYaml(printed.shown)), []);
    },
    close() {
      following.unsubscribe();
      states.complete();
    },
  };
}
