import { isDeepStrictEqual } from 'node:util';
import { Client } from '../client.js';
import type { Clock } from '../clock.js';
import { finish } from '../finish.js';
import type { Form } from '../form.js';
import type { Action, ClientSetup } from '../scenario.js';
import type { Verdict } from '../verdict.js';
import { Stage } from './stage.js';

/** The editor that a story is about, and whether it has a second field. */
export interface Setting extends Omit<ClientSetup, 'latencyMs'> {
  readonly fields: 1 | 2;
}

/** How often each may happen after the opening. What the network does with it all has no limit. */
const LIMITS = { typing: 2, save: 2, rival: 2, read: 1 };

/** The values of each field. With these, anybody can go back, agree with the other, or differ. */
const MINE = { a: ['old', 'sent', 'later'], b: ['old', 'sent'] };
const THEIRS = { a: ['old', 'sent', 'theirs'], b: ['old', 'theirs'] };

const DEBOUNCE_MS = 500;

interface Move {
  readonly at: 'page' | 'server' | 'both';
  readonly name: string;
  readonly play: () => void;
  readonly limit: keyof typeof LIMITS | undefined;
}

/** One person, one rival and the network between them. It opens with `a` typed and on its way to the server. */
export class Story {
  readonly #stage: Stage;
  readonly #client: Client;
  readonly #form: Form;
  readonly #left = { ...LIMITS };
  /** The page's moves that could have come before the server's last one. */
  #passedOver: string[] = [];

  constructor(
    private readonly setting: Setting,
    private readonly clock: Clock,
    private readonly verdict: Verdict,
  ) {
    this.#stage = new Stage(verdict);
    this.#client = new Client(0, { ...setting, latencyMs: 0, autoConfirm: false }, this.#stage);
    this.#do({ do: 'set', path: ['spec', 'a'], value: 'sent' });
    this.#form = this.#client.forms[0];
    this.#save();
  }

  /**
   * Everything that can happen next. The page cannot tell whether a move of its own came before or after one
   * at the server, so of those two orders only the first is offered.
   */
  moves(): (() => void)[] {
    const possible = this.#possible().filter(({ limit }) => !limit || this.#left[limit] > 0);
    return possible
      .filter(({ name }) => !this.#passedOver.includes(name))
      .map(({ at, limit, play }) => () => {
        if (limit) this.#left[limit]--;
        this.#passedOver = at === 'server' ? possible.flatMap((it) => (it.at === 'page' ? it.name : [])) : [];
        play();
      });
  }

  readonly check = (): void => this.#client.check();

  /** The network calms down, and all that is left in the draft has to reach the server. */
  end(): void {
    const [stage, form] = [this.#stage, this.#form];
    const flush = () => (this.check(), stage.flush(this.check));
    flush();
    finish(form, (forMs) => (flush(), this.clock.advance(forMs, flush)));
    if (!isDeepStrictEqual(form.state.server, stage.object))
      this.verdict.fail('converges', 'the editor does not show what the server holds');
    this.#client.close();
    if (this.clock.pending > 0) this.verdict.fail('closes', `${this.clock.pending} timers are left`);
  }

  #possible(): Move[] {
    const stage = this.#stage;
    const { draft, canSave, phase } = this.#form.state;
    const moves: Move[] = [];
    const add = (at: Move['at'], name: string, play: () => void, limit?: Move['limit']) =>
      moves.push({ at, name, play, limit });
    for (const [n, transit] of stage.transits.entries()) {
      if (!transit.answer) add('server', `land ${n}`, () => stage.land(transit));
      else if (transit.response$) add('page', `respond ${n}`, () => stage.respond(transit));
      if (transit.response$) add('page', `lose ${n}`, () => stage.loseAnswer(transit));
    }
    if (stage.events.length > 0) add('page', 'event', () => stage.deliverEvent());
    if (stage.read$) add('both', 'read', () => stage.answerRead());
    else if (phase !== 'writing')
      add('both', 'read', () => (this.#do({ do: 'confirm' }), stage.answerRead()), 'read');
    if (canSave && (phase === 'idle' || this.setting.autosave))
      add('page', 'save', () => this.#save(), 'save');

    for (const field of ['a', 'b'].slice(0, this.setting.fields)) {
      for (const value of MINE[field].filter((it) => it !== draft.spec[field]))
        add(
          'page',
          `${field}=${value}`,
          () => this.#do({ do: 'set', path: ['spec', field], value }),
          'typing',
        );
      for (const value of THEIRS[field].filter((it) => it !== stage.object.spec[field]))
        add('server', 'rival', () => stage.store({ ...stage.object.spec, [field]: value }), 'rival');
    }
    return moves;
  }

  #do(action: Action): void {
    this.#client.perform('one', [action]);
  }

  /** Under autosave, to save is to stop typing for long enough. */
  #save(): void {
    if (this.setting.autosave) this.clock.advance(DEBOUNCE_MS, this.check);
    else this.#do({ do: 'save' });
  }
}
