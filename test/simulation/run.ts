import { isDeepStrictEqual } from 'node:util';
import { Client } from './client.js';
import { Clock } from './clock.js';
import { idOf, ordinal } from './fields.js';
import type { Form } from './form.js';
import { project } from './projection.js';
import type { Scenario, Step } from './scenario.js';
import { Verdict } from './verdict.js';
import { World } from './world.js';

// A dead watch is noticed within a minute, and the wait before the next one is at most half of that.
const RECOVERY_MS = 100_000;

// No fault delays anything for longer.
const LONGEST_DELAY_MS = 10_000;

const LAST_WRITE_MS = 30_000 + LONGEST_DELAY_MS;

/** Plays a scenario in virtual time, up to the first violation. `trace` gets a line for all that happens. */
export function run(scenario: Scenario, trace?: (line: string) => void): Verdict {
  const clock = new Clock();
  const verdict = new Verdict(trace && ((line) => trace(`${String(clock.now).padStart(7)} ms  ${line}`)));
  clock.during(() => {
    try {
      new Run(scenario, clock, verdict).play();
    } catch (error) {
      verdict.fail('noCrash', (error as Error).stack ?? String(error));
    }
  });
  return verdict;
}

class Run {
  readonly #world: World;
  readonly #clients: Client[];
  #holds: (() => void)[] = [];

  constructor(
    private readonly scenario: Scenario,
    private readonly clock: Clock,
    private readonly verdict: Verdict,
  ) {
    this.#world = new World(scenario, verdict);
    this.#clients = scenario.clients.map((setup, index) => new Client(index, setup, this.#world));
  }

  play(): void {
    const { scenario, verdict } = this;
    this.#wait(2000);
    for (const step of scenario.steps) {
      this.#take(step);
      this.#check();
      if (verdict.violation) return;
    }
    if (!scenario.abrupt) this.#recover();
    this.#close();
  }

  #take(step: Step): void {
    const { cluster } = this.#world;
    if ('client' in step) {
      const client = this.#clients[step.client];
      if (step.on) client?.performOn(step.on, step.name, step.actions);
      else client?.perform(step.name, step.actions);
    } else if ('other' in step) {
      const form = this.#clients[0].forms.findLast(({ name }) => name === step.name);
      this.#world.interfere(step.other, step.name, form?.state.draft);
    } else if ('inject' in step) cluster.inject(step.inject);
    else if ('waitMs' in step) this.#wait(step.waitMs);
    else if (step.watches === 'stall') cluster.stallWatches();
    else if (step.watches === 'expire') cluster.expireHistory();
    else if (step.watches === 'hold') this.#holds.push(cluster.holdEvents());
    else if (step.watches === 'release') for (const release of this.#holds.splice(0)) release();
    else cluster.dropWatches(step.watches);
  }

  #wait(forMs: number): void {
    this.clock.advance(forMs, () => this.#check());
  }

  #check(): void {
    for (const client of this.#clients) {
      client.look();
      for (const form of client.forms) form.checkDelivered();
      const { read, other } = client.wire.open;
      if (client.closed && read + other + client.subscribed > 0) {
        this.verdict.fail('closes', `${read + other} requests and ${client.subscribed} Observables are open`);
      }
    }
  }

  /** Stops the faults, checks invariant 1, and has everybody save what they still have. */
  #recover(): void {
    const open = this.#clients.filter((client) => !client.closed);
    this.#world.cluster.clearFaults();
    this.#world.validating = false;
    const settled = (client: Client) =>
      !this.#divergence(client) && client.forms.every((form) => isAtRest(form));
    // Waiting is what a seed spends most on, so it ends as soon as it can.
    for (let waitedMs = 0; waitedMs === 0 || (waitedMs < RECOVERY_MS && !open.every(settled));) {
      for (const client of open) client.calmDown();
      this.#wait(LONGEST_DELAY_MS);
      waitedMs += LONGEST_DELAY_MS;
    }
    for (const client of open) {
      const divergence = this.#divergence(client);
      if (divergence) return this.verdict.fail('converges', divergence);
    }
    for (const client of open) for (const form of client.forms) this.#finish(form);
  }

  #divergence({ store, setup, index }: Client): string | undefined {
    const { cluster, scope } = this.#world;
    const held = store.snapshot.objects
      .map((object) => ({
        ...object,
        metadata: { ...object.metadata, resourceVersion: `${ordinal(object)}` },
      }))
      .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
    const real = cluster.list(scope).map((it) => (setup.projected ? project(it).object : it));
    const { status } = store.connection;
    if (status === 'live' && isDeepStrictEqual(held, real)) return undefined;
    const names = (objects) => objects.map((it) => `${it.metadata.name}@${ordinal(it)}`).join();
    return `client ${index} is ${status} with [${names(held)}], and the server has [${names(real)}]`;
  }

  #finish(form: Form): void {
    if (!isAtRest(form)) this.verdict.fail('finishes', `the phase is stuck at ${form.state.phase}`);
    if (form.state.removed) return;
    const unsaved = () =>
      form.state.changes.filter(({ path }) => !form.state.notKept.some((kept) => idOf(kept) === idOf(path)));
    // It can take an owed read, a stale write and a dead watch that is yet to be noticed.
    for (let round = 0; form.state.phase !== 'idle' || unsaved().length > 0; round++) {
      if (round === 6) return this.verdict.fail('finishes', `${JSON.stringify(unsaved())} cannot be saved`);
      form.act({ do: 'resolve' });
      form.act({ do: 'save' });
      this.#wait(round < 3 ? 1000 : RECOVERY_MS);
    }
  }

  /** Closes everything and checks invariant 7. Only a write in flight may keep a timer, and not for long. */
  #close(): void {
    for (const client of this.#clients) client.close();
    this.#check();
    const inFlight = this.#world.writes.some(({ heard, request }) => heard === undefined || !request?.status);
    if (inFlight && this.clock.pending > 0) this.#wait(LAST_WRITE_MS);
    if (this.clock.pending > 0) this.verdict.fail('closes', `${this.clock.pending} timers are left`);
    if (this.#clients.some((client) => !client.idle)) this.verdict.fail('finishes', 'a call got no outcome');
  }
}

/** True when nothing more will happen until the person acts. */
function isAtRest({ state: { phase }, client }: Form): boolean {
  return phase === 'idle' || (phase === 'unconfirmed' && !client.setup.autoConfirm);
}
