import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { syntaxHighlighting } from '@codemirror/language';
import { lintGutter, lintKeymap } from '@codemirror/lint';
import { Transaction } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import type { YamlView } from 'krm-rx/yaml';

/** Opens CodeMirror on a YAML view, and keeps the two in step until the view closes. */
export function openCodeMirror(view: YamlView, parent: HTMLElement): EditorView {
  const pane = new EditorView({
    parent,
    doc: view.state.text,
    extensions: [
      [yaml(), syntaxHighlighting(classHighlighter), lineNumbers(), lintGutter(), history()],
      keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ 'aria-label': 'YAML' }),
      EditorView.updateListener.of(({ transactions, state }) => {
        const typed = transactions.some((each) => each.docChanged && !each.annotation(Transaction.remote));
        if (typed) view.setText(state.doc.toString());
      }),
    ],
  });
  // Changes from the form and the server stay out of the history, so Ctrl-Z undoes only what was typed here.
  const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
  view.state$.subscribe(({ replacements }) => {
    if (replacements.length > 0) pane.dispatch({ changes: replacements, annotations });
  });
  return pane;
}
