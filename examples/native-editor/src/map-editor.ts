import { type Editor, type EditorState, type Path, isKrmError, readPath } from 'krm-rx';
import { find, fromTemplate, setText, setVisible } from './dom.js';
import { FieldRow } from './field-row.js';
import { fieldAt, keysAt } from './field.js';
import type { OwnSaves } from './own-saves.js';

/** A card that edits one map of strings. */
export interface MapEditor {
  readonly element: HTMLElement;
  render(state: EditorState, ownSaves: OwnSaves, locked: boolean): void;
}

/** Rows are made once and never moved, so the focus and the caret stay where they are through any update. */
export function createMapEditor(editor: Editor, title: string, map: Path, hint = ''): MapEditor {
  const element = fromTemplate('#map-template');
  const [heading, list, form] = [find('h2', element), find('ul', element), find('form', element)];
  const newKey = find<HTMLInputElement>('input', form);
  const rows = new Set<FieldRow>();
  const formerNames = new Map<string, string>();

  element.setAttribute('aria-label', title);
  newKey.setAttribute('aria-label', `New key in ${title}`);
  find('button', form).setAttribute('aria-label', `Add to ${title}`);
  setText(heading, title);
  setText(find('.hint', element), hint);
  setVisible(find('.hint', element), hint !== '');

  /** Runs an edit that brings `key` into the draft. Returns why it could not, or nothing. */
  function claim(key: string, edit: () => void): string {
    if (key === '') return 'A key needs a name.';
    if (readPath(editor.state.draft, [...map, key]) !== undefined) return `The key ${key} is in use.`;
    try {
      edit();
      return '';
    } catch (error) {
      if (isKrmError(error)) return error.message;
      throw error;
    }
  }

  function rename(row: FieldRow, to: string): string {
    const from = row.key;
    // The row follows the new key, since the focus is in it. The old key gets a row that shows its removal.
    row.key = to;
    rows.delete(row);
    rows.add(row);
    const problem = claim(to, () => editor.rename(map, from, to));
    if (problem) row.key = from;
    else formerNames.set(to, isOnServer(from) ? from : (formerNames.get(from) ?? from));
    return problem;
  }

  function isOnServer(key: string): boolean {
    return readPath(editor.state.server, [...map, key]) !== undefined;
  }

  /** A rename is a removal and an addition. Taking back only the addition would delete the entry. */
  function undo(key: string): void {
    const { draft, server } = editor.state;
    const valueIn = (object: unknown, name: string): unknown => readPath(object, [...map, name]);
    const removed = Object.keys(readPath(server, map) ?? {}).filter(
      (name) => valueIn(draft, name) === undefined,
    );
    // A draft that came back after a reload shows its renames only by their values.
    const former =
      removed.find((name) => name === formerNames.get(key)) ??
      removed.find((name) => !isOnServer(key) && valueIn(server, name) === valueIn(draft, key));
    editor.batch(() => {
      editor.revert([...map, key]);
      if (former !== undefined) editor.revert([...map, former]);
    });
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    const key = newKey.value.trim();
    const problem = claim(key, () => editor.set([...map, key], ''));
    setText(find('.problem', form), problem);
    if (problem) return;
    formerNames.delete(key);
    newKey.value = '';
    [...rows].find((row) => row.key === key)?.focus();
  };
  newKey.oninput = () => setText(find('.problem', form), '');

  function render(state: EditorState, ownSaves: OwnSaves, locked: boolean): void {
    const missing = keysAt(state, map);
    // Newest first, so that a row renamed onto a removed key displaces that key's row.
    for (const row of [...rows].reverse()) {
      if (missing.delete(row.key)) continue;
      rows.delete(row);
      setVisible(row.element, false, heading);
      row.element.remove();
    }
    for (const key of [...missing].sort()) {
      const row = new FieldRow(editor, map, key, { rename, undo });
      const next = [...list.children].find((other) => (other.getAttribute('data-key') ?? '') >= key);
      list.insertBefore(row.element, next ?? null);
      rows.add(row);
    }
    for (const row of rows) row.render(fieldAt(editor, state, ownSaves, row.path), locked);
    setVisible(form, !locked);
  }

  return { element, render };
}
