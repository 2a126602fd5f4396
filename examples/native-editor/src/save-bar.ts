import type { ConnectionState, Editor, EditorState } from 'krm-rx';
import { find, onPress, setEnabled, setRemark, setText, setVisible } from './dom.js';
import { describeManager, describeState } from './messages.js';

/** Wires Save, Confirm and Discard to an editor. Returns the function that brings them up to date. */
export function createSaveBar(editor: Editor): (state: EditorState, connection: ConnectionState) => void {
  const [save, confirm, discard] = [find('#save'), find('#confirm'), find('#discard')];

  // Both send at once, subscribed or not. Their outcome comes back in the editor's state.
  onPress(save, () => editor.save());
  onPress(confirm, () => editor.confirm());
  onPress(discard, () => {
    if (window.confirm('Discard all unsaved edits?')) editor.discard();
  });
  document.onkeydown = (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.shiftKey || event.key.toLowerCase() !== 's') return;
    event.preventDefault();
    // A key that is being renamed takes its new name first.
    document.activeElement?.dispatchEvent(new Event('change'));
    save.click();
  };

  return (state, connection) => {
    const open = connection.status !== 'closed';
    setRemark(find('#message'), describeState(state, connection), find('#save-bar'));
    setText(find('#managed'), describeManager(state));
    setEnabled(save, state.canSave && open);
    setEnabled(discard, state.changes.length > 0 && open);
    setEnabled(confirm, connection.status === 'live');
    setVisible(confirm, state.phase === 'unconfirmed' && open, save);

    const status = state.outcome && 'error' in state.outcome ? state.outcome.error.status : undefined;
    const isCurrent = state.lastSave === 'not-stored' || state.phase === 'unconfirmed';
    setVisible(find('#refusal'), status !== undefined && isCurrent && !state.removed);
    setText(find('#status'), status ? JSON.stringify(status, null, 2) : '');
  };
}
