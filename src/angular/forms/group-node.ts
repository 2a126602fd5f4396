import { type Path, child } from '../../json/path.js';
import { type Field, type Json, isMap, setMember } from '../../json/value.js';
import { unlessBlank } from '../blanks.js';
import { ControlNode, type NodeOf, type Round } from './control-node.js';
import type { BindableGroup } from './controls.js';

/** A `FormGroup`, whose names are keys of a map. Keys that have no control are left as they are. */
export class GroupNode extends ControlNode<BindableGroup> {
  readonly #nodeOf: NodeOf;

  constructor(group: BindableGroup, nodeOf: NodeOf) {
    super(group);
    this.#nodeOf = nodeOf;
  }

  get members(): [string, ControlNode][] {
    return Object.entries(this.control.controls).map(([key, control]) => [key, this.#nodeOf(control)]);
  }

  get edited(): boolean {
    return this.members.some(([, node]) => node.edited);
  }

  collect(current: Field, stored: Field, isNew: boolean): Field {
    if (!isNew && !this.edited) return current;
    const map: Record<string, Json> = isMap(current) ? { ...current } : {};
    for (const [key, node] of this.members) {
      const value = node.collect(child(current, key), child(stored, key), isNew);
      if (value === undefined) Reflect.deleteProperty(map, key);
      else setMember(map, key, value);
    }
    return unlessBlank(map, stored);
  }

  show(round: Round, path: Path): void {
    for (const [key, node] of this.members) node.show(round, [...path, key]);
    this.showErrors(round, path);
  }
}
