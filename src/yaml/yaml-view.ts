import { KrmError } from '../api/error.js';
import { MACHINERY_PATHS } from '../api/kubernetes/machinery.js';
import { refuseNearMisses } from '../api/near-miss.js';
import { checkPath } from '../draft/input.js';
import { isSecret } from '../draft/string-data.js';
import { draftAccessOf } from '../editor/draft-access.js';
import type { Editor } from '../editor/editor.js';
import { type EditorHolder, isHolder } from '../editor/workflows/editor-holder.js';
import { equal } from '../json/equal.js';
import { deepFreeze } from '../json/share.js';
import { Channel } from '../store/emissions.js';
import { endOfTyping } from './difference.js';
import { yamlViewOfHeld } from './held-view.js';
import { rangeOf } from './locate.js';
import { printYaml } from './print.js';
import type { YamlProblem } from './problem.js';
import { createReader } from './reader.js';
import { type Rewritten, replaceAll, rewrite } from './rewrite.js';
import { pathInText } from './secret-text.js';
import { TextLink } from './text-link.js';
import type { YamlState, YamlView, YamlViewOptions } from './view-types.js';

/**
 * Shows an editor's draft as YAML and turns typing into edits, so that a form and a pane can be open together.
 *
 * When the draft changes, only the entries that differ are rewritten. A change inside `{ }` or `[ ]` prints that entry
 * anew, and a change under an alias the whole text. Both drop the comments there. Text that would read as something
 * else is printed in quotes.
 *
 * A keystroke parses only the entries near it, with the same result as parsing all. More is parsed in JSON, after a
 * change that gives the lines below it another meaning, and between two distant changes while the text does not parse.
 *
 * @example
 * ```ts
 * import type { Editor } from 'krm-rx';
 * import { yamlView } from 'krm-rx/yaml';
 *
 * declare const editor: Editor;
 *
 * const view = yamlView(editor, { hide: [['status']] });
 * view.setText(view.state.text.replace('replicas: 1', 'replicas: 3'));
 * console.log(editor.state.changes, view.state.problems);
 * view.close();
 * ```
 */
export function yamlView<T>(editor: Editor<T> | EditorHolder<T>, options: YamlViewOptions = {}): YamlView {
  checkOptions(options);
  if (isHolder(editor)) return yamlViewOfHeld(editor, (held) => yamlView(held, options));
  const draft = draftAccessOf(editor);
  const { queue } = draft;
  const hidden = [...MACHINERY_PATHS, ['metadata', 'resourceVersion'], ...(options.hide ?? [])];
  const link = new TextLink(
    draft,
    hidden,
    options.decodeSecrets === true && isSecret(draft.current().server),
  );
  const read = createReader();

  let typedAt: number | undefined;
  let state = deepFreeze<YamlState>({
    text: printYaml(link.wanted()),
    problems: [],
    unapplied: false,
    behind: false,
    replacements: [],
  });
  // Read now, so that the first keystroke has only its own lines to parse.
  read(state.text);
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
    states.emit(
      (state = deepFreeze({ text, problems, unapplied: problems.length > 0, behind, replacements })),
    );
  };

  const caretIn = (text: string): number | undefined => {
    const offset = options.caret?.() ?? -1;
    return Number.isInteger(offset) && offset >= 0 && offset <= text.length ? offset : typedAt;
  };

  /** Shows a text, and brings it up to date with the draft unless it has problems. */
  const follow = (text: string, problems: readonly YamlProblem[]): void => {
    show({ text, replacements: [] }, problems, problems.length > 0 && link.behind);
    if (problems.length > 0 || !link.catchUp()) return;
    const parsed = read(text);
    const wanted = link.wanted('value' in parsed ? parsed.value : undefined);
    const listKeys = draft.listKeys.bind(draft);
    const rewritten = rewrite(text, wanted, { caret: caretIn(text), listKeys, read });
    typedAt = rewritten.caret;
    show(rewritten, []);
  };

  const reset = (): void => {
    link.reset();
    typedAt = undefined;
    const text = printYaml(link.wanted());
    read(text);
    show(replaceAll(state.text, text), []);
  };

  const following = editor.state$.subscribe({
    next: () => follow(state.text, state.problems),
    complete: () => states.complete(),
  });
  // Text without problems follows a discard as it does any change, and keeps its comments.
  following.add(draft.discarded$.subscribe(() => state.unapplied && reset()));

  return {
    get state() {
      return state;
    },
    state$: states.values$,
    setText(text) {
      if (typeof text !== 'string') throw new KrmError('INVALID_ARGUMENT', 'setText() takes a string.');
      if (text !== state.text) typedAt = endOfTyping(state.text, text);
      const parsed = read(text);
      queue.batch(() => follow(text, 'value' in parsed ? link.apply(parsed) : [parsed]));
    },
    rangeOf(path) {
      checkPath(path);
      const parsed = read(state.text);
      return 'value' in parsed ? rangeOf(parsed, pathInText(parsed.value, path)) : undefined;
    },
    reset,
    close() {
      following.unsubscribe();
      states.complete();
    },
  };
}

function checkOptions(options: YamlViewOptions): void {
  refuseNearMisses('the options of yamlView()', options, {
    hide: 'array',
    caret: 'function',
    decodeSecrets: 'boolean',
  });
  options.hide?.forEach(checkPath);
  if (options.caret !== undefined && typeof options.caret !== 'function') {
    throw new KrmError('INVALID_ARGUMENT', 'caret must be a function that gives an offset.');
  }
}
