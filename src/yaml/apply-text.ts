import type { KrmObject } from '../api/object.js';
import { setField } from '../draft/actions.js';
import { editsBetween } from '../draft/diff.js';
import { type Draft, type Edit, related, theirs } from '../draft/edit.js';
import { groupBy, overlay } from '../draft/overlay.js';
import { whyReadOnly } from '../draft/protection.js';
import { lostFooting } from '../draft/reconcile.js';
import { storedValue } from '../draft/string-data.js';
import { equal } from '../json/equal.js';
import { readPath, startsWith, upToList } from '../json/path.js';
import { type Field, type Json, type JsonMap, isList, isMap, member } from '../json/value.js';

/** What a text was printed from. */
export interface Printed {
  /** The part of the draft that the text showed. */
  readonly shown: JsonMap;
  readonly server: KrmObject;
}

/** What a person changed in a text, split by whether it can be edited. */
export function changesInText(
  draft: Draft,
  shown: JsonMap,
  typed: JsonMap,
): { allowed: Edit[]; refused: Edit[] } {
  const isAllowed = ({ path }: Edit): boolean => !whyReadOnly(draft, path);
  // A map that cannot be removed whole, as the annotations cannot, may still lose each of its keys.
  const split = (change: Edit): Edit[] => {
    if (isAllowed(change) || change.value !== undefined || !isMap(change.base)) return [change];
    const parts = editsBetween(draft, change.path, change.base, {}).flatMap(split);
    return parts.some(isAllowed) ? parts : [change];
  };
  const changes = editsBetween(draft, [], shown, typed).flatMap(split);
  const addsNothing = ({ base, value }: Edit): boolean => base === undefined && equal(value, {});
  return {
    allowed: changes.filter(isAllowed),
    refused: changes.filter((change) => !isAllowed(change) && !addsNothing(change)),
  };
}

/**
 * Makes the changes of a text in the draft, which may have moved on since the text was printed. Where the server
 * has changed a field that the text still showed as it was, the edit is a conflict.
 */
export function applyChanges(
  draft: Draft,
  submitted: readonly Edit[],
  { shown, server }: Printed,
  typed: JsonMap,
  given: readonly Edit[],
): Draft {
  const changes = widened(draft, given, shown, typed).map((change) => withFormEdits(draft, change));
  const wanted = overlay(draft.value as Json, changes);
  const next = groupBy(changes, ({ path }) => upToList(path)).reduce(
    (result, [region]) => setField(result, submitted, region, readPath(wanted, region) ?? null),
    draft,
  );
  if (server === draft.server) return next;

  const edits = next.edits.map((edit) => {
    const isNew = !draft.edits.some((earlier) => related(edit, earlier));
    // The text may have shown an edit that has been saved since.
    const wasShown = equal(
      theirs(draft.server, edit.path),
      storedValue(server, edit.path, readPath(shown, edit.path)),
    );
    return isNew && !wasShown ? { ...edit, base: theirs(server, edit.path) } : edit;
  });
  return { ...next, edits };
}

/** Changes inside an item or a map that the draft no longer has become a change of that whole. */
function widened(draft: Draft, changes: readonly Edit[], shown: JsonMap, typed: JsonMap): Edit[] {
  const lost = changes.map((change) => lostFooting({ ...draft, server: draft.value }, change) ?? []);
  const wholes = groupBy(lost, (path) => path)
    .map(([path]) => path)
    .filter((path) => path.length > 0)
    .filter((path, _, all) => !all.some((other) => other.length < path.length && startsWith(path, other)));
  return [
    ...changes.filter(({ path }) => !wholes.some((whole) => startsWith(path, whole))),
    ...wholes.map((path) => ({ path, base: readPath(shown, path), value: readPath(typed, path) })),
  ];
}

/** A list without keys is one value, so the text's copy of it would undo what a form has edited there since. */
function withFormEdits(draft: Draft, change: Edit): Edit {
  const edited = !change.order && draft.edits.find((edit) => !edit.order && equal(edit.path, change.path));
  return edited ? { ...change, value: mergeByPosition(change.base, change.value, edited.value) } : change;
}

/** Both sides are one person's, so where they differ the text, which was typed last, wins. */
function mergeByPosition(base: Field, text: Field, form: Field): Field {
  if (equal(base, text)) return form;
  if (
    isList(base) &&
    isList(text) &&
    isList(form) &&
    base.length === text.length &&
    base.length === form.length
  ) {
    return text.map((item, index) => mergeByPosition(base[index], item, form[index]) ?? null);
  }
  if (!isMap(base) || !isMap(text) || !isMap(form)) return text;
  const merge = (key: string): Json =>
    mergeByPosition(member(base, key), member(text, key), member(form, key)) ?? null;
  return Object.fromEntries(Object.keys({ ...text, ...form }).map((key) => [key, merge(key)]));
}
