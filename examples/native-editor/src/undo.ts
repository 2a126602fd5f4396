import { type Editor, undoHistory } from 'krm-rx';
import { find, onPress, setEnabled } from './dom.js';

/** Wires Undo and Redo, and their keys, to an editor until the returned function is called. */
export function showUndo(editor: Editor): () => void {
  const [undo, redo] = [find('#undo'), find('#redo')];
  const history = undoHistory(editor);
  onPress(undo, () => history.undo());
  onPress(redo, () => history.redo());
  // Its last state, when the editors close, disables both.
  history.state$.subscribe(({ canUndo, canRedo }) => {
    setEnabled(undo, canUndo);
    setEnabled(redo, canRedo);
  });

  // A text area's own undo knows nothing of the server's changes. An input holds text that is not in the draft yet.
  function onKey(event: KeyboardEvent): void {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !['z', 'y'].includes(key)) return;
    if (event.target instanceof HTMLInputElement || editor.state.removed) return;
    event.preventDefault();
    (key === 'y' || event.shiftKey ? redo : undo).click();
  }
  addEventListener('keydown', onKey);

  return () => {
    removeEventListener('keydown', onKey);
    history.close();
  };
}
