import type { Editor, EditorState, Editors } from 'krm-rx';
import { renderChanges } from './changes.js';
import { find, fromTemplate, onPress, setText, setVisible } from './dom.js';

/**
 * Once an editor's object is deleted or replaced, shows the edits that were not saved. They stay beside the
 * replacement until they are discarded, and are never applied to it.
 */
export function showRecoveryCopy(editor: Editor, editors: Editors, open: (next: Editor) => void): void {
  const card = fromTemplate('#recovery-template');
  const part = (selector: string): HTMLElement => find(selector, card);
  let movedOn = false;

  function render(state: EditorState): void {
    const [dirty, replaced] = [state.changes.length > 0, state.removed?.replacedBy !== undefined];
    setVisible(card, state.removed !== undefined && (dirty || !movedOn), find('#title'));
    if (!state.removed) return;
    setText(
      part('h2'),
      movedOn ? 'Edits to an earlier object' : `This object was ${replaced ? 'replaced' : 'deleted'}`,
    );
    setText(part('.explanation'), explain(dirty, replaced && !movedOn));
    renderChanges(part('ul'), state);
    setVisible(part('.open'), replaced && !movedOn, find('#title'));
    setVisible(part('.copy'), dirty);
    setVisible(part('.dismiss'), dirty, part('h2'));
  }

  onPress(part('.open'), () => {
    const next = editors.get(editor.state.removed?.replacedBy ?? '');
    if (!next) return;
    movedOn = true;
    open(next);
    render(editor.state);
  });
  onPress(part('.copy'), async () => {
    try {
      await navigator.clipboard.writeText(JSON.stringify(editor.state.patch, null, 2));
      setText(part('.copied'), 'Copied.');
    } catch {
      setText(part('.copied'), 'The browser did not allow it. Select the values and copy them.');
    }
  });
  onPress(part('.dismiss'), () => editor.discard());

  find('#recoveries').append(card);
  // A recovery copy does not expire while it has a subscriber.
  editor.state$.subscribe(render);
}

function explain(dirty: boolean, replaced: boolean): string {
  const edits = dirty
    ? 'These edits were not saved. Copy what you need.'
    : 'You have no unsaved edits to it.';
  return replaced ? `${edits} A new object has its name, and opens as the server has it.` : edits;
}
