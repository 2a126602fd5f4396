import { type Signal, computed } from '@angular/core';
import type { Observable } from 'rxjs';
import { KrmError } from '../api/error.js';
import { getInternal, internalKey } from '../api/internals.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import { draftAccessOf } from '../editor/draft-access.js';
import type { Editor } from '../editor/editor.js';
import type { Path } from '../json/path.js';
import { DraftView } from './draft-view.js';
import type { InjectedEditor } from './injected-editor.js';
import type { InjectedNewObject } from './new-object/injected-new-object.js';

/** What a form can be bound to. A form that takes either serves both to create an object and to edit one. */
export type InjectedDraft<T extends Resource = KrmObject> = InjectedEditor<T> | InjectedNewObject<T>;

/** What a form is bound to: the draft of an injected editor, or that of a new object. */
export interface Binding {
  /** Absent without a draft. It is another one only when the form has to start anew. */
  readonly view: Signal<DraftView | undefined>;
  /** Changes whenever what the view gives may have. */
  readonly state: Signal<unknown>;
  /** Emits at once after an edit and after a change on the server. */
  readonly changed$: Observable<unknown>;
  /** Throws where there is no draft, and says why. */
  set(path: Path, value: unknown): void;
  batch(work: () => void): void;
}

/** Where a new object carries its `Binding`. */
export const BINDING = /* @__PURE__ */ internalKey<Binding>('binding');

/** The binding of an `InjectedNewObject` or an `InjectedEditor`. */
export function bindingOf(injected: object): Binding {
  const own = getInternal(injected, BINDING);
  if (own) return own;
  if (typeof (injected as Partial<InjectedEditor>).editor === 'function')
    return editorBinding(injected as InjectedEditor);
  throw new KrmError(
    'INVALID_ARGUMENT',
    'A form is bound to what injectEditor() or injectNewObject() returns.',
  );
}

/** The view, as a signal that changes with each state of the draft, although the view stays the same object. */
export function currentView(binding: Binding): Signal<DraftView | undefined> {
  return computed(() => (binding.state() ? binding.view() : undefined), { equal: () => false });
}

function editorBinding(injected: InjectedEditor): Binding {
  return {
    view: computed(() => {
      const editor = injected.editor();
      return editor && viewOf(editor);
    }),
    state: injected.state,
    changed$: injected.state$,
    set: (path, value) => injected.set(path, value),
    batch: (work) => injected.batch(work),
  };
}

function viewOf(editor: Editor): DraftView {
  const access = draftAccessOf(editor);
  return new DraftView({
    state: () => editor.state,
    isEditable: (path) => editor.isEditable(path),
    keyedPath: (path) => access.keyedPath(path),
    listKeys: (path) => access.listKeys(path),
  });
}
