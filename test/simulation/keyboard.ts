// What a person types into a form. The ledger hears of it first.
import type { Form } from './form.js';
import { type Path, encodeAll, idOf, stored, valueAt } from './oracles/fields.js';

/** Sets or removes a field, and expects a refusal where it is read-only. */
export function typeInto(form: Form, path: Path, value, forbidden = false): void {
  const { editor, state } = form;
  const allowed = !forbidden && editor.isEditable(path);
  if (allowed) form.ledger.type(path, value);
  try {
    if (value === undefined) editor.remove(path);
    else editor.set(path, value);
  } catch (error) {
    if (allowed || (error as any).code !== 'READ_ONLY') throw error;
    form.client.verdict.reach('read-only path refused');
  }
  if (!allowed && editor.state !== state)
    form.client.verdict.fail('cleanPatch', `${idOf(path)} could be edited`);
  form.look();
}

export function rename(form: Form, from: Path, to: Path): void {
  const { editor, ledger, state } = form;
  const value = valueAt(state.draft, from);
  if (value === undefined || valueAt(state.draft, to) !== undefined) return;
  if (!editor.isEditable(from) || !editor.isEditable(to)) return;
  ledger.type(from, undefined);
  ledger.type(to, value);
  editor.rename(from.slice(0, -1), from.at(-1) as string, to.at(-1) as string);
  form.look();
}

/** The value that a step means, in the form that its field takes. */
export function valueFor(form: Form, path: Path, given) {
  const [id, write] = [idOf(path), form.ledger.writes.at(-1)];
  let value = given;
  if (given === '=server') value = form.ledger.server.get(stored(id));
  if (given === '=sent') value = write?.mine.get(id);
  if (given === '=back') value = write?.base.get(stored(id));
  return form.state.server.kind === 'Secret' && path[0] === 'data' ? encodeAll(value) : value;
}
