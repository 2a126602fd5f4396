import { type Observable, defer } from 'rxjs';
import { KrmError } from '../api/error.js';
import type { KrmObject } from '../api/kubernetes/object.js';
import { keepLocalField, renameKey, revertField, setField } from '../draft/actions.js';
import type { Draft, Edit } from '../draft/edit.js';
import { checkPath } from '../draft/input.js';
import { whyReadOnly } from '../draft/policy/protection.js';
import type { PathOf, ValueAt } from '../draft/typed-path.js';
import type { Path } from '../json/path.js';
import type { EditSession } from './session/edit-session.js';
import type { SaveOutcome } from './outcome.js';
import type { EditorState } from './state.js';

/**
 * A view of one object's draft. Every editor that one `conditionalEditors` opens for a UID shows the same one.
 * Do not implement it: members may be added, and `commit` and its like take only real ones.
 */
export interface Editor<T = KrmObject> {
  /** The state now. */
  readonly state: EditorState<T>;
  /** The state now and after each change. It completes when the editors close. */
  readonly state$: Observable<EditorState<T>>;
  /** Each outcome from now on, those of automatic reads included. */
  readonly outcome$: Observable<SaveOutcome>;
  /** Sets a field to a copy of `value`. `null` removes it. Throws for a read-only path or a non-JSON value. */
  set<const P extends Path>(path: PathOf<T, P>, value: ValueAt<T, P>): void;
  /** Removes a field, a map entry or a list item. */
  remove<const P extends Path>(path: PathOf<T, P>): void;
  /** Moves a map's entry to a key that is not in use. */
  rename<const P extends Path>(mapPath: PathOf<T, P>, from: string, to: string): void;
  /** Gives up the edits at and below a path, for the server's value. */
  revert<const P extends Path>(path: PathOf<T, P>): void;
  /** Resolves the conflicts at a path for the draft's value. */
  keepLocal<const P extends Path>(path: PathOf<T, P>): void;
  /** Gives up all edits. */
  discard(): void;
  /** Whether `set` and `remove` accept this path. */
  isEditable<const P extends Path>(path: PathOf<T, P>): boolean;
  /** Sends the changes at once, subscribed or not, or the read that is owed. Replays one outcome. */
  save(): Observable<SaveOutcome>;
  /** Reads the object at once, subscribed or not, and writes nothing. Replays one outcome. */
  confirm(): Observable<SaveOutcome>;
}

/** An editor on whichever session `current` gives, since an unused session of a removed object is let go. */
export function createEditor<T>(current: () => EditSession): Editor<T> {
  const action =
    <Given extends unknown[]>(act: (draft: Draft, submitted: readonly Edit[], ...given: Given) => Draft) =>
    (...given: Given): void =>
      current().edit((draft, submitted) => act(draft, submitted, ...given));
  const editor: Editor = {
    get state() {
      return current().state;
    },
    state$: defer(() => current().state$),
    outcome$: defer(() => current().outcome$),
    set: action(setField),
    remove: (path) => action(setField)(path, null),
    rename: action(renameKey),
    revert: action(revertField),
    keepLocal: action(keepLocalField),
    discard: () => current().discard(),
    isEditable(path) {
      checkPath(path);
      return !whyReadOnly(current().machine.draft, path);
    },
    save: () => current().save(),
    confirm: () => current().confirm(),
  };
  return Object.defineProperty(editor, 'session', { value: current }) as unknown as Editor<T>;
}

/** The session behind an editor, for the functions that build on one. */
export function sessionOf(editor: object): EditSession {
  const current = (editor as { session?: () => EditSession } | undefined)?.session;
  if (!current) throw new KrmError('INVALID_ARGUMENT', 'Expected an editor from conditionalEditors().');
  return current();
}
