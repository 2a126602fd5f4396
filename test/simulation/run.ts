import { isDeepStrictEqual } from 'node:util';
import { Client } from './client.js';
import { Clock } from './clock.js';
import { finish, isAtRest } from './finish.js';
import { LAST_APPLIED } from './kinds.js';
import { fieldsOf, isWithin, ordinal } from './oracles/fields.js';
import type { Scenario, Step } from './scenario.js';
import { Verdict } from './verdict.js';
import { World } from './world.js';

// A dead watch is noticed within a minute, and the wait before the next one is at most half of that.
const RECOVERY_MS = 100_000;

// No fault but a late write delays anything for longer.
const LONGEST_DELAY_MS = 10_000;

const LAST_WRITE_MS = 30_000 + LONGEST_DELAY_MS;

/** Has `play` run in virtual time, and gives what it found. `trace` gets a line for all that happens. */
export function judge(
  play: (clock: Clock, verdict: Verdict) => void,
  trace?: (line: string) => void,
): Verdict {
  const clock = new Clock();
  const verdict = new Verdict(trace && ((line) => trace(`${String(clock.now).padStart(7)} ms  ${line}`)));
  clock.during(() => {
    try {
      play(clock, verdict);
    } catch (error) {
      verdict.fail('noCrash', (error as Error).stack ?? String(error));
    }
  });
  return verdict;
}

/** Plays a scenario up to the first violation. */
export function run(scenario: Scenario, trace?: (line: string) => void): Verdict {
  return judge((clock, verdict) => new Run(scenario, clock, verdict).play(), trace);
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
    } else if ('inject' in step) this.#world.inject(step.inject);
    else if ('waitMs' in step) this.#wait(step.waitMs);
    else if (step.watches === 'stall') cluster.stallWatches();
    else if (step.watches === 'expire') cluster.expireHistory();
    else if (step.watches === 'hold') this.#holds.push(cluster.holdEvents());
    else if (step.watches === 'release') for (const release of this.#holds.splice(0)) release();
    else cluster.dropWatches(step.watches);
  }

  readonly #wait = (forMs: number): void => this.clock.advance(forMs, this.#check);

  readonly #check = (): void => {
    for (const client of this.#clients) client.check();
  };

  /** Stops the faults, checks invariant 1, and has everybody save what they still have. */
  #recover(): void {
    const settled = (client: Client) => client.forms.every(isAtRest) && !this.#divergence(client);
    const deadline = Math.max(this.clock.now, this.#world.quietAt) + RECOVERY_MS;
    this.#world.stopFaults();
    const open = this.#clients.filter((client) => !client.closed);
    // Waiting is what a seed spends most on, so it ends as soon as it can.
    let done: boolean;
    do {
      for (const client of open) client.calmDown();
      this.#wait(Math.max(0, this.#world.quietAt - this.clock.now) + LONGEST_DELAY_MS);
      done = open.every(settled);
    } while (!done && this.clock.now < deadline);
    for (const client of done ? [] : open) {
      const divergence = this.#divergence(client);
      if (divergence) return this.verdict.fail('converges', divergence);
    }
    for (const { state } of open.flatMap(({ forms }) => forms.filter((form) => !isAtRest(form))))
      this.verdict.fail('finishes', `the phase is stuck at ${state.phase}`);
    for (const client of open) for (const form of client.forms) finish(form, this.#wait);
  }

  #divergence({ store, setup, index }: Client): string | undefined {
    const { cluster, scope, view } = this.#world;
    const held = store.snapshot.objects.toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
    const real = cluster.list(scope);
    const same = (object, at: number): boolean => {
      if (setup.projected) return isProjectionOf(object, real[at], view.hidden);
      const metadata = { ...object.metadata, resourceVersion: `${ordinal(object)}` };
      return isDeepStrictEqual({ ...object, metadata }, real[at]);
    };
    const { status } = store.connection;
    if (status === 'live' && held.length === real.length && held.every(same)) return undefined;
    const names = (objects) => objects.map((it) => `${it.metadata.name}@${ordinal(it)}`).join();
    return `client ${index} is ${status} with [${names(held)}], and the server has [${names(real)}]`;
  }

  /** Closes everything and checks invariant 7. Only a write in flight may keep a timer, and not for long. */
  #close(): void {
    const { clock, verdict } = this;
    for (const client of this.#clients) client.close();
    this.#check();
    const inFlight = this.#world.writes.some(
      ({ heard, copies }) => heard === undefined || copies.some(({ status }) => !status),
    );
    if (inFlight && clock.pending > 0) this.#wait(Math.max(LAST_WRITE_MS, this.#world.quietAt - clock.now));
    if (clock.pending > 0) verdict.fail('closes', `${clock.pending} timers are left`);
    for (const { idle, autosaving, forms } of this.#clients) {
      if (!idle) verdict.fail('finishes', 'a call got no outcome');
      if (autosaving > 0) verdict.fail('closes', 'autosave has not completed');
      for (const { requests, outcomes } of forms) if (!requests.hasUnattended) outcomes.checkAllReported();
    }
  }
}

/** The version is left out, because a gateway sends no event that would show nothing new. */
function isProjectionOf(shown, whole, hidden: readonly string[]): boolean {
  const withheld = [...hidden, `metadata/annotations/${LAST_APPLIED}`];
  const visible = [...fieldsOf(whole)].filter(([id]) => !withheld.some((outer) => isWithin(id, outer)));
  return shown.metadata.uid === whole.metadata.uid && isDeepStrictEqual(fieldsOf(shown), new Map(visible));
}
