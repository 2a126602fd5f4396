import type { EditorState } from 'krm-rx';
import { renderChanges } from './changes.js';
import { find, setText, setVisible } from './dom.js';

/** The object's identity, the pending edits, and the state behind the form as JSON. */
export function renderInspector(state: EditorState): void {
  setVisible(find('#identity'), true);
  setText(find('#uid'), state.server.metadata.uid);
  setText(find('#version'), state.server.metadata.resourceVersion);

  setVisible(find('#no-changes'), state.changes.length === 0);
  renderChanges(find('#changes'), state);

  setText(find('#patch'), JSON.stringify(state.patch, null, 2));
  setText(find('#draft'), print(state.draft));
  setText(find('#server'), print(state.server));
}

/** Like kubectl, it leaves out the managed fields. */
function print(object: EditorState['server']): string {
  return JSON.stringify({ ...object, metadata: { ...object.metadata, managedFields: undefined } }, null, 2);
}
