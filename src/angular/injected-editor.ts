import type { Signal } from '@angular/core';
import type { Observable } from 'rxjs';
import type { KrmError } from '../api/error.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import type { Editor } from '../editor/editor.js';
import type { SaveOutcome } from '../editor/outcome.js';
import type { EditorState } from '../editor/state.js';
import type { PersistenceState } from '../editor/storage/storage-report.js';
import type { ConnectionState } from '../streams/events.js';
import type { EditorStatus } from './editor-view.js';

/**
 * One named object's draft as signals. Without a draft, edits throw and `save()` answers `unavailable`. `save()` and
 * `confirm()` emit inside the zone.
 *
 * `commit`, `autosave`, `preview`, `undoHistory` and `yamlView` take it in place of an editor. The first three answer
 * `unavailable`, or wait, while it has no draft. Those that last start anew with each object, and end with the component.
 *
 * Do not implement it: members may be added. Tests get a real one under `provideKrmTesting`.
 */
export interface InjectedEditor<T extends Resource = KrmObject> extends Pick<
  Editor<T>,
  | 'set'
  | 'remove'
  | 'replaceRedacted'
  | 'rename'
  | 'revert'
  | 'keepLocal'
  | 'discard'
  | 'batch'
  | 'isEditable'
  | 'save'
  | 'confirm'
> {
  /** It stays `ready` when the watch fails later, so that the draft stays in view. */
  readonly status: Signal<EditorStatus>;
  /** Why the watch is retrying or has stopped. */
  readonly error: Signal<KrmError | undefined>;
  readonly connection: Signal<ConnectionState | undefined>;
  /** Absent without a draft. `server`, `draft`, `changes`, `conflicts`, `canSave` and `lastSave` are its fields. */
  readonly state: Signal<EditorState<T> | undefined>;
  readonly server: Signal<EditorState<T>['server'] | undefined>;
  readonly draft: Signal<EditorState<T>['draft'] | undefined>;
  readonly changes: Signal<EditorState<T>['changes']>;
  readonly conflicts: Signal<EditorState<T>['conflicts']>;
  readonly canSave: Signal<boolean>;
  /** Why `canSave` is false. Without a draft it is `unavailable`. */
  readonly blockedBy: Signal<EditorState<T>['blockedBy']>;
  readonly lastSave: Signal<EditorState<T>['lastSave']>;
  /** True while there are edits or an unsettled write. */
  readonly unsaved: Signal<boolean>;
  /** Whether the draft was restored, and what keeps it from being stored. Absent without `withStoredDrafts`. */
  readonly persistence: Signal<PersistenceState | undefined>;
  /** The core's editor, for other functions that build on one. */
  readonly editor: Signal<Editor<T> | undefined>;
  /** Like `state$` and `editor$`, it emits outside the zone and completes on destroy. */
  readonly status$: Observable<EditorStatus>;
  readonly state$: Observable<EditorState<T> | undefined>;
  readonly editor$: Observable<Editor<T> | undefined>;
  /** Each outcome from now on. It emits inside the zone, as `save()` does. */
  readonly outcome$: Observable<SaveOutcome>;
  /** Gives up the recovery copy of a deleted or replaced object, and looks for the name again. */
  openReplacement(): void;
  /** Starts the watch anew, and asks again for a schema that failed. The draft stays. */
  reconnect(): void;
}
