import { refuseNearMisses } from '../../api/near-miss.js';
import type { Json } from '../../json/value.js';
import type { BindableArray, BindableControl } from './controls.js';

/** How a `FormArray` shows a list. */
export interface KeyedRowsOptions<Row> {
  /** Makes the control for one item, usually a `FormGroup` whose names are the item's fields. */
  readonly row: () => Row;
  /** The fields by which a row follows its item. The default is the edit policy's, or else the position. */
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

/** Tells `bindControl` how to make the rows of a `FormArray`, and returns that array. */
export function keyedRows<List extends BindableArray>(
  array: List,
  options: KeyedRowsOptions<List['controls'][number]>,
): List {
  refuseNearMisses('the options of keyedRows()', options, { row: 'function', keys: 'array' });
  rowOptions.set(array, options);
  return array;
}

/** Tells `bindControl` how to convert a `FormControl`'s value, and returns that control. */
export function converted<Control extends BindableControl>(
  control: Control,
  conversion: Conversion<Control['value']>,
): Control {
  refuseNearMisses('the conversion of converted()', conversion, { format: 'function', parse: 'function' });
  conversions.set(control, conversion);
  return control;
}
