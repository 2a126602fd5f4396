import type { Editor, Editors } from 'krm-rx';
import { renderChanges } from './changes.js';
import { find, fromTemplate, onPress, setText, setVisible } from './dom.js';

/** What a recovery copy needs of the page. */
export interface RecoveryHost {
  readonly editors: Editors;
  /** Whether the form shows this object, and not a later one of its name. */
  isOpen(uid: string): boolean;
  open(next: Editor): void;
}

/**
 * Once an editor's object is deleted or replaced, shows the edits that were not saved. They stay beside the
 * replacement until they are discarded, and are never applied to it. Returns the function that draws it again.
 */
export function showRecoveryCopy(editor: Editor, host: RecoveryHost): () => void {
  const card = fromTemplate('#recovery-template');
  const part = (selector: string): HTMLElement => find(selector, card);

  function render(): void {
    const { state } = editor;
    const movedOn = !host.isOpen(state.server.metadata.uid);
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
    const next = host.editors.get(editor.state.removed?.replacedBy ?? '');
    if (next) host.open(next);
  });
  onPress(part('.copy'), async () => {
    try {
      await navigator.clipboard.writeText(JSON.stringify(editor.state.patch, null, 2));
      setText(part('.copied'), 'Copied.');
    } catch {
      setText(part('.copied'), 'The browser did not allow it. Select the values and copy them.');
    }
  });
  onPress(part('.dismiss'), () => {
    if (window.confirm('Discard this copy? Its edits are kept nowhere else.')) editor.discard();
  });

  find('#recoveries').append(card);
  // A recovery copy does not expire while it has a subscriber.
  editor.state$.subscribe(render);
  return render;
}

function explain(dirty: boolean, replaced: boolean): string {
  const edits = dirty
    ? 'These edits were not saved. Copy what you need.'
    : 'You have no unsaved edits to it.';
  return replaced ? `${edits} A new object has its name, and opens as the server has it.` : edits;
}
