import { refuseNearMisses } from '../../api/near-miss.js';
import type { Json } from '../../json/value.js';
import type { BindableArray, BindableControl } from './controls.js';

/** How a `FormArray` shows a list. */
export interface KeyedRowsOptions<Row> {
  /** Makes the control for one item, usually a `FormGroup` whose names are the item's fields. */
  readonly row: () => Row;
  /**
   * The fields by which a row follows its item. The default is the edit policy's list keys, or else the position. It is
   * only for the rows: the draft merges by key only where the policy has keys.
   */
  readonly keys?: readonly string[] | undefined;
}

/** How a control's value differs from its field's. */
export interface Conversion<Value> {
  /** The control's value for the field's, which is `undefined` when absent. */
  format(field: Json | undefined): Value;
  /** The field's value for the control's. `null` removes the field. */
  parse(value: Value): Json;
}

export const rowOptions = /* @__PURE__ */ new WeakMap<BindableControl, KeyedRowsOptions<BindableControl>>();
export const conversions = /* @__PURE__ */ new WeakMap<BindableControl, Conversion<unknown>>();

/**
 * Tells `bindControl` how to make the rows of a `FormArray`, and returns that array. When rows come, go or move, each
 * keeps its controls, `touched` and the focus. A new row writes nothing while it is blank.
 *
 * @example
 * ```ts
 * import { FormArray, FormControl, FormGroup } from '@angular/forms';
 * import { type InjectedEditor, bindControl, keyedRows } from 'krm-rx/angular';
 *
 * declare const editor: InjectedEditor;
 *
 * const row = () => new FormGroup({ name: new FormControl(''), image: new FormControl('') });
 * const rows = keyedRows(new FormArray<ReturnType<typeof row>>([]), { row, keys: ['name'] });
 * const containers = bindControl(editor, ['spec', 'template', 'spec', 'containers'], rows);
 * ```
 */
export function keyedRows<List extends BindableArray>(
  array: List,
  options: KeyedRowsOptions<List['controls'][number]>,
): List {
  refuseNearMisses('the options of keyedRows()', options, { row: 'function', keys: 'array' });
  rowOptions.set(array, options);
  return array;
}

/**
 * Tells `bindControl` how to convert a `FormControl`'s value, and returns that control.
 *
 * @example
 * ```ts
 * import { FormControl } from '@angular/forms';
 * import { type InjectedEditor, bindControl, converted } from 'krm-rx/angular';
 *
 * declare const editor: InjectedEditor;
 *
 * // A checkbox for a ConfigMap's value, which is text.
 * const checkbox = converted(new FormControl(false), { format: (text) => text === 'true', parse: String });
 * const debug = bindControl(editor, ['data', 'debug'], checkbox);
 * ```
 */
export function converted<Control extends BindableControl>(
  control: Control,
  conversion: Conversion<Control['value']>,
): Control {
  refuseNearMisses('the conversion of converted()', conversion, { format: 'function', parse: 'function' });
  conversions.set(control, conversion);
  return control;
}
