import { type Observable, type Subscription, of } from 'rxjs';
import {
  type Editors,
  LiveResourceStore,
  StorePool,
  conditionalEditors,
  gatewaySource,
  nativeSource,
  persistDrafts,
  sharedEditors,
} from '../../src/index.js';
import { withTextMerge } from '../../src/text-merge/index.js';
import { memoryStorage } from '../support/memory-storage.js';
import { Form } from './form.js';
import { keyedPolicy, openPolicy } from './kinds.js';
import { ordinal } from './oracles/fields.js';
import { uidIn } from './oracles/patches.js';
import { type Send, Wire, type WireEnd } from './oracles/wire.js';
import type { Revision, Write } from './oracles/write.js';
import type { Action, ClientSetup } from './scenario.js';
import type { Verdict } from './verdict.js';

const LINGER_MS = 5000;

/** The cluster that a client plays against. */
export interface Backend {
  readonly verdict: Verdict;
  readonly scope;
  connect(setup: ClientSetup): Send;
  /** The changes to one object so far. Later ones are appended. */
  historyOf(uid: string): readonly Revision[];
}

/** One browser tab: a store, its editors, and a form for each object that its person has opened. */
export class Client implements WireEnd {
  readonly wire: Wire;
  readonly verdict: Verdict;
  store!: LiveResourceStore<any>;
  editors!: Editors<any>;
  forms: Form[] = [];
  closed = false;
  /** How many calls wait for their outcome, how many autosaves run, and how many other subscriptions are open. */
  awaited = 0;
  autosaving = 0;
  subscribed = 0;
  readonly #reactions = new Map<string, () => void>();
  readonly #pool: StorePool<any> | undefined;
  readonly #storage = memoryStorage();
  readonly #newStore: () => LiveResourceStore<any>;
  #unloading = false;
  #release: (() => void) | undefined;
  /** When the pooled store last lost its user, or the last of its unsaved edits. */
  #neededAt = 0;

  constructor(
    readonly index: number,
    readonly setup: ClientSetup,
    private readonly backend: Backend,
  ) {
    this.verdict = backend.verdict;
    this.wire = new Wire(this, this.verdict, backend.connect(setup));
    const options = { transport: this.wire.transport, random: () => 0.5, reauthenticate: () => of(true) };
    const sourceFor = (scope) =>
      setup.projected
        ? gatewaySource({ url: '/gateway', scope, ...options })
        : nativeSource({ proxy: '', scope, pageSize: index === 1 ? 1 : 500, ...options });
    this.#newStore = () => new LiveResourceStore(sourceFor(backend.scope));
    if (setup.pooled) this.#pool = new StorePool(sourceFor, { lingerMs: LINGER_MS });
    if (this.#pool) this.#return();
    else this.#use(this.#newStore());
  }

  get idle(): boolean {
    return this.awaited === 0;
  }

  get live(): boolean {
    return this.store.connection.status === 'live';
  }

  get storeClosed(): boolean {
    return this.closed || this.store.connection.status === 'closed';
  }

  held(uid: string) {
    return this.store?.get(uid);
  }

  record(body): Write | undefined {
    const uid = uidIn(body);
    return this.forms.find((form) => form.uid === uid)?.calls.record(body);
  }

  /** Subscribes, and counts the subscription until it ends. */
  follow<T>(values$: Observable<T>, next: (value: T) => void): Subscription {
    this.subscribed++;
    const subscription = values$.subscribe(next);
    subscription.add(() => this.subscribed--);
    return subscription;
  }

  /** Shows each ledger its editor's current state. */
  look(): void {
    for (const form of this.forms) form.look();
  }

  /** Checks all that must hold between two events. */
  check(): void {
    this.look();
    const { verdict, wire, subscribed } = this;
    for (const form of this.forms) form.checkDelivered();
    if (this.storeClosed) {
      const requests = wire.open.read + wire.open.other;
      if (requests + subscribed > 0)
        verdict.fail('closes', `${requests} requests and ${subscribed} Observables are open`);
    } else if (this.#pool && !this.#release && this.editors.unsaved.length === 0) {
      if (Date.now() - this.#neededAt > LINGER_MS) verdict.fail('closes', 'the pool keeps an unused store');
    }
  }

  /** Performs actions on the object of this name, or else on the last one that had it. */
  perform(name: string, actions: readonly Action[]): void {
    for (const action of actions) {
      if (action.do !== 'leave') this.#return();
      if (action.do === 'close') this.close();
      else if (action.do === 'reload') this.#reload();
      else if (action.do === 'leave') this.#leave();
      else if (action.do === 'reconnect') this.store.reconnect();
      else this.#formFor(name)?.act(action);
    }
  }

  /** Has the next emission of an Observable perform the actions. */
  performOn(trigger: string, name: string, actions: readonly Action[]): void {
    this.#reactions.set(trigger, () => this.perform(name, actions));
  }

  react(trigger: string): void {
    const reaction = this.#reactions.get(trigger);
    if (!reaction) return;
    this.#reactions.delete(trigger);
    this.verdict.reach('action inside a subscriber');
    reaction();
  }

  /** Leaves the person alone with the page. */
  calmDown(): void {
    this.#reactions.clear();
    this.#return();
    if (this.store.connection.status === 'terminal') this.store.reconnect();
  }

  forget(form: Form): void {
    this.forms = this.forms.filter((other) => other !== form);
    this.wire.forget(form.uid);
  }

  close(): void {
    if (this.closed) return;
    const { write, read } = this.wire.open;
    if (write) this.verdict.reach('closed during a write');
    if (read) this.verdict.reach('closed during a read');
    this.closed = true;
    (this.#pool ?? this.store).close();
  }

  #use(store: LiveResourceStore<any>): void {
    const { setup, verdict, index, wire } = this;
    const { lateTyping, precondition, autoConfirm } = setup;
    const policy = setup.atomic ? openPolicy : keyedPolicy;
    const options = {
      lateTyping,
      precondition,
      autoConfirm,
      policy: setup.merges ? withTextMerge(policy) : policy,
    };
    this.store = store;
    this.editors = (this.#pool ? sharedEditors : conditionalEditors)(store, options);
    if (setup.persists) {
      this.follow(persistDrafts(this.editors, { storage: this.#storage, key: 'user' }).state$, (state) => {
        if (state.restored.length > 0) verdict.reach('draft restored');
        for (const { type } of state.problems) verdict.fail('typingStays', `a stored draft is ${type}`);
      });
    }
    this.follow(store.connection$, ({ status }) => {
      verdict.trace?.(`client ${index} is ${status}`);
      if (status === 'syncing') wire.snapshotBegan();
      if (status === 'closed' && !this.closed && !this.#unloading) this.#closedByPool();
    });
    this.follow(store.objectEvents$, ({ type, object, previous }) => {
      if (type === 'deleted') wire.objectLeft(object.metadata.uid);
      // Where versions have no order, an event that lags behind a read cannot be told from a new one.
      const excused = setup.opaque && !wire.readCameLast;
      if (previous && !excused && ordinal(object) < ordinal(previous)) {
        verdict.fail('monotonic', `version ${ordinal(object)} came after ${ordinal(previous)}`);
      }
      this.look();
      this.react('objectEvents$');
    });
    this.follow(store.snapshot$, () => undefined);
    this.follow(this.editors.unsaved$, () => (this.#neededAt = Date.now()));
  }

  /** The page goes as it is, and a new one starts with nothing but the storage. The ledgers carry on. */
  #reload(): void {
    if (!this.setup.persists || this.closed) return;
    this.verdict.trace?.(`client ${this.index} reloads`);
    this.look();
    this.#reactions.clear();
    this.#unloading = true;
    for (const form of this.forms) form.unload();
    this.store.close();
    this.wire.unload();
    this.#unloading = false;
    this.#use(this.#newStore());
  }

  #leave(): void {
    const release = this.#release;
    if (!release) return;
    this.verdict.trace?.(`client ${this.index} leaves the page`);
    for (const form of this.forms) form.leave();
    // A subscriber may have left the page meanwhile, and even come back.
    if (this.#release !== release) return;
    this.#release = undefined;
    this.#neededAt = Date.now();
    release();
  }

  #return(): void {
    if (!this.#pool || this.#release || this.closed) return;
    const { store, release } = this.#pool.acquire(this.backend.scope);
    this.#release = release;
    if (store !== this.store) this.#use(store);
    else if (Date.now() - this.#neededAt > LINGER_MS) this.verdict.reach('store kept for its edits');
  }

  #closedByPool(): void {
    this.verdict.reach('store closed by its pool');
    if (this.#release || Date.now() - this.#neededAt < LINGER_MS)
      this.verdict.fail('typingStays', 'the pool closed a store that was needed');
    for (const form of this.forms) {
      form.typing.checkNothingLeft('the pool closed the store');
      this.forget(form);
    }
  }

  #formFor(name: string): Form | undefined {
    const object = this.store.snapshot.objects.findLast(({ metadata }) => metadata.name === name);
    const known = this.forms.findLast((form) =>
      object ? form.uid === object.metadata.uid : form.name === name,
    );
    if (known || !object) return known;
    const form = new Form(this, this.editors.open(object), this.backend.historyOf(object.metadata.uid));
    this.forms.push(form);
    form.mount();
    if (this.setup.autosave && !form.calls.autosaving) form.act({ do: 'autosave' });
    return form;
  }
}
