import type { Observable } from 'rxjs';
import { KrmError } from '../api/error.js';
import { MACHINERY_PATHS } from '../api/machinery.js';
import type { Draft } from '../draft/edit.js';
import { checkPath } from '../draft/input.js';
import { overlay } from '../draft/overlay.js';
import { whyReadOnly } from '../draft/protection.js';
import { type Editor, sessionOf } from '../editor/editor.js';
import { equal } from '../json/equal.js';
import { type Path, formatPath, readPath } from '../json/path.js';
import { deepFreeze } from '../json/share.js';
import type { JsonMap } from '../json/value.js';
import { Channel } from '../store/emissions.js';
import { type Printed, applyChanges, changesInText } from './apply-text.js';
import { printYaml } from './print.js';
import type { YamlProblem } from './problem.js';
import { type Parsed, locate, readYaml } from './read.js';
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
   * them from last to first keeps an editor's caret. It is empty when the view did not change the text.
   */
  readonly replacements: readonly TextReplacement[];
}

/** Options of a YAML view. */
export interface YamlViewOptions {
  /** Fields to leave out beside the machinery and the version, such as `[['status']]`. */
  readonly hide?: readonly (readonly string[])[] | undefined;
}

/** A text view of an editor's draft. */
export interface YamlView {
  readonly state: YamlState;
  /** The state now and after each change. It completes when the view or its editors close. */
  readonly state$: Observable<YamlState>;
  /** Takes the text as it now stands in the pane, and makes what was changed in it edits of the draft. */
  setText(text: string): void;
  /** Prints the draft anew, and so gives up text that has not reached it. */
  reset(): void;
  /** Stops following the draft. The edits stay. */
  close(): void;
}

// A text that differs in one of these is another object, and none of it belongs in this draft.
const IDENTITY: readonly Path[] = [['apiVersion'], ['kind'], ['metadata', 'name']];

/** Shows an editor's draft as YAML and turns typing into edits, so that a form and a pane can be open together. */
export function yamlView<T>(editor: Editor<T>, { hide = [] }: YamlViewOptions = {}): YamlView {
  const { queue } = sessionOf(editor).core;
  hide.forEach(checkPath);
  const hidden = [...MACHINERY_PATHS, ['metadata', 'resourceVersion'], ...hide];
  const draft = (): Draft => sessionOf(editor).machine.draft;
  const current = (): Printed => ({ shown: visiblePart(draft().value, hidden), server: draft().server });

  let printed = current();
  let state = deepFreeze<YamlState>({
    text: printYaml(printed.shown),
    problems: [],
    behind: false,
    replacements: [],
  });
  const states = new Channel(queue, () => state);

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

  /** Makes the edits that a text asks for, and returns what it may not change. */
  const apply = (parsed: Parsed): YamlProblem[] => {
    const before = draft();
    const problemAt = (path: Path, why = whyReadOnly(before, path) ?? 'this view hides it'): YamlProblem => ({
      kind: 'read-only',
      message: `${formatPath(path)} cannot be changed: ${why}.`,
      path,
      ...locate(parsed, path),
    });
    const differs = (path: Path): boolean =>
      !equal(readPath(parsed.value, path), readPath(before.value, path));
    const foreign = IDENTITY.filter((path) => readPath(printed.shown, path) !== undefined && differs(path));
    if (foreign.length > 0)
      return foreign.map((path) => problemAt(path, 'it names the object, so nothing was applied'));

    const typed = visiblePart(parsed.value, hidden);
    const { allowed, refused } = changesInText(before, printed.shown, typed);
    const upToDate = equal(current().shown, printed.shown);
    sessionOf(editor).edit((latest, submitted) => applyChanges(latest, submitted, printed, typed, allowed));
    printed = upToDate ? current() : { ...printed, shown: overlay(printed.shown, allowed) as JsonMap };
    const typedHidden = hidden.filter((path) => readPath(parsed.value, path) !== undefined && differs(path));
    return [...refused.map(({ path }) => path), ...typedHidden].map((path) => problemAt(path));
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
    reset() {
      printed = current();
      show(replaceAll(state.text, printYaml(printed.shown)), []);
    },
    close() {
      following.unsubscribe();
      states.complete();
    },
  };
}
