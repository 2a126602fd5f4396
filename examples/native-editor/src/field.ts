import { type Conflict, type Editor, type EditorState, type Path, managersOf, readPath } from 'krm-rx';
import type { Remark } from './dom.js';
import type { OwnSaves } from './own-saves.js';
import { samePath } from './paths.js';

/** What an editor's state says about one key of a map. */
export interface Field {
  /** The draft's value, or the server's for a key that the draft removes. */
  readonly text: string;
  readonly placeholder: string;
  readonly label: Remark;
  readonly note: string;
  readonly present: boolean;
  readonly editable: boolean;
  readonly changed: boolean;
  readonly refused: boolean;
  readonly conflict: Conflict | undefined;
  /** The other side of the conflict is the person's own save. */
  readonly withOwnSave: boolean;
  /** Who wrote the other side, if the server records it. */
  readonly writer: string;
}

/** How each kind of change is labelled. */
export const CHANGE_LABELS = {
  add: ['good', 'New'],
  update: ['info', 'Edited'],
  delete: ['bad', 'Removed'],
} as const;

/** The keys of a map that get a row: the draft's, those that it removes, and those that are withheld. */
export function keysAt({ draft, server, redacted }: EditorState, map: Path): Set<string> {
  const withheld = redacted.filter(({ path }) => samePath(path.slice(0, -1), map));
  return new Set([
    ...[draft, server].flatMap((object) => Object.keys(readPath(object, map) ?? {})),
    ...withheld.map(({ path }) => path.at(-1) as string),
  ]);
}

/** Gathers what the state says about one path. */
export function fieldAt(editor: Editor, state: EditorState, ownSaves: OwnSaves, path: Path): Field {
  const here = (entry: { readonly path?: Path }): boolean => samePath(entry.path ?? [], path);
  const value = readPath(state.draft, path) as string | undefined;
  const text = value ?? (readPath(state.server, path) as string | undefined) ?? '';
  const [change, conflict] = [state.changes.find(here), state.conflicts.find(here)];
  const [withheld, causes] = [state.redacted.find(here), state.causes.filter(here)];
  const notKept = state.notKept.some((other) => samePath(other, path));
  const withOwnSave = conflict !== undefined && ownSaves.caused(conflict);
  const editable = editor.isEditable(path);

  function label(): Remark {
    if (conflict) return ['warn', 'Conflict'];
    if (causes.length > 0) return ['bad', 'Refused'];
    if (notKept) return ['warn', 'Not kept'];
    if (change) return CHANGE_LABELS[change.kind];
    return ['plain', withheld ? 'Withheld' : editable ? '' : 'Read-only'];
  }

  function note(): string {
    if (causes.length > 0) return causes.map((cause) => cause.message).join(' ');
    if (notKept) return 'The server accepted the save, but left this field as it was.';
    return editable && text.includes('\r')
      ? 'Editing this value turns its carriage returns into line feeds.'
      : '';
  }

  return {
    text,
    placeholder: withheld ? `Value withheld, revision ${withheld.rev}` : '',
    label: label(),
    note: note(),
    present: value !== undefined,
    editable,
    changed: change !== undefined,
    refused: causes.length > 0,
    conflict,
    withOwnSave,
    writer: conflict && !withOwnSave ? describeWriter(state, path) : '',
  };
}

/** The server records one time for all fields of a manager, so it may be later than this change. */
function describeWriter({ server }: EditorState, path: Path): string {
  const [latest] = managersOf(server, path);
  if (!latest) return '';
  if (!latest.time) return `Set by ${latest.manager}.`;
  const time = new Date(latest.time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  return `Set by ${latest.manager}, which last wrote on ${time}.`;
}
