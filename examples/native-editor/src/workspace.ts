import type { DraftPersistence, Editor, Editors, LiveResourceStore } from 'krm-rx';
import { find, setVisible } from './dom.js';
import { showEditor } from './editor-view.js';
import { showRecoveryCopy } from './recovery.js';
import type { Settings } from './settings.js';

/** Shows the form of the named object, and the recovery copies of those that had its name before. */
export function showWorkspace(
  store: LiveResourceStore,
  editors: Editors,
  drafts: DraftPersistence,
  settings: Settings,
): void {
  const copies = new Map<string, () => void>();
  let shown: { readonly uid: string; readonly hide: () => void } | undefined;

  function addCopy(editor: Editor | undefined): void {
    const uid = editor?.state.server.metadata.uid ?? '';
    if (!editor || copies.has(uid)) return;
    copies.set(uid, showRecoveryCopy(editor, { editors, open, isOpen: (other) => other === shown?.uid }));
  }

  function open(editor: Editor): void {
    shown?.hide();
    shown = { uid: editor.state.server.metadata.uid, hide: showEditor(editor, store, settings) };
    addCopy(editor);
    for (const render of copies.values()) render();
  }

  editors.byName$({ name: settings.name }).subscribe((lookup) => {
    setVisible(find('#placeholder'), lookup.status !== 'ready');
    if (lookup.status === 'ready') open(lookup.editor);
  });
  // A stored draft may be of an object that has been replaced since.
  drafts.state$.subscribe(({ restored }) => {
    for (const uid of restored) addCopy(editors.get(uid));
  });
}
