import type { Observable } from 'rxjs';
import type { Cause } from '../../api/error.js';
import type { Conflict } from '../../draft/review.js';

/** The errors that a binding puts on controls, beside those of their validators. */
export interface KrmControlErrors {
  /** Somebody else changed this field. Resolve it with `revert` or `keepLocal` on its `path`. */
  readonly krmConflict?: Conflict;
  /** The first reason for which the server refused this field. Editing the field clears it. */
  readonly krmRefused?: Cause;
  /** The value is not in the draft: `parse` threw, JSON cannot hold it, or a number input holds no number. */
  readonly krmInput?: { readonly message: string };
}

/**
 * What a binding uses of an `AbstractControl`. It is spelled out so that an app needs no `@angular/forms`.
 * Do not implement it: more of Angular's members may be added.
 */
export interface BindableControl {
  readonly value: unknown;
  readonly valueChanges: Observable<unknown>;
  readonly disabled: boolean;
  readonly dirty: boolean;
  readonly updateOn: string;
  setValue(value: never): void;
  enable(): void;
  disable(): void;
  markAsDirty(): void;
  markAsPristine(): void;
  markAsUntouched(): void;
  addValidators(validator: () => KrmControlErrors | null): void;
  updateValueAndValidity(): void;
}

/** What a binding uses of a `FormArray`. */
export interface BindableArray<Row extends BindableControl = BindableControl> extends BindableControl {
  readonly controls: readonly Row[];
  insert(index: number, row: Row, options: { emitEvent: boolean }): void;
  removeAt(index: number, options: { emitEvent: boolean }): void;
}

/** What a binding uses of a `FormGroup` or `FormRecord`. */
export interface BindableGroup extends BindableControl {
  readonly controls: Readonly<Record<string, BindableControl>>;
}
