import { KrmError } from '../api/error.js';
import type { Editor } from '../editor/editor.js';
import { type EditorHolder, viewOfHeld } from '../editor/workflows/editor-holder.js';
import { deepFreeze } from '../json/share.js';
import { replaceAll } from './rewrite.js';
import type { YamlState, YamlView } from './view-types.js';

/** The view of whichever editor is held. Without one its text is empty, and `setText` throws. */
export function yamlViewOfHeld<T>(holder: EditorHolder<T>, open: (editor: Editor<T>) => YamlView): YamlView {
  const held = viewOfHeld<T, YamlState, YamlView>(holder, {
    open,
    idle: deepFreeze({ text: '', problems: [], unapplied: false, behind: false, replacements: [] }),
    bridge: (before, first) =>
      deepFreeze({ ...first, replacements: replaceAll(before.text, first.text).replacements }),
  });
  return {
    get state() {
      return held.state;
    },
    state$: held.state$,
    setText(text) {
      const view = held.current();
      if (!view) throw new KrmError('INVALID_ARGUMENT', 'There is no draft to edit.');
      view.setText(text);
    },
    rangeOf: (path) => held.current()?.rangeOf(path),
    reset: () => held.current()?.reset(),
    close: () => held.close(),
  };
}
