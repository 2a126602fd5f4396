import type { Form } from './form.js';
import { isAdmissionsOwn } from './kinds.js';
import { fieldsOf, idOf, stored } from './oracles/fields.js';

// It can take an owed read, a stale write, autosave's longest pause and a dead watch that is yet to be noticed.
const WAITS_MS = [1000, 1000, 1000, 100_000, 100_000, 100_000];

/** True when nothing more will happen until the person acts. */
export function isAtRest({ state: { phase }, client }: Form): boolean {
  return phase === 'idle' || (phase === 'unconfirmed' && !client.setup.autoConfirm);
}

/**
 * The faults have stopped. The person resolves each conflict, and then either leaves the rest to autosave or
 * presses Save. Either way, everything has to be stored in the end.
 */
export function finish(form: Form, wait: (forMs: number) => void): void {
  const { verdict } = form.client;
  const unsaved = () => {
    const notKept = form.state.notKept.map(idOf);
    return form.state.changes.filter(({ path }) => !notKept.includes(idOf(path)));
  };
  const persist = (rule: 'autosaves' | 'finishes', isDone: () => boolean): void => {
    for (let round = 0; !form.state.removed && !isDone(); round++) {
      if (round === WAITS_MS.length) return verdict.fail(rule, `${JSON.stringify(unsaved())} is not saved`);
      form.act({ do: 'resolve' });
      if (rule === 'finishes') form.act({ do: 'save' });
      wait(WAITS_MS[round]);
    }
  };
  if (form.calls.autosaving) {
    if (form.ledger.writes.length > 0) verdict.reach('left to autosave');
    persist(
      'autosaves',
      () =>
        unsaved().every(({ path }) => form.ledger.wasNotKept(path) || wasIgnored(form, idOf(path))) ||
        isRefusedForGood(form),
    );
  }
  persist('finishes', () => form.state.phase === 'idle' && unsaved().length === 0);
}

/** Autosave waits for the next edit once the server has refused this very draft. One 403 is not enough. */
function isRefusedForGood({ ledger: { writes } }: Form): boolean {
  return writes.some(({ editedSince, heard, invalid, caller }, at) => {
    if (editedSince || caller !== 'workflow' || writes.slice(at).some((it) => it.heard === 200)) return false;
    return heard === 403 ? writes[at - 1]?.heard === 403 : heard === 401 || (heard === 422 && invalid);
  });
}

/** The server has accepted this very value and ignored it. A later save by hand clears only the report. */
function wasIgnored({ ledger: { writes, draft } }: Form, id: string): boolean {
  const asked = (write) => write.heard === 200 && write.changes(id) && write.mine.get(id) === draft.get(id);
  const ignored = ({ landed, base }) =>
    !landed?.after ||
    fieldsOf(landed.after).get(id) === base.get(stored(id)) ||
    (isAdmissionsOwn(id) && fieldsOf(landed.after).get(id) !== draft.get(id));
  return writes.some((write) => asked(write) && ignored(write));
}
