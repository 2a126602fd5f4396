import type { Signal } from '@angular/core';
import type { Observable } from 'rxjs';
import type { Cause } from '../../api/error.js';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import type { Editor } from '../../editor/editor.js';
import type { CreateOutcome, NewObject } from '../../objects/create-object.js';

/**
 * The draft of a create form. `bindControl`, `fieldSignal`, `krmRules` and `leavePageGuard` take it in place of an
 * editor. Every field can be edited, the name included, and `revert` goes back to the template's value. While nobody is
 * signed in there is no draft, and edits throw. Do not implement it: members may be added.
 */
export interface InjectedNewObject<T extends Resource = KrmObject> extends Pick<
  Editor<T>,
  'set' | 'remove' | 'rename' | 'revert' | 'batch' | 'isEditable'
> {
  /** The manifest that `save()` would send. */
  readonly draft: Signal<NewObject<T> | undefined>;
  /** Why the last save was refused. A cause goes once the draft no longer holds what was refused. */
  readonly causes: Signal<readonly Cause[]>;
  /** How the last save ended. Like `causes`, it is not shown under another scope than that save's. */
  readonly outcome: Signal<CreateOutcome<T> | undefined>;
  /** True when `save()` would try to create the object. */
  readonly canSave: Signal<boolean>;
  /** Why `canSave` is false: a save is in flight, there is no scope or identity, or this very draft was created. */
  readonly blockedBy: Signal<'busy' | 'unavailable' | 'unchanged' | undefined>;
  /** True while the draft differs from the template, or from what was created last. */
  readonly unsaved: Signal<boolean>;
  /** Goes back to the template. A save in flight goes on, and only its caller hears of it. */
  discard(): void;
  /** Creates the object at once, subscribed or not, and replays one outcome. The draft stays as it is. */
  save(): Observable<CreateOutcome<T> | { readonly type: 'busy' | 'unavailable' | 'unchanged' }>;
}
