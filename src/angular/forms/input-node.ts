import { copyJson } from '../../draft/input.js';
import { equal } from '../../json/equal.js';
import type { Path } from '../../json/path.js';
import { unlessBlank } from '../draft-view.js';
import type { Field } from '../../json/value.js';
import { ControlNode, type Round } from './control-node.js';
import type { KrmControlErrors } from './controls.js';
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

  get edited(): boolean {
    return !Object.is(this.control.value, this.#seen);
  }

  collect(current: Field, stored: Field, isNew: boolean): Field {
    if (!isNew && !this.edited) return current;
    this.#seen = this.control.value;
    this.#shown = this.readOnly ? undefined : { field: current };
    this.#errors = {};
    if (!this.#shown) return current;
    try {
      const conversion = conversions.get(this.control);
      const value = conversion ? conversion.parse(this.#seen) : this.#seen;
      this.#shown = { field: unlessBlank(copyJson(value ?? null, this.#path), stored) };
    } catch (error) {
      this.#errors = { krmInput: { message: error instanceof Error ? error.message : String(error) } };
    }
    return this.#shown.field;
  }

  show(round: Round, path: Path): void {
    const field = round.view?.value((this.#path = path));
    if (round.anew || !this.#shown || !equal(field, this.#shown.field)) {
      const conversion = conversions.get(this.control);
      this.#shown = { field };
      this.#errors = {};
      // A copy, since some value accessors change a list in place.
      this.#seen = conversion ? conversion.format(field) : copyJson(field ?? this.#blank, path);
      this.control.setValue(this.#seen as never);
    }
    this.protect(round, path);
    this.showDirty(round, path);
    this.showErrors(round, path, this.#errors);
  }
}
