import type { Form } from '../form.js';
import { differences, fieldsOf, idOf, isOrder, isWithin, itemsOf, ordinal, overlap } from './fields.js';
import { LATE_LANDING_MS, type Write } from './write.js';

const settled = new WeakSet<Write>();

/** Checks that one editor state agrees with itself and with the store, and counts what it shows. */
export function checkState(form: Form, previous): void {
  const { state, client, uid, ledger } = form;
  const { verdict } = client;
  const { server, draft, changes, conflicts, removed } = state;
  const untrue = (detail: string) => verdict.fail('truthful', detail);

  const listed = changes.map(({ path }) => idOf(path));
  const isListed = (id: string) => listed.some((path) => isWithin(id, path));
  for (const id of differences(ledger.server, ledger.draft)) {
    const cameOrWent = isOrder(id) && !(ledger.server.has(id) && ledger.draft.has(id));
    if (!isListed(id) && !(cameOrWent && itemsOf(id).some(isListed)))
      untrue(`${id} differs, but is no change`);
  }
  if (changes.length === 0 && draft !== server) untrue('a draft without changes is not the server object');
  if (!client.storeClosed) {
    if (client.store.get(uid) !== (removed ? undefined : server)) untrue('the editor is behind the store');
    checkBlockedBy(form);
  }
  checkEcho(form);

  if (!previous || changes.length === 0) return;
  if (previous.phase === 'idle' && server !== previous.server) checkVanished(form, previous);
  const [was, is] = [previous.draft.data?.file, draft.data?.file];
  if (server !== previous.server && is !== was && is !== server.data?.file) verdict.reach('lines merged');
  if (conflicts.length > previous.conflicts.length) verdict.reach('conflict');
  if (state.notKept.length > previous.notKept.length) verdict.reach('field not kept');
  if (removed && !previous.removed) verdict.reach('recovery copy');
  if (!removed && previous.removed) verdict.reach('recovery copy returned');
  if (removed?.replacedBy && !previous.removed?.replacedBy) verdict.reach('replaced under an edit');
  if (state.redacted.length > previous.redacted.length && conflicts.length > previous.conflicts.length) {
    verdict.reach('edit became redacted');
  }
}

/** `unsaved` lists an object just when leaving would lose typing, or the knowledge of what a write did. */
export function checkUnsaved({ state, client, uid, typing, ledger, blindAt }: Form): void {
  const { changes, phase, removed } = state;
  if (client.editors.unsaved.includes(uid)) {
    if (changes.length > 0 || phase !== 'idle' || removed || !client.live) return;
    // Even a write whose values have shown may be yet to land, for they could be a colleague's.
    const isWithinTime = (since: number) => Date.now() <= Math.max(since, blindAt) + LATE_LANDING_MS;
    const isExpected = ({ unknown, heard, heardAt, readAt = Infinity }: Write) =>
      client.setup.opaque ||
      // A 404 can be the answer to a second copy, and the watch has yet to bring the deletion.
      (heard === 404 && isWithinTime(heardAt)) ||
      (unknown && isWithinTime(readAt));
    if (!ledger.writes.some((write) => write.typedOver && isExpected(write)))
      client.verdict.fail('signals', 'nothing is at stake, but the object is in unsaved');
    return;
  }
  const inDoubt = client.wire.owesRead(uid) && ledger.unsettled().length > 0;
  if (changes.length > 0 || (!removed && (inDoubt || typing.isAtRisk)))
    client.verdict.fail('signals', 'typing or a write is at stake, but the object is not in unsaved');
}

function checkBlockedBy({ state, client }: Form): void {
  const { phase, removed, conflicts, changes, blockedBy, canSave } = state;
  const reasons = {
    busy: phase === 'writing' || phase === 'reading',
    unavailable: removed,
    recovering: !client.live,
    'draft-conflict': conflicts.length > 0,
    unchanged: phase === 'idle' && changes.length === 0,
  };
  const expected = Object.keys(reasons).find((reason) => reasons[reason]);
  if (canSave !== !expected) client.verdict.fail('truthful', `canSave is ${canSave} in spite of ${expected}`);
  if (blockedBy !== expected) client.verdict.fail('signals', `blockedBy is ${blockedBy}, not ${expected}`);
}

/** An edited item that the server drops stays whole in the draft. */
function checkVanished({ ledger: { server, draft }, client }: Form, previous): void {
  for (const id of differences(fieldsOf(previous.draft), draft)) {
    const item = `${id.slice(0, id.indexOf(']') + 1)}/name`;
    if (fieldsOf(previous.draft).has(item) && draft.has(item) && !server.has(item))
      client.verdict.fail('typingStays', `a vanished item lost ${id}`);
  }
}

/** A save must not conflict with its own echo, nor leave dirty what it wrote. */
function checkEcho({ state, client, ledger }: Form): void {
  const write = ledger.writes.at(-1);
  if (write?.heard !== 200 || client.storeClosed) return;
  const untrue = (detail: string) => client.verdict.fail('truthful', detail);
  if (write.landed && !write.landed.after) {
    if (state.notKept.length > 0) untrue('the write that let the object go is reported as not kept');
    return;
  }
  if (state.phase !== 'idle' || state.removed || settled.has(write)) return;
  settled.add(write);
  // A gateway's response holds no object, and a saved draft no response.
  if (write.landed && !client.setup.projected && !client.setup.persists) {
    const changed = differences(fieldsOf(write.landed.before), fieldsOf(write.landed.after));
    const kept = state.notKept
      .map(idOf)
      .find((path) => changed.some((id) => isWithin(id, path) && !isOrder(id)));
    if (kept) untrue(`${kept} was changed by the write, and is reported as not kept`);
  }
  if (!write.editedSince) {
    const notKept = state.notKept.map(idOf);
    const isOvertaken = ordinal(state.server) > (write.landed?.version ?? write.from);
    // By invariant 3, what an earlier write has undone since is to be saved again.
    const isUndone = (id: string) =>
      ledger.writes.some(
        ({ landed, changed }) =>
          landed &&
          landed.version > (write.landed?.version ?? write.from) &&
          changed.some((it) => overlap(it, id)),
      );
    // Autosave takes the very value of a lost write for that write's landing, whoever stored it.
    const seemsUndone = (id: string) =>
      isOvertaken &&
      ledger.writes.some(
        (it) =>
          it.unknown &&
          !it.writtenOff &&
          it.metAutosave &&
          it.changes(id) &&
          it.mine.get(id) === ledger.server.get(id),
      );
    // A field that is held against a lost write meets a colleague's value as a conflict, before this write or after.
    // Without an order of versions, so is one that a read has shown, whose event may be yet to come.
    const maySeemToLand = (it: Write) => it.unknown || (client.setup.opaque && it !== write && it.accepted);
    const isHeld = (id: string) =>
      (!write.state.changes.some(({ path }) => overlap(idOf(path), id)) ||
        (isOvertaken && state.conflicts.some(({ path }) => idOf(path) === id))) &&
      ledger.writes.some(
        (it) => maySeemToLand(it) && it.typedOver && it.places.some((at) => overlap(at, id)),
      );
    const dirty = state.changes
      .map(({ path }) => idOf(path))
      .find(
        (id) =>
          !notKept.some((it) => it === id || it.startsWith(`${id}/`)) &&
          ![isUndone, seemsUndone, isHeld].some((excuses) => excuses(id)),
      );
    if (dirty) untrue(`${dirty} was saved, and is still a change`);
  } else if (client.setup.lateTyping === 'keep' && write.landed?.version === ordinal(state.server)) {
    const own = state.conflicts.find(({ path, theirs }) => write.changes(idOf(path)) && theirs !== undefined);
    if (own && !state.redacted.length) untrue(`${idOf(own.path)} conflicts with its echo`);
  }
}

/** Checks the outcome of `save()` or `confirm()` against what became of its write, if it sent one. */
export function checkOutcome(
  { client, uid, editor, ledger }: Form,
  { type },
  write: Write | undefined,
): void {
  const untrue = (but: string) => client.verdict.fail('truthful', `the outcome is ${type}, but ${but}`);
  const expected = write?.heard === 200 ? 'saved' : write?.unknown ? 'unknown' : undefined;
  if (expected ? type !== expected : type === 'saved' || type === 'unknown')
    untrue(`the answer was ${write?.heard}`);
  if ((type === 'confirmed' || type === 'version-stale') && client.wire.overtaken.has(uid))
    untrue('the read had been overtaken');
  const deniesWrite = type === 'version-stale' || type === 'refused';
  // A subscriber may have saved again before this one hears.
  if (
    deniesWrite &&
    write?.landed &&
    write === ledger.writes.at(-1) &&
    !ledger.holdsOtherwise(write) &&
    write.heldBy(editor.state.server) === 'all'
  )
    untrue('the write was made, and the server shows it');
}
