import { type Signal, computed } from '@angular/core';
import type { Observable } from 'rxjs';
import { getInternal, internalKey } from '../api/internals.js';
import { draftAccessOf } from '../editor/draft-access.js';
import type { Editor } from '../editor/editor.js';
import type { Path } from '../json/path.js';
import { DraftView } from './draft-view.js';
import type { InjectedEditor } from './inject-editor.js';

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
  return getInternal(injected, BINDING) ?? editorBinding(injected as InjectedEditor);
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
