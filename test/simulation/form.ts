import { Subscription } from 'rxjs';
import { sessionOf } from '../../src/editor/editor.js';
import { type Editor, type UndoHistory, undoHistory } from '../../src/index.js';
import { Calls } from './calls.js';
import type { Client } from './client.js';
import { rename, typeInto, valueFor } from './keyboard.js';
import { withLine } from './lasting.js';
import { cleanPatch } from './oracles/clean-patch.js';
import { Conflicts, wholesThatDiffer } from './oracles/conflicts.js';
import { idOf, valueAt } from './oracles/fields.js';
import { LastSave } from './oracles/last-save.js';
import { type Deed, Ledger } from './oracles/ledger.js';
import { Outcomes } from './oracles/outcomes.js';
import { Requests } from './oracles/requests.js';
import { Seen } from './oracles/seen.js';
import { checkState, checkUnsaved } from './oracles/state-checks.js';
import { Typing } from './oracles/typing.js';
import { Undoing } from './oracles/undoing.js';
import type { Revision } from './oracles/write.js';
import type { Action } from './scenario.js';
import { describeState } from './trace.js';
import type { Verdict } from './verdict.js';

const RECOVERY_COPY_MS = 900_000;

/** One person's form for one UID. It performs their actions, and enters them in their ledger. */
export class Form {
  readonly uid: string;
  readonly name: string;
  readonly ledger: Ledger;
  readonly typing: Typing;
  readonly requests: Requests;
  readonly outcomes: Outcomes;
  readonly calls = new Calls(this);
  /** When a change to the object could last have gone unseen. */
  blindAt = 0;
  #blind = false;
  /** A new page reads again, and counts the two minutes from there. */
  #restoring = false;
  readonly #verdict: Verdict;
  #mounted: Subscription | undefined;
  /** Since when the object has been gone with nobody looking. */
  #abandonedAt: number | undefined;
  #history: UndoHistory | undefined;
  /** The store of the page that was unloaded, until the next page has this object. */
  #unloaded: unknown;
  #lastEmitted;
  #eagerSaves = 0;

  constructor(
    readonly client: Client,
    public editor: Editor<any>,
    history: readonly Revision[],
  ) {
    ({ uid: this.uid, name: this.name } = editor.state.server.metadata);
    this.#verdict = client.verdict;
    const ledger = (this.ledger = new Ledger(client.verdict, history, client.setup.atomic === true));
    this.typing = ledger.add(new Typing(ledger));
    this.requests = ledger.add(new Requests(ledger));
    this.outcomes = new Outcomes(ledger);
    ledger.add(new Undoing(ledger));
    ledger.add(new Seen(ledger));
    ledger.add(new Conflicts(ledger, client.setup.lateTyping ?? 'conflict'));
    ledger.add(new LastSave(ledger));
    ledger.add(cleanPatch(ledger));
    this.look();
  }

  get state() {
    return this.ledger.state;
  }

  /** Shows the ledger the current state. False when the editors have let the object go. */
  look(): boolean {
    const { client, uid } = this;
    if (this.#unloaded) return this.#resume();
    if (!client.store.get(uid) && !client.editors.get(uid)) return this.#expired();
    const [previous, state] = [this.state, this.editor.state];
    this.#abandonedAt = state.removed && !this.#mounted ? (this.#abandonedAt ?? Date.now()) : undefined;
    if (this.#blind) this.blindAt = Date.now();
    this.#restoring &&= state.phase !== 'idle' || Boolean(state.removed);
    this.#blind = Boolean(state.removed) || !client.live || this.#restoring;
    if (state === previous) return true;
    this.#verdict.trace?.(`client ${client.index} shows ${describeState(state)}`);
    this.ledger.show(state);
    checkState(this, previous);
    return true;
  }

  /** Checks that the subscribers and `unsaved` have caught up. Only valid outside an emission. */
  checkDelivered(): void {
    if (this.client.storeClosed || this.#unloaded) return;
    if (this.#mounted && this.#lastEmitted !== this.state)
      this.#verdict.fail('truthful', 'state$ did not end on the current state');
    checkUnsaved(this);
  }

  mount(): void {
    const { client, editor } = this;
    const mounted = (this.#mounted = new Subscription());
    if (client.setup.undoes) {
      const history = (this.#history = undoHistory(editor));
      mounted.add(() => history.close());
    }
    const onState = (state): void => {
      this.#lastEmitted = state;
      client.react('state$');
      const { canSave, phase } = editor.state;
      if (client.setup.eager && canSave && phase === 'idle' && this.#eagerSaves++ < 12)
        this.act({ do: 'save' });
    };
    const onOutcome = ({ type }): void => {
      this.calls.told('outcome', type);
      client.wire.concluded();
      client.react('outcome$');
    };
    mounted.add(client.follow(editor.outcome$, onOutcome));
    mounted.add(client.follow(editor.state$, onState));
    // A later subscriber must not be left on an older state by what the first one did.
    mounted.add(client.follow(editor.state$, (state) => (this.#lastEmitted = state)));
  }

  /** The page is being reloaded. */
  unload(): void {
    this.#unloaded = this.client.store;
    const { state, client, uid } = this;
    const owesNothing = state.phase === 'idle' || (state.phase === 'reading' && !client.wire.owesRead(uid));
    if (owesNothing && !client.editors.unsaved.includes(uid))
      for (const write of this.ledger.writes) write.orphaned = true;
    this.#blind = this.#restoring = true;
  }

  /** Goes on with the new page's editor, once its list has come. */
  #resume(): boolean {
    const { client, uid } = this;
    if (client.store === this.#unloaded || client.storeClosed) return false;
    if (!client.store.get(uid) && !client.store.snapshot.synced) return false;
    this.#unloaded = undefined;
    const editor = client.editors.get(uid);
    if (!editor) return this.#expired();
    // Nothing is stored of an object that had left with no typing, so its draft is gone, as when it expires.
    const isUnstored = this.state.changes.length === 0 && editor.state.lastSave !== 'unknown';
    if (this.state.removed && isUnstored && editor.state.phase === 'idle') client.wire.forget(uid);
    this.editor = editor;
    this.ledger.reload();
    this.look();
    this.mount();
    if (client.setup.autosave) this.act({ do: 'autosave' });
    return true;
  }

  /** The page no longer shows this form. */
  leave(): void {
    if (this.calls.autosaving) this.act({ do: 'autosave' });
    if (this.#mounted) this.act({ do: 'remount' });
  }

  act(action: Action): void {
    if (!this.look()) return;
    const { editor, state } = this;
    this.#verdict.trace?.(`client ${this.client.index} does ${JSON.stringify(action)}`);
    switch (action.do) {
      case 'set':
        return typeInto(this, action.path, valueFor(this, action.path, action.value));
      case 'remove':
      case 'tamper':
        return typeInto(this, action.path, undefined, action.do === 'tamper');
      case 'reverse':
        return typeInto(this, action.path, valueAt(state.draft, action.path)?.toReversed());
      case 'line':
        return typeInto(
          this,
          action.path,
          withLine(valueAt(state.draft, action.path), action.key, action.value),
        );
      case 'undo':
      case 'redo':
        return this.#undo(action.do);
      case 'rename':
        return rename(this, action.path, [...action.path.slice(0, -1), action.to]);
      case 'revert':
      case 'keepLocal':
        return this.#do({ type: action.do, id: idOf(action.path) }, () => editor[action.do](action.path));
      case 'resolve':
        for (const { path } of state.conflicts) {
          this.#verdict.reach('conflict kept local');
          this.act({ do: editor.isEditable(path) ? 'keepLocal' : 'revert', path });
        }
        return;
      case 'discard':
        return this.#do({ type: 'discard' }, () => editor.discard());
      case 'remount':
        if (!this.#mounted) return this.mount();
        this.#mounted.unsubscribe();
        this.#mounted = undefined;
        return void this.look();
      case 'save':
      case 'confirm':
        return this.calls.request(action.do);
      case 'commit':
        return this.calls.commit();
      case 'autosave':
        return this.calls.toggleAutosave();
    }
  }

  /** The ledger has to hear of a deed before any subscriber can act on it, and only a transition comes that early. */
  #undo(call: 'undo' | 'redo'): void {
    const { editor, ledger } = this;
    const hearing = sessionOf(editor).transitions$.subscribe(() => {
      hearing.unsubscribe();
      this.#verdict.reach(call);
      ledger.undo(call, editor.state, wholesThatDiffer(ledger.state.draft, editor.state.draft));
    });
    this.#history?.[call]();
    hearing.unsubscribe();
    this.look();
  }

  #do(deed: Deed, perform: () => void): void {
    this.ledger.act(deed);
    perform();
    this.look();
  }

  #expired(): false {
    const waitedMs = Date.now() - (this.#abandonedAt ?? Infinity);
    if (waitedMs < RECOVERY_COPY_MS) this.typing.checkNothingLeft('the recovery copy went before its time');
    else if (this.state.changes.length > 0) this.#verdict.reach('recovery copy expired');
    this.client.forget(this);
    return false;
  }
}
