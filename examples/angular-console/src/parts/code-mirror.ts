import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { syntaxHighlighting } from '@codemirror/language';
import { lintGutter, lintKeymap } from '@codemirror/lint';
import { Compartment, Transaction } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import type { YamlView } from 'krm-rx/yaml';

/** Opens CodeMirror on a YAML view, and keeps the two in step until the view closes. */
export function openCodeMirror(view: YamlView, parent: HTMLElement): EditorView {
  const undo = new Compartment();
  /** The parts of the text that Ctrl-Z can reach. */
  let typedIn: { from: number; to: number }[] = [];
  const pane = new EditorView({
    parent,
    doc: view.state.text,
    extensions: [
      [yaml(), syntaxHighlighting(classHighlighter), lineNumbers(), lintGutter(), undo.of(history())],
      keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ 'aria-label': 'YAML' }),
      EditorView.updateListener.of(({ transactions, changes, state }) => {
        const typed = transactions.some((each) => each.docChanged && !each.annotation(Transaction.remote));
        typedIn = typedIn.map(({ from, to }) => ({
          from: changes.mapPos(from, -1),
          to: changes.mapPos(to, 1),
        }));
        if (!typed) return;
        changes.iterChangedRanges((_from, _to, from, to) => {
          typedIn = [...typedIn.filter((old) => old.from < from || old.to > to), { from, to }];
        });
        view.setText(state.doc.toString());
      }),
    ],
  });
  // Changes from the form and the server stay out of the history, so Ctrl-Z undoes only what was typed here.
  const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
  view.state$.subscribe(({ replacements }) => {
    if (replacements.length === 0) return;
    const changes = pane.state.changes(replacements);
    // Undoing typing that has been replaced would put the old value beside the new one, so the history starts anew.
    if (typedIn.some(({ from, to }) => changes.touchesRange(from, to))) {
      typedIn = [];
      pane.dispatch({ changes, annotations, effects: undo.reconfigure([]) });
      pane.dispatch({ effects: undo.reconfigure(history()) });
    } else {
      pane.dispatch({ changes, annotations });
    }
  });
  return pane;
}
