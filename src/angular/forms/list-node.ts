import type { Path } from '../../json/path.js';
import { type Field, type Json, isList } from '../../json/value.js';
import { unlessBlank } from '../blanks.js';
import { pairByKeys } from '../draft-view.js';
import { ControlNode, type NodeOf, type Round } from './control-node.js';
import type { BindableArray, BindableControl } from './controls.js';
import type { KeyedRowsOptions } from './declarations.js';

interface Row {
  readonly control: BindableControl;
  /** Absent while a row that the app added is still blank. */
  readonly item: Field;
  /** The server's counterpart of the item. */
  readonly stored: Field;
}

/** A `FormArray`. Each row keeps its control, and so its element, for as long as its item is in the list. */
export class ListNode extends ControlNode<BindableArray> {
  readonly #options: KeyedRowsOptions<BindableControl>;
  readonly #nodeOf: NodeOf;
  /** An app moves a row by removing and inserting it. Its item's other fields must come back with it. */
  readonly #known = new WeakMap<BindableControl, Row>();
  #rows: readonly Row[] = this.control.controls.map((control) => ({
    control,
    item: undefined,
    stored: undefined,
  }));

  constructor(array: BindableArray, options: KeyedRowsOptions<BindableControl>, nodeOf: NodeOf) {
    super(array);
    this.#options = options;
    this.#nodeOf = nodeOf;
  }

  get edited(): boolean {
    const { controls } = this.control;
    return (
      controls.length !== this.#rows.length ||
      controls.some(
        (control, index) => control !== this.#rows[index]?.control || this.#nodeOf(control).edited,
      )
    );
  }

  collect(current: Field, stored: Field, isNew: boolean): Field {
    if (!isNew && !this.edited) return current;
    for (const row of this.#rows) this.#known.set(row.control, row);
    const rows = this.control.controls.map((control): Row => {
      const row = this.#known.get(control);
      return {
        control,
        stored: row?.stored,
        item: this.#nodeOf(control).collect(row?.item, row?.stored, !row),
      };
    });
    if (this.readOnly) return current;
    this.#rows = rows;
    return unlessBlank(
      rows.flatMap(({ item }): Json[] => (item === undefined ? [] : [item])),
      stored,
    );
  }

  show(round: Round, path: Path): void {
    this.protect(round, path);
    this.#rows = this.#rowsFor(round, path);
    const moved = this.#arrange();
    let index = 0;
    for (const { control, item } of this.#rows) {
      if (item !== undefined) this.#nodeOf(control).show(round, [...path, index++]);
    }
    if (moved) this.control.updateValueAndValidity();
    this.showDirty(round, path);
    this.showErrors(round, path);
  }

  #rowsFor({ view, anew }: Round, path: Path): Row[] {
    const list = view?.value(path);
    const items = isList(list) ? list : [];
    const earlier = anew ? [] : this.#rows;
    const filled = earlier.filter(({ item }) => item !== undefined);
    const keys = this.#options.keys ?? view?.listKeys(path) ?? [];
    const stored = view?.stored(path);
    const storedItems = isList(stored) ? stored : [];
    const counterparts = pairByKeys(items, storedItems, keys);
    const rows = pairByKeys(
      items,
      filled.map(({ item }) => item),
      keys,
    ).map((paired, index): Row => ({
      control: filled[paired]?.control ?? this.#options.row(),
      item: items[index],
      stored: storedItems[counterparts[index] ?? -1],
    }));
    // A blank row stays as far from the end as it was, since that is where rows are usually added.
    for (const [fromEnd, row] of earlier.toReversed().entries()) {
      if (row.item === undefined) rows.splice(Math.max(rows.length - fromEnd, 0), 0, row);
    }
    return rows;
  }

  /** Gives the array the rows' controls in order, and tells whether it had to. */
  #arrange(): boolean {
    const array = this.control;
    const wanted = this.#rows.map(({ control }) => control);
    const first = wanted.findIndex((control, index) => control !== array.controls[index]);
    const kept = first < 0 ? wanted.length : first;
    if (first < 0 && array.controls.length === kept) return false;
    while (array.controls.length > kept) array.removeAt(array.controls.length - 1, { emitEvent: false });
    for (const control of wanted.slice(kept))
      array.insert(array.controls.length, control, { emitEvent: false });
    return true;
  }
}
