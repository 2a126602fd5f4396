import { placesThatDiffer } from './conflicts.js';
import { idOf, isOrder, isWithin, sharesRegion, stored } from './fields.js';
import type { Deed, Leaves, Ledger, Oracle } from './ledger.js';

/** Undo and redo change only what the person changed, and replace a later value of another's only as a conflict. */
export class Undoing implements Oracle {
  /** Where the person has acted. */
  readonly #places = new Set<string>();
  /** Each `id=value` that the draft held just before or after one of their steps, in lower case. */
  readonly #held = new Set<string>();
  #acted = false;

  constructor(private readonly ledger: Ledger) {}

  acted(deed: Deed): void {
    if (deed.type === 'type' || deed.type === 'revert') this.#places.add(deed.id);
    this.#remember();
    this.#acted = true;
  }

  shown(): void {
    if (this.#acted) this.#remember();
    this.#acted = false;
  }

  /** Judges the fields that an undo or redo changes, beside the state that it gives. */
  undoing(changed: Leaves, { conflicts }): void {
    const { server, draft, verdict } = this.ledger;
    for (const [id, value] of changed) {
      const replaced = server.get(id);
      if (isOrder(id) || id.endsWith('/pull') || value === replaced) continue;
      if (![...this.#places].some((place) => sharesRegion(place, id)))
        verdict.fail('undoes', `${id} was changed, where the person never acted`);
      if (
        replaced === undefined ||
        draft.get(id) !== replaced ||
        this.#held.has(`${id}=${replaced.toLowerCase()}`)
      )
        continue;
      const isHidden = this.ledger
        .unsettled()
        .some(({ state, result }) =>
          placesThatDiffer(state.server, result).some((it) => sharesRegion(it, id)),
        );
      if (conflicts.some(({ path }) => isWithin(id, stored(idOf(path))))) verdict.reach('undo in conflict');
      else if (!isHidden) verdict.fail('undoes', `${replaced} at ${id} was replaced with no conflict`);
    }
  }

  #remember(): void {
    for (const [id, value] of this.ledger.draft) this.#held.add(`${stored(id)}=${value.toLowerCase()}`);
  }
}
