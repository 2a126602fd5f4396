import { differences, fieldsOf, idOf, isOrder, isWithin, ordinal } from './fields.js';
import type { Form } from './form.js';
import type { Write } from './write.js';

/** Checks that one editor state agrees with itself and with the store, and counts what it shows. */
export function checkState(form: Form, previous): void {
  const { state, client, uid } = form;
  const { verdict } = client;
  const { server, draft, changes, conflicts, removed } = state;
  const untrue = (detail: string) => verdict.fail('truthful', detail);

  const listed = changes.map(({ path }) => idOf(path));
  for (const id of differences(fieldsOf(server), fieldsOf(draft))) {
    if (!isOrder(id) && !listed.some((path) => isWithin(id, path))) untrue(`${id} differs, but is no change`);
  }
  if (changes.length === 0 && draft !== server) untrue('a draft without changes is not the server object');
  if (state.canSave && conflicts.length > 0) untrue('a draft with conflicts can be saved');
  if (!client.closed) {
    if (client.store.get(uid) !== (removed ? undefined : server)) untrue('the editor is behind the store');
    if (changes.length > 0 && !client.editors.unsaved.includes(uid)) untrue('changes are not in unsaved');
  }

  checkEcho(form);

  if (!previous || changes.length === 0) return;
  if (previous.phase === 'idle' && server !== previous.server) checkVanished(form, previous);
  if (conflicts.length > previous.conflicts.length) verdict.reach('conflict');
  if (state.notKept.length > previous.notKept.length) verdict.reach('field not kept');
  if (removed && !previous.removed) verdict.reach('recovery copy');
  if (!removed && previous.removed) verdict.reach('recovery copy returned');
  if (removed?.replacedBy && !previous.removed?.replacedBy) verdict.reach('replaced under an edit');
  if (state.redacted.length > previous.redacted.length && conflicts.length > previous.conflicts.length) {
    verdict.reach('edit became redacted');
  }
}

/** An edited item that the server drops stays whole in the draft. */
function checkVanished({ state, client }: Form, previous): void {
  const [server, draft] = [fieldsOf(state.server), fieldsOf(state.draft)];
  for (const id of differences(fieldsOf(previous.draft), draft)) {
    const item = `${id.slice(0, id.indexOf(']') + 1)}/name`;
    if (draft.has(item) && !server.has(item))
      client.verdict.fail('typingStays', `a vanished item lost ${id}`);
  }
}

/** A save must not conflict with its own echo, nor leave dirty what it wrote. */
function checkEcho({ state, client, ledger }: Form): void {
  const write = ledger.writes.at(-1);
  if (write?.heard !== 200 || state.phase !== 'idle' || state.removed || client.closed) return;
  if (write.settled) return;
  write.settled = true;
  const among = (paths, path) => paths.some((other) => idOf(other) === idOf(path));
  if (!write.editedSince) {
    const dirty = state.changes.find(({ path }) => !among(state.notKept, path));
    if (dirty) client.verdict.fail('truthful', `${idOf(dirty.path)} was saved, and is still a change`);
  } else if (client.setup.lateTyping === 'keep' && write.landed?.version === ordinal(state.server)) {
    const written = write.state.changes.map(({ path }) => path);
    const own = state.conflicts.find(
      ({ path, theirs }) => among(written, path) && typeof theirs === 'string',
    );
    if (own && !state.redacted.length)
      client.verdict.fail('truthful', `${idOf(own.path)} conflicts with its echo`);
  }
}

/** Checks the outcome of a call against what became of its write, if it sent one. */
export function checkOutcome({ client, uid }: Form, { type }, write: Write | undefined): void {
  const expected = write?.heard === 200 ? 'saved' : write?.unknown ? 'unknown' : undefined;
  if (expected ? type !== expected : type === 'saved' || type === 'unknown') {
    client.verdict.fail('truthful', `the outcome is ${type}, but the answer was ${write?.heard}`);
  }
  if ((type === 'confirmed' || type === 'version-stale') && client.wire.overtaken.has(uid)) {
    client.verdict.fail('truthful', `the outcome is ${type}, but the read had been overtaken`);
  }
}
