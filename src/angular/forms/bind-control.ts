import {
  ChangeDetectorRef,
  DestroyRef,
  assertInInjectionContext,
  computed,
  effect,
  inject,
  untracked,
} from '@angular/core';
import { merge } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { Resource } from '../../api/kubernetes/object.js';
import { checkPath } from '../../draft/input.js';
import type { PathOf } from '../../draft/typed-path.js';
import { equal } from '../../json/equal.js';
import type { Path } from '../../json/path.js';
import { type Binding, type InjectedDraft, bindingOf } from '../binding.js';
import type { DraftView } from '../draft-view.js';
import type { ControlNode, NodeOf } from './control-node.js';
import type { BindableArray, BindableControl, BindableGroup } from './controls.js';
import { rowOptions } from './declarations.js';
import { GroupNode } from './group-node.js';
import { InputNode } from './input-node.js';
import { ListNode } from './list-node.js';

/**
 * Ties a `FormControl`, a `FormGroup` or a `keyedRows` array to a path of the draft, in both directions, until the
 * injection context is destroyed. It returns the control. The path may be a reactive function.
 *
 * - An unedited control follows the server. An edited one keeps its text, caret and focus.
 * - A control is dirty while the draft differs from the server.
 * - It is disabled while its field is read-only or redacted, its list item is gone, its path is `undefined`, or there is
 *   no draft.
 * - Its errors are typed as `KrmControlErrors`. One that concerns no single control appears on the nearest bound group or
 *   array. The app's validators do not stop a value from reaching the draft.
 * - `null` removes the field. `''` is written only where the server has the field, or where the app added it: as `''`,
 *   or as an entry of `data`, `stringData`, labels or annotations.
 *
 * It throws unless `updateOn` is `'change'`, since an event could overwrite typing that the draft has not seen.
 *
 * @example
 * ```ts
 * import { FormControl } from '@angular/forms';
 * import { type InjectedEditor, bindControl } from 'krm-rx/angular';
 *
 * declare const editor: InjectedEditor;
 *
 * // <input [formControl]="colour" />
 * const colour = bindControl(editor, ['data', 'colour'], new FormControl(''));
 * ```
 */
export function bindControl<T extends Resource, const P extends Path, Control extends BindableControl>(
  editor: InjectedDraft<T>,
  path: PathOf<T, P> | (() => PathOf<T, P> | undefined),
  control: Control,
): Control;
export function bindControl(
  editor: object,
  given: Path | (() => Path | undefined),
  control: BindableControl,
): BindableControl {
  assertInInjectionContext(bindControl);
  if (typeof given !== 'function') checkPath(given);
  const detector = inject(ChangeDetectorRef, { optional: true });
  const binding = bindingOf(editor);
  const root = nodes()(control);
  const target = computed(
    () => {
      const view = binding.view();
      const path = view && (typeof given === 'function' ? given() : given);
      return view && path && { view, path };
    },
    { equal: (a, b) => a?.view === b?.view && equal(a?.path, b?.path) },
  );

  let shown: { readonly target: ReturnType<typeof target> } | undefined;
  const exchange = (): void => {
    const now = target();
    const anew = !shown || shown.target !== now;
    if (anew) control.markAsUntouched();
    else if (now) write(binding, now.view, root, now.path);
    shown = { target: now };
    root.show({ view: now?.view, anew, claimed: new Set() }, now?.path ?? []);
    // A control's errors and an array's rows are not signals.
    detector?.markForCheck();
  };
  const sync = untilQuiet(() => untracked(exchange));

  // Not left to the effect: until that ran, a person could type over a value that they had not been shown.
  const subscription = merge(binding.changed$, control.valueChanges).subscribe(sync);
  inject(DestroyRef).onDestroy(() => subscription.unsubscribe());
  effect(() => {
    target();
    binding.state();
    sync();
  });
  return control;
}

/** A group is written a member at a time, because it may stand for a map that is read-only as a whole. */
function write(binding: Binding, view: DraftView, node: ControlNode, path: Path): void {
  if (node instanceof GroupNode) {
    for (const [key, member] of node.members) write(binding, view, member, [...path, key]);
    return;
  }
  const current = view.value(path);
  const value = node.collect(current, view.stored(path), false);
  if (!equal(value, current)) binding.set(path, value ?? null);
}

/** Calls that `work` itself causes do not nest. They make it run once more. */
function untilQuiet(work: () => void): () => void {
  let calls = 0;
  return () => {
    if (calls++ > 0) return;
    try {
      do {
        calls = 1;
        work();
      } while (calls > 1);
    } finally {
      calls = 0;
    }
  };
}

function nodes(): NodeOf {
  const made = new WeakMap<BindableControl, ControlNode>();
  const nodeOf: NodeOf = (control) => {
    const node = made.get(control) ?? makeNode(control, nodeOf);
    made.set(control, node);
    return node;
  };
  return nodeOf;
}

function makeNode(control: BindableControl, nodeOf: NodeOf): ControlNode {
  if (control.updateOn !== 'change') {
    throw new KrmError(
      'INVALID_ARGUMENT',
      "A bound control needs updateOn: 'change'. Typing that the draft has not seen could be lost.",
    );
  }
  if (!('controls' in control)) return new InputNode(control);
  if (!Array.isArray(control.controls)) return new GroupNode(control as BindableGroup, nodeOf);
  const options = rowOptions.get(control);
  if (options) return new ListNode(control as BindableArray, options, nodeOf);
  throw new KrmError(
    'INVALID_ARGUMENT',
    'A bound FormArray needs keyedRows(array, { row }) to make its rows.',
  );
}
