import { copyJson } from '../../draft/input.js';
import { equal } from '../../json/equal.js';
import type { Path } from '../../json/path.js';
import type { Field } from '../../json/value.js';
import { AddedEntry, unlessBlank } from '../blanks.js';
import { badInput, badInputMessage } from '../bad-input.js';
import { ControlNode, type Round } from './control-node.js';
import type { BindableControl, KrmControlErrors } from './controls.js';
import { conversions } from './declarations.js';

/** A `FormControl`. It is written to only when its field changes, so typing and the caret are left alone. */
export class InputNode extends ControlNode {
  /** The control's value when it was last read or written. */
  #seen = this.control.value;
  /** The field's value that `#seen` stands for. */
  #shown: { readonly field: Field } | undefined;
  #path: Path = [];
  #errors: KrmControlErrors = {};
  readonly #blank = typeof this.control.value === 'string' ? '' : null;
  readonly #entry = new AddedEntry();
  /** The input whose text, such as `2-`, reached the control as `null`. */
  #badInput: HTMLInputElement | undefined;
  #showing = false;

  constructor(control: BindableControl) {
    super(control);
    // The control's own listeners hear before those of its parents, and so before `collect`.
    control.valueChanges.subscribe((value) => {
      if (!this.#showing) this.#badInput = value === null ? (badInput() ?? this.#stillBad) : undefined;
    });
  }

  get #stillBad(): HTMLInputElement | undefined {
    return this.#badInput?.validity.badInput ? this.#badInput : undefined;
  }

  get edited(): boolean {
    return !this.#badInput && !Object.is(this.control.value, this.#seen);
  }

  collect(current: Field, stored: Field, isNew: boolean): Field {
    if (this.#badInput || (!isNew && !this.edited)) return current;
    this.#seen = this.control.value;
    this.#shown = this.readOnly ? undefined : { field: current };
    this.#errors = {};
    if (!this.#shown) return current;
    try {
      const conversion = conversions.get(this.control);
      const value = conversion ? conversion.parse(this.#seen) : this.#seen;
      const stays = this.#entry.keepsBlank(this.#path, current) && value === '';
      this.#shown = { field: stays ? '' : unlessBlank(copyJson(value ?? null, this.#path), stored) };
    } catch (error) {
      this.#errors = { krmInput: { message: error instanceof Error ? error.message : String(error) } };
    }
    return this.#shown.field;
  }

  show(round: Round, path: Path): void {
    this.#showing = true;
    try {
      this.#showValue(round, path);
      this.protect(round, path);
      this.showDirty(round, path);
      const message = this.#badInput && badInputMessage(this.#badInput);
      this.showErrors(round, path, message ? { krmInput: { message } } : this.#errors);
    } finally {
      this.#showing = false;
    }
  }

  #showValue(round: Round, path: Path): void {
    const field = round.view?.value((this.#path = path));
    if (round.anew || !this.#shown || !equal(field, this.#shown.field)) {
      const conversion = conversions.get(this.control);
      this.#shown = { field };
      this.#errors = {};
      this.#badInput = undefined;
      // A copy, since some value accessors change a list in place.
      this.#seen = conversion ? conversion.format(field) : copyJson(field ?? this.#blank, path);
      this.control.setValue(this.#seen as never);
    }
  }
}
