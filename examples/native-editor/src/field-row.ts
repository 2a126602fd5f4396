import { type Editor, type Path, formatPath } from 'krm-rx';
import { afterClick } from './after-click.js';
import { find, fromTemplate, onPress, setRemark, setText, setVisible } from './dom.js';
import type { Field } from './field.js';
import { followText } from './text-area.js';

let rowsMade = 0;

/** The actions of a row that concern other keys of its map too. */
export interface RowActions {
  /** Returns why it failed, or nothing. */
  rename(row: FieldRow, to: string): string;
  undo(key: string): void;
}

/** One key and its value. Each action goes to the editor, and comes back as a new state to render. */
export class FieldRow {
  readonly element = fromTemplate('#row-template');
  readonly #keyInput = find<HTMLInputElement>('.key', this.element);
  readonly #value = find<HTMLTextAreaElement>('.value', this.element);
  readonly #map: Path;
  #shown = '';
  key: string;

  constructor(editor: Editor, map: Path, key: string, actions: RowActions) {
    this.#map = map;
    this.key = this.#keyInput.value = key;

    this.#value.oninput = () => editor.set(this.path, this.#value.value);
    onPress(this.#part('.remove'), () => editor.remove(this.path));
    onPress(this.#part('.undo'), () => actions.undo(this.key));
    onPress(this.#part('.theirs'), () => editor.revert(this.path));
    onPress(this.#part('.mine'), () => editor.keepLocal(this.path));

    // A key is renamed on Enter or on leaving it, because a half-typed name may be another key's.
    this.#keyInput.onchange = () =>
      afterClick(() => {
        const to = this.#keyInput.value.trim();
        const problem = to === this.key ? '' : actions.rename(this, to);
        setText(this.#part('.problem'), problem && `${problem} It is still named ${this.key}.`);
        this.#keyInput.value = this.key;
      });
    this.element.oninput = () => setText(this.#part('.problem'), '');
    this.#keyInput.onkeydown = (event) => {
      if (event.key === 'Escape') this.#keyInput.value = this.key;
    };

    const id = `row-${++rowsMade}`;
    const described = ['.badge', '.note', '.conflict pre'].map(
      (part, n) => (this.#part(part).id = `${id}-${n}`),
    );
    this.#value.setAttribute('aria-describedby', described.join(' '));
  }

  get path(): Path {
    return [...this.#map, this.key];
  }

  focus(): void {
    this.#value.focus();
  }

  render(field: Field, locked: boolean): void {
    // Every keystroke renders every row, and nearly all of them are as they were.
    const shown = JSON.stringify([this.key, field, locked]);
    if (shown === this.#shown) return;
    this.#shown = shown;

    const { element } = this;
    const { conflict } = field;
    const writable = field.editable && field.present && !locked;
    const name = formatPath(this.path);

    Object.assign(element.dataset, { key: this.key, path: JSON.stringify(this.path), state: field.label[1] });
    this.#keyInput.title = this.key;
    this.#keyInput.setAttribute('aria-label', `Key of ${name}`);
    this.#value.setAttribute('aria-label', name);
    this.#part('.undo').setAttribute('aria-label', `Undo ${name}`);
    this.#part('.remove').setAttribute('aria-label', `Remove ${name}`);

    this.#keyInput.readOnly = this.#value.readOnly = !writable;
    this.#value.placeholder = field.placeholder;
    this.#value.setAttribute('aria-invalid', String(field.refused));
    followText(this.#value, field.text);
    setRemark(this.#part('.badge'), field.label, element);
    setText(this.#part('.note'), field.note);
    setVisible(this.#part('.undo'), field.changed && !conflict && !locked, this.#value);
    setVisible(this.#part('.remove'), writable, this.#value);

    const theirs = conflict?.theirs as string | undefined;
    setVisible(this.#part('.conflict'), conflict !== undefined, this.#value);
    setText(this.#part('.conflict p'), describeConflict(field));
    setText(this.#part('.conflict pre'), theirs ?? '');
    setVisible(this.#part('.conflict pre'), theirs !== undefined);
    setText(this.#part('.writer'), field.writer);
    setVisible(this.#part('.writer'), field.writer !== '');
    setVisible(this.#part('.conflict .buttons'), !locked);
    setVisible(this.#part('.mine'), field.editable);
  }

  #part(selector: string): HTMLElement {
    return find(selector, this.element);
  }
}

function describeConflict({ conflict, editable, present, withOwnSave }: Field): string {
  if (!editable) return 'The server now has this key, and its value cannot be edited here.';
  if (withOwnSave) {
    const saved = conflict?.theirs === undefined ? 'removed this key.' : 'stored:';
    return `You changed this while it was being saved. The conflict is with your own save, which ${saved}`;
  }
  if (conflict?.theirs === undefined) return 'The server no longer has this key.';
  return present
    ? 'The server now has another value:'
    : 'You removed this key, but the server has a new value:';
}
