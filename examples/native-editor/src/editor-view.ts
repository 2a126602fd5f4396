import type { Editor, LiveResourceStore } from 'krm-rx';
import { find, setVisible } from './dom.js';
import { renderInspector } from './inspector.js';
import { createMapEditor } from './map-editor.js';
import { OwnSaves } from './own-saves.js';
import { createSaveBar } from './save-bar.js';
import type { Settings } from './settings.js';
import { showUndo } from './undo.js';

const WITHHELD = 'The gateway withholds these values, so they never reach this page. A new key takes base64.';

/** Shows one object's form, and keeps it up to date until the returned function is called. */
export function showEditor(editor: Editor, store: LiveResourceStore, { kind }: Settings): () => void {
  const ownSaves = new OwnSaves();
  const maps = [
    createMapEditor(editor, 'Data', ['data'], kind === 'Secret' ? WITHHELD : ''),
    createMapEditor(editor, 'Labels', ['metadata', 'labels']),
    createMapEditor(editor, 'Annotations', ['metadata', 'annotations']),
  ];
  find('#maps').replaceChildren(...maps.map((map) => map.element));
  const renderSaveBar = createSaveBar(editor);

  function render(): void {
    const [{ state }, { connection }] = [editor, store];
    for (const map of maps) map.render(state, ownSaves, connection.status === 'closed');
    renderSaveBar(state, connection);
    renderInspector(state);
    // The recovery copy takes the place of an object that is gone.
    for (const part of ['#maps', '#inspector', '#save-bar']) {
      setVisible(find(part), !state.removed, find('#title'));
    }
  }

  const subscription = editor.state$.subscribe((state) => {
    ownSaves.follow(state);
    render();
  });
  subscription.add(showUndo(editor));
  subscription.add(store.connection$.subscribe(render));
  return () => subscription.unsubscribe();
}
