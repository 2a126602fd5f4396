import { type EditorState, type Json, formatPath } from 'krm-rx';
import { find, fromTemplate, setRemark, setText, setVisible } from './dom.js';
import { CHANGE_LABELS } from './field.js';
import { samePath } from './paths.js';

/** Fills a list with a draft's edits, each with the value that it was made against. */
export function renderChanges(list: HTMLElement, { changes, conflicts }: EditorState): void {
  const items = changes.map(({ path, kind, base, value }) => {
    const item = fromTemplate('#change-template');
    const inConflict = conflicts.some((conflict) => samePath(conflict.path, path));
    setText(find('code', item), formatPath(path));
    setRemark(find('.badge', item), inConflict ? ['warn', 'Conflict'] : CHANGE_LABELS[kind]);
    showValue(find('del', item), base);
    showValue(find('ins', item), value);
    return item;
  });
  list.replaceChildren(...items);
  setVisible(list, items.length > 0);
}

function showValue(element: HTMLElement, value: Json | undefined): void {
  setVisible(element, value !== undefined);
  if (value !== undefined) setText(element, typeof value === 'string' ? value : JSON.stringify(value));
}
