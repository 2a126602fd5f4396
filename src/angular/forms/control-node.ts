import { equal } from '../../json/equal.js';
import type { Path } from '../../json/path.js';
import type { DraftView } from '../draft-view.js';
import type { Field } from '../../json/value.js';
import type { BindableControl, KrmControlErrors } from './controls.js';

/** One round of bringing a form up to date. */
export interface Round {
  /** Absent while there is no draft. */
  readonly view: DraftView | undefined;
  /** True when the form turns to another object or path, so that nothing in it is worth keeping. */
  readonly anew: boolean;
  /** The conflicts and causes that a control already shows. Its parents show the rest. */
  readonly claimed: Set<unknown>;
}

/** Ties one control to one field. */
export abstract class ControlNode<Control extends BindableControl = BindableControl> {
  /** True while the field may not be edited. */
  protected readOnly = false;
  #errors: KrmControlErrors = {};
  #disabledHere = false;

  constructor(readonly control: Control) {
    // As a validator, so that the errors outlast Angular's own revalidation.
    control.addValidators(() => (Object.keys(this.#errors).length > 0 ? this.#errors : null));
  }

  /** True when the control holds input that the draft has not been given. */
  abstract get edited(): boolean;

  /** The field's value with that input. In a row that the app has just added, every value is input. */
  abstract collect(current: Field, stored: Field, isNew: boolean): Field;

  /** Makes the control show the draft. */
  abstract show(round: Round, path: Path): void;

  /** Disables the control while its field is read-only. One that the app disabled stays so. */
  protected protect({ view }: Round, path: Path): void {
    this.readOnly = !view?.isEditable(path);
    if (this.readOnly ? this.control.disabled : !this.#disabledHere) return;
    this.#disabledHere = this.readOnly;
    if (this.readOnly) this.control.disable();
    else this.control.enable();
  }

  protected showDirty({ view }: Round, path: Path): void {
    const dirty = view?.isChanged(path) ?? false;
    if (dirty === this.control.dirty) return;
    if (dirty) this.control.markAsDirty();
    else this.control.markAsPristine();
  }

  /** A conflict over a whole item or list shows on every input within it. */
  protected showErrors({ view, claimed }: Round, path: Path, own?: KrmControlErrors): void {
    const isMine = (problem: unknown): boolean => own !== undefined || !claimed.has(problem);
    const conflicts = view?.conflicts(path).filter(isMine) ?? [];
    const causes = view?.causes(path).filter(isMine) ?? [];
    for (const problem of [...conflicts, ...causes]) claimed.add(problem);
    const errors = {
      ...own,
      ...(conflicts[0] && { krmConflict: conflicts[0] }),
      ...(causes[0] && { krmRefused: causes[0] }),
    };
    if (equal(errors, this.#errors)) return;
    this.#errors = errors;
    this.control.updateValueAndValidity();
  }
}

/** Gives the node of a control, and makes it on first use. */
export type NodeOf = (control: BindableControl) => ControlNode;
