import { type Observable, defer } from 'rxjs';
import { KrmError } from '../api/error.js';
import { getInternal, internalKey, setInternal } from '../api/internals.js';
import type { KrmObject } from '../api/kubernetes/object.js';
import { keepLocalField, renameKey, revertField, setField } from '../draft/actions.js';
import type { Draft } from '../draft/draft.js';
import { checkPath } from '../draft/input.js';
import { keyedPath } from '../draft/lists/keyed-paths.js';
import { whyReadOnly } from '../draft/policy/protection.js';
import { replaceRedacted } from '../draft/replace-redacted.js';
import type { PathOf, ValueAt } from '../draft/typed-path.js';
import type { Path } from '../json/path.js';
import { DRAFT_ACCESS, createDraftAccess } from './draft-access.js';
import type { SaveOutcome } from './outcome.js';
import type { EditSession } from './session/edit-session.js';
import { openConflicts } from './session/session-state.js';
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
  /**
   * Sets a field to a copy of `value`. `null` removes it, but `''` and `{}` are values.
   *
   * - A map that is set over a map changes the keys that differ, and removes those that it lacks.
   * - An edit inside a list is saved as the whole list. A selector that matches no item appends one.
   * - In a Secret, `['stringData', key]` takes text. Its base and its conflicts come from `data[key]`.
   * - Each call copies the map that it is in, so for thousands of keys, set their map once.
   *
   * A read-only path, a value that JSON cannot hold, or a path through a scalar throws a `KrmError`, and changes
   * nothing. TypeScript checks a literal path and its value against `T`. A variable of type `Path` passes unchecked.
   */
  set<const P extends Path>(path: PathOf<T, P>, value: ValueAt<T, P>): void;
  /** Removes a field, a map entry or a list item. The patch has `null` for it, also for a whole map. */
  remove<const P extends Path>(path: PathOf<T, P>): void;
  /**
   * Replaces a key of a Secret that a gateway withholds, or removes it for `null`. The path is `['stringData', key]`
   * for text, or `['data', key]` for base64. The gateway's resource needs `writeOnly`, or the save is refused.
   *
   * The new value is in `changes`, `patch` and `draft` until the echo, and `revert` and `keepLocal` take its path.
   * It is no step of `undoHistory`, and neither a saved draft nor a YAML view holds it. While it is unsaved:
   *
   * - It stays if the same stream brings a new version in which the key's `rev` is unchanged, or if a reconnect or
   *   a read finds the same version.
   * - It is a conflict if the key's `rev` rises or the key goes. A removal of a key that has gone just ends.
   * - It is a conflict if a reconnect or a read finds another version, whatever has changed in that.
   *
   * Such a conflict has no `base` or `theirs`. After a lost answer nothing shows whose value a new version has, so
   * `lastSave` stays `unknown`, and the key is in conflict.
   *
   * @example
   * ```ts
   * import { type Editor, commit } from 'krm-rx';
   *
   * declare const editor: Editor;
   * declare const input: HTMLInputElement;
   *
   * editor.replaceRedacted(['stringData', 'password'], input.value);
   * commit(editor).subscribe((outcome) => console.log(outcome.type));
   * ```
   */
  replaceRedacted(path: Path, value: string | null): void;
  /** Moves a map's entry to a key that is not in use. The patch removes one key and adds the other. */
  rename<const P extends Path>(mapPath: PathOf<T, P>, from: string, to: string): void;
  /** Gives up the edits at and below a path, for the server's value. */
  revert<const P extends Path>(path: PathOf<T, P>): void;
  /** Resolves the conflicts at a path for the draft's value. It has no effect on a field that has become read-only. */
  keepLocal<const P extends Path>(path: PathOf<T, P>): void;
  /** Gives up all edits. This also ends a recovery copy. */
  discard(): void;
  /**
   * Makes the edits of a synchronous function one change, with one emission. If it throws, nothing has changed.
   * Inside it `state` shows the edits so far, and `save()` and `commit` throw.
   *
   * @example
   * ```ts
   * import type { Editor } from 'krm-rx';
   *
   * declare const editor: Editor;
   *
   * editor.batch(() => {
   *   editor.set(['spec', 'minReplicas'], 5);
   *   editor.set(['spec', 'maxReplicas'], 10);
   * });
   * ```
   */
  batch<Result>(edit: () => Result): Result;
  /** Whether `set` and `remove` accept this path. */
  isEditable<const P extends Path>(path: PathOf<T, P>): boolean;
  /**
   * Sends the changes at once, whether or not anybody subscribes, under the editors' `precondition`. The Observable
   * replays one outcome and never errors. Subscribing again, or `retry`, sends nothing.
   *
   * It checks in this order: a request in flight, the object gone, the watch not live, conflicts, an owed read, no
   * changes. Where a read is owed, it makes that read and writes nothing.
   *
   * A 409, or a 422 on `metadata.uid`, is followed by one read, which decides the outcome. If that shows the values
   * that were sent, the outcome is `confirmed`: a browser repeats a request by itself when a connection breaks, and
   * the second copy then fails because of the first.
   *
   * The object in the response is never adopted, because it could overtake a newer event. Only its version is used,
   * to recognise the echo on the watch. At the echo a saved field takes the server's form: `0.5` becomes `500m`.
   *
   * @example
   * ```ts
   * import type { Editor } from 'krm-rx';
   *
   * declare const editor: Editor;
   *
   * editor.set(['data', 'colour'], 'blue');
   * editor.save().subscribe((outcome) => console.log('error' in outcome ? outcome.error.message : outcome.type));
   * ```
   */
  save(): Observable<SaveOutcome>;
  /**
   * Reads the object at once, whether or not anybody subscribes, and writes nothing. Replays one outcome.
   *
   * The read starts and applies only while the watch is live. Its answer is dropped if a snapshot or a deletion came
   * meanwhile, and never replaces a newer version. An answer that is older than the watch, with no event in between,
   * shows that the server was restored from a backup, and starts a new snapshot.
   */
  confirm(): Observable<SaveOutcome>;
}

const SESSION = /* @__PURE__ */ internalKey<() => EditSession>('session');

/** An editor on whichever session `current` gives, since an unused session of a removed object is let go. */
export function createEditor<T>(current: () => EditSession): Editor<T> {
  const edit = (apply: (draft: Draft) => Draft): void => current().edit({ apply });
  const revert = (given: Path): void => {
    checkPath(given);
    const path = keyedPath(current().draft, given);
    current().edit({ apply: (draft) => revertField(draft, path), reverts: path });
  };
  const editor: Editor = {
    get state() {
      return current().state;
    },
    state$: defer(() => current().state$),
    outcome$: defer(() => current().outcome$),
    set: (path, value) => edit((draft) => setField(draft, path, value)),
    remove: (path) => edit((draft) => setField(draft, path, null)),
    replaceRedacted: (path, value) => edit((draft) => replaceRedacted(draft, path, value)),
    rename: (mapPath, from, to) => edit((draft) => renameKey(draft, mapPath, from, to)),
    revert,
    keepLocal: (path) =>
      edit((draft) => keepLocalField(draft, path, openConflicts({ ...current().current, draft }))),
    discard: () => revert([]),
    batch(work) {
      if (typeof work !== 'function') throw new KrmError('INVALID_ARGUMENT', 'batch() takes a function.');
      return current().batch(work);
    },
    isEditable(path) {
      checkPath(path);
      return !whyReadOnly(current().draft, path);
    },
    save: () => current().save(),
    confirm: () => current().confirm(),
  };
  setInternal(editor, SESSION, current);
  return setInternal(editor, DRAFT_ACCESS, createDraftAccess(current)) as unknown as Editor<T>;
}

/** The session behind an editor, for the workflows of this folder. Other folders use `draftAccessOf`. */
export function sessionOf(editor: object): EditSession {
  const current = getInternal(editor, SESSION);
  if (!current) throw new KrmError('INVALID_ARGUMENT', 'Expected an editor from conditionalEditors().');
  return current();
}
