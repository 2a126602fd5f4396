import { Subscription } from 'rxjs';
import type { Editor } from '../../src/index.js';
import type { Client } from './client.js';
import { type Path, encode, fieldsOf, idOf, stored, valueAt } from './fields.js';
import { Ledger } from './ledger.js';
import type { Action } from './scenario.js';
import { checkOutcome, checkState } from './state-checks.js';
import type { Verdict } from './verdict.js';

const RECOVERY_COPY_MS = 900_000;

/** One person's form for one UID. It performs their actions, and keeps their ledger. */
export class Form {
  readonly ledger: Ledger;
  readonly #verdict: Verdict;
  #mounted: Subscription | undefined;
  /** Since when the object has been gone with nobody looking. */
  #abandonedAt: number | undefined;
  #lastEmitted;
  #autosaves = 0;

  constructor(
    readonly client: Client,
    readonly editor: Editor<any>,
    readonly uid: string,
    readonly name: string,
  ) {
    this.#verdict = client.verdict;
    this.ledger = new Ledger(client.verdict);
    this.look();
  }

  get state() {
    return this.ledger.state;
  }

  /** Shows the ledger the current state. False when the editors have let the object go. */
  look(): boolean {
    const { client, uid } = this;
    if (!client.store.get(uid) && !client.editors.get(uid)) return this.#expired();
    const [previous, state] = [this.state, this.editor.state];
    this.#abandonedAt = state.removed && !this.#mounted ? (this.#abandonedAt ?? Date.now()) : undefined;
    if (state === previous) return true;
    this.#verdict.trace?.(`client ${client.index} shows ${describe(state)}`);
    this.ledger.show(state);
    checkState(this, previous);
    return true;
  }

  /** Checks that the subscribers have caught up. Only valid outside an emission. */
  checkDelivered(): void {
    if (this.#mounted && !this.client.closed && this.#lastEmitted !== this.state) {
      this.#verdict.fail('truthful', 'state$ did not end on the current state');
    }
  }

  mount(): void {
    const { client, editor } = this;
    const mounted = (this.#mounted = new Subscription());
    const onState = (state): void => {
      this.#lastEmitted = state;
      client.react('state$');
      const { canSave, phase } = editor.state;
      if (client.setup.autosave && canSave && phase === 'idle' && this.#autosaves++ < 12)
        this.act({ do: 'save' });
    };
    const onOutcome = ({ type }): void => {
      this.#verdict.reach(`outcome ${type}`);
      this.#verdict.trace?.(`client ${client.index} is told ${type}`);
      client.react('outcome$');
    };
    mounted.add(client.follow(editor.outcome$, onOutcome));
    mounted.add(client.follow(editor.state$, onState));
    // A later subscriber must not be left on an older state by what the first one did.
    mounted.add(client.follow(editor.state$, (state) => (this.#lastEmitted = state)));
  }

  act(action: Action): void {
    if (!this.look()) return;
    const { editor, ledger, state } = this;
    this.#verdict.trace?.(`client ${this.client.index} does ${JSON.stringify(action)}`);
    switch (action.do) {
      case 'set':
        return this.#type(action.path, this.#valueFor(action.path, action.value));
      case 'remove':
      case 'tamper':
        return this.#type(action.path, undefined, action.do === 'tamper');
      case 'reverse':
        return this.#type(action.path, valueAt(state.draft, action.path)?.toReversed());
      case 'rename':
        return this.#rename(action.path, [...action.path.slice(0, -1), action.to]);
      case 'revert':
        return this.#edit(() => (ledger.reverted(action.path), editor.revert(action.path)));
      case 'keepLocal':
        return this.#edit(() => (ledger.keptLocal(action.path), editor.keepLocal(action.path)));
      case 'resolve':
        for (const { path } of state.conflicts) {
          this.#verdict.reach('conflict kept local');
          this.act({ do: editor.isEditable(path) ? 'keepLocal' : 'revert', path });
        }
        return;
      case 'discard':
        return this.#edit(() => (ledger.discarded(), editor.discard()));
      case 'remount':
        if (!this.#mounted) return this.mount();
        this.#mounted.unsubscribe();
        this.#mounted = undefined;
        return void this.look();
      case 'save':
      case 'confirm':
        return this.#request(action.do);
    }
  }

  #request(call: 'save' | 'confirm'): void {
    const { client, state, ledger } = this;
    let write;
    if (call === 'save' && state.canSave && client.wire.owed.has(this.uid) && state.phase !== 'idle') {
      this.#verdict.reach('read in place of a write');
    }
    client.awaited++;
    client.saving = call === 'save' ? (body) => (write = ledger.sent(body)) : undefined;
    const outcome$ = this.editor[call]();
    client.saving = undefined;
    outcome$.subscribe((outcome) => {
      client.awaited--;
      checkOutcome(this, outcome, write);
    });
    this.look();
  }

  #edit(change: () => void): void {
    for (const write of this.ledger.writes) write.editedSince = true;
    change();
    this.look();
  }

  #type(path: Path, value, forbidden = false): void {
    const { editor, state } = this;
    const perform = () => (value === undefined ? editor.remove(path) : editor.set(path, value));
    if (!forbidden && editor.isEditable(path))
      return this.#edit(() => (this.ledger.typed(path, value), perform()));
    try {
      perform();
    } catch (error) {
      if ((error as any).code !== 'READ_ONLY') throw error;
      this.#verdict.reach('read-only path refused');
    }
    if (editor.state !== state) this.#verdict.fail('cleanPatch', `${idOf(path)} could be edited`);
  }

  #rename(from: Path, to: Path): void {
    const { editor, ledger, state } = this;
    const value = valueAt(state.draft, from);
    if (value === undefined || valueAt(state.draft, to) !== undefined || !editor.isEditable(from)) return;
    ledger.typed(from, undefined);
    ledger.typed(to, value);
    this.#edit(() => editor.rename(from.slice(0, -1), from.at(-1) as string, to.at(-1) as string));
  }

  #valueFor(path: Path, given) {
    const [id, write] = [idOf(path), this.ledger.writes.at(-1)];
    const lookups = {
      '=server': () => fieldsOf(this.state.server).get(stored(id)),
      '=sent': () => write?.mine.get(id),
      '=back': () => write?.base.get(stored(id)),
    };
    const value = typeof given === 'string' && given in lookups ? lookups[given]() : given;
    return this.state.server.kind === 'Secret' && path[0] === 'data' ? encodeAll(value) : value;
  }

  #expired(): false {
    if (this.state.changes.length > 0) {
      const waitedMs = Date.now() - (this.#abandonedAt ?? Infinity);
      const written = this.ledger.writes.some((write) => write.accepted);
      if (waitedMs >= RECOVERY_COPY_MS) this.#verdict.reach('recovery copy expired');
      else if (!written) this.#verdict.fail('typingStays', 'the recovery copy went before its time');
    }
    this.client.forget(this);
    return false;
  }
}

export function encodeAll(value) {
  if (typeof value !== 'object') return value === undefined ? value : encode(value);
  return Object.fromEntries(Object.entries(value).map(([key, text]) => [key, encode(text as string)]));
}

function describe({ server, phase, changes, conflicts, notKept, removed }): string {
  const text = (value) => JSON.stringify(value);
  const parts = [
    `${server.metadata.name}@${server.metadata.resourceVersion} ${phase}${removed ? ' removed' : ''}`,
    ...changes.map(({ path, base, value }) => `${idOf(path)}: ${text(base)} -> ${text(value)}`),
    ...conflicts.map(({ path, theirs }) => `conflict at ${idOf(path)} with ${text(theirs)}`),
    ...notKept.map((path) => `not kept ${idOf(path)}`),
  ];
  return parts.join('; ');
}
