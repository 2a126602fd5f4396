import { type Observable, type Subscription, of } from 'rxjs';
import { type Editors, LiveResourceStore, conditionalEditors, nativeSource } from '../../src/index.js';
import { ordinal } from './fields.js';
import { Form } from './form.js';
import { keyedPolicy, openPolicy } from './kinds.js';
import { projectedSource } from './projection.js';
import type { Action, ClientSetup } from './scenario.js';
import type { Verdict } from './verdict.js';
import { Wire, type WireEnd, withOpaqueVersions } from './wire.js';
import type { World } from './world.js';
import type { Write } from './write.js';

/** One browser tab: a store, its editors, and a form for each object that its person has opened. */
export class Client implements WireEnd {
  readonly store: LiveResourceStore<any>;
  readonly editors: Editors<any>;
  readonly wire: Wire;
  readonly verdict: Verdict;
  forms: Form[] = [];
  closed = false;
  /** How many calls wait for their outcome, and how many subscriptions are open. */
  awaited = 0;
  subscribed = 0;
  saving: ((body: string) => Write) | undefined;
  readonly #reactions = new Map<string, () => void>();

  constructor(
    readonly index: number,
    readonly setup: ClientSetup,
    world: World,
  ) {
    const verdict = (this.verdict = world.verdict);
    const send = (request, write?) => world.send(request, setup.latencyMs, write);
    this.wire = new Wire(this, verdict, setup.opaque ? withOpaqueVersions(send) : send);
    const source = nativeSource({
      ...{ proxy: '', scope: world.scope, transport: this.wire.transport, pageSize: index === 1 ? 1 : 500 },
      random: () => 0.5,
      reauthenticate: () => of(true),
    });
    this.store = new LiveResourceStore<any>(setup.projected ? projectedSource(source) : source);
    this.editors = conditionalEditors(this.store, {
      ...setup,
      policy: setup.atomic ? openPolicy : keyedPolicy,
    });

    this.follow(this.store.connection$, ({ status }) => {
      verdict.trace?.(`client ${index} is ${status}`);
      if (status === 'syncing') this.wire.snapshotBegan();
    });
    this.follow(this.store.objectEvents$, ({ object, previous }) => {
      // Where versions have no order, an event that lags behind a read cannot be told from a new one.
      const excused = setup.opaque && !this.wire.readCameLast;
      if (previous && !excused && ordinal(object) < ordinal(previous)) {
        verdict.fail('monotonic', `version ${ordinal(object)} came after ${ordinal(previous)}`);
      }
      this.look();
      this.react('objectEvents$');
    });
    this.follow(this.store.snapshot$, () => undefined);
    this.follow(this.editors.unsaved$, () => undefined);
  }

  get idle(): boolean {
    return this.awaited === 0;
  }

  held(uid: string) {
    return this.store?.get(uid);
  }

  takeWrite(body: string): Write | undefined {
    const { saving } = this;
    this.saving = undefined;
    return saving?.(body);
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

  /** Performs actions on the object of this name, or else on the last one that had it. */
  perform(name: string, actions: readonly Action[]): void {
    for (const action of actions) {
      if (action.do === 'close') this.close();
      else if (action.do === 'reconnect') this.store.reconnect();
      else this.#formFor(name)?.act(action);
    }
  }

  /** Has the next emission of an Observable perform the actions. */
  performOn(trigger: string, name: string, actions: readonly Action[]): void {
    this.#reactions.set(trigger, () => this.perform(name, actions));
  }

  react(trigger: string): void {
    // The emission may come from a save() that sent nothing, whose write must not go to the next one.
    this.saving = undefined;
    const reaction = this.#reactions.get(trigger);
    if (!reaction) return;
    this.#reactions.delete(trigger);
    this.verdict.reach('action inside a subscriber');
    reaction();
  }

  /** Leaves the person alone with the page. */
  calmDown(): void {
    this.#reactions.clear();
    if (this.store.connection.status === 'terminal') this.store.reconnect();
  }

  forget(form: Form): void {
    this.forms = this.forms.filter((other) => other !== form);
    this.wire.owed.delete(form.uid);
  }

  close(): void {
    if (this.closed) return;
    const { write, read } = this.wire.open;
    if (write) this.verdict.reach('closed during a write');
    if (read) this.verdict.reach('closed during a read');
    this.closed = true;
    this.store.close();
  }

  #formFor(name: string): Form | undefined {
    const object = this.store.snapshot.objects.findLast(({ metadata }) => metadata.name === name);
    const known = this.forms.findLast((form) =>
      object ? form.uid === object.metadata.uid : form.name === name,
    );
    if (known || !object) return known;
    const form = new Form(this, this.editors.open(object), object.metadata.uid, name);
    this.forms.push(form);
    form.mount();
    return form;
  }
}
