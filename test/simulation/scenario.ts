import type { EditorOptions } from '../../src/index.js';
import type { Fault, WatchEnding } from '../../src/testing/index.js';
import { type Path, idOf, isWithin } from './fields.js';
import { FORBIDDEN, KINDS, type Kind } from './kinds.js';
import { type Random, randomFrom } from './random.js';

/**
 * What somebody does to a field. Three texts are looked up when the step runs: `=server`, and `=sent` and
 * `=back`, which are the field in the last save and before it. For other writers, `=back` is the value before
 * the last change, and `=sent` is what the first client's draft holds.
 */
export type Change =
  | { do: 'set'; path: Path; value: unknown }
  | { do: 'remove' | 'reverse'; path: Path }
  | { do: 'rename'; path: Path; to: string };

/** What a person does. */
export type Action =
  | Change
  | { do: 'revert' | 'keepLocal' | 'tamper'; path: Path }
  | { do: 'save' | 'confirm' | 'discard' | 'resolve' | 'remount' | 'reconnect' | 'close' };

export type Step =
  /** With `on`, a subscriber performs the actions during that Observable's next emission. */
  | { client: number; name: string; actions: Action[]; on?: 'state$' | 'outcome$' | 'objectEvents$' }
  | { other: Change | 'churn' | 'delete' | 'replace' | 'selector' | 'redaction'; name: string }
  | { inject: Fault }
  | { watches: WatchEnding | 'stall' | 'expire' | 'hold' | 'release' }
  | { waitMs: number };

export interface ClientSetup extends EditorOptions {
  latencyMs: number;
  /** Saves from its `state$` subscriber whenever it can. */
  autosave?: boolean;
  /** Its lists have no keys. */
  atomic?: boolean;
  /** It sees versions that have no order. */
  opaque?: boolean;
  /** It watches through a gateway that redacts. */
  projected?: boolean;
}

/** Plain data, so that it can be printed, shrunk and run again. */
export interface Scenario {
  kind: Kind;
  normalising: boolean;
  /** Everything is closed in the middle of the faults, and not once they have stopped. */
  abrupt: boolean;
  clients: ClientSetup[];
  steps: Step[];
}

export function scenarioFor(seed: number): Scenario {
  const random = randomFrom(seed);
  const { below, chance, pick, mix } = random;
  const kind = pick(['ConfigMap', 'Secret', 'Widget', 'Widget']);
  const clients = Array.from({ length: pick([1, 1, 1, 2, 2, 2, 3]) }, () => clientSetup(random, kind));
  const projected = clients.some((client) => client.projected);
  const { changes, anyPath } = changesTo(random, kind);
  const name = () => (chance(0.96) ? 'one' : 'two');
  const some = <T>(least: number, most: number, make: () => T): T[] =>
    Array.from({ length: least + below(most - least + 1) }, make);
  const plain = (action) => () => ({ do: action });

  const typing = changes(true);
  const action = mix<Action>([
    [50, typing],
    [12, plain('save')],
    [8, plain('confirm')],
    [6, plain('resolve')],
    [3, () => ({ do: 'keepLocal', path: anyPath() })],
    [5, () => ({ do: 'revert', path: anyPath() })],
    [2, plain('discard')],
    [1, () => ({ do: 'tamper', path: pick(FORBIDDEN) })],
    [2, plain('remount')],
    [1.5, plain('reconnect')],
    [0.5, plain('close')],
  ]);
  const anyClient = () => (chance(0.5) ? 0 : below(clients.length));
  const person = (actions: Action[], client = anyClient()) => ({ client, name: name(), actions });
  const otherChange = changes(false);
  const other = (what) => () => ({ other: what, name: name() });
  const wait = () => ({ waitMs: pick([5, 20, 50, 200, 400, 400, 1500, 6000, 9000]) });
  const interruption = (): Step => ({ watches: pick(['error', 'end', 'cut', 'stall', 'expire', 'expire']) });
  const step = mix<Step>([
    [30, () => person(some(1, 2, action))],
    [15, wait],
    [14, () => ({ other: otherChange(), name: name() })],
    [5, () => ({ ...person(some(1, 2, action)), on: pick(['state$', 'outcome$', 'objectEvents$']) })],
    [4, other('churn')],
    [2, other('selector')],
    [0.7, other('delete')],
    [0.7, other('replace')],
    [projected ? 8 : 0, other('redaction')],
    [2, () => ({ inject: fault(random, 'get') })],
    [4, interruption],
    [3, () => ({ watches: pick(['hold', 'release']) })],
    [0.5, () => ({ waitMs: 31_000 })],
  ]);

  // Left to chance, a fault would seldom meet a request, and little would happen while it is in flight.
  const during = (verb: 'patch' | 'get', actions: Action[], meanwhile: Step[] = []): Step[] => [
    ...some(0, 1, step),
    ...(chance(0.25) ? [{ other: otherChange(), name: name() }] : []),
    ...(chance(0.65) ? [{ inject: fault(random, verb) }] : []),
    person(actions),
    ...meanwhile,
    ...some(0, 4, step),
    wait(),
  ];
  const overtaking = (): Step[] => [
    { waitMs: pick([5, 20, 150]) },
    ...some(1, 2, () => pick<Step>([other(pick(['churn', 'delete', 'selector']))(), { watches: 'expire' }])),
  ];
  const episode = mix<Step[]>([
    [40, () => during('patch', [...some(0, 1, plain('resolve')), ...some(1, 2, typing), { do: 'save' }])],
    [10, () => during('get', [{ do: pick(['confirm', 'confirm', 'save']) }])],
    [8, () => during('get', [{ do: 'confirm' }], overtaking())],
    [8, () => some(1, 4, step)],
    [
      projected ? 20 : 0,
      () => [person([{ do: 'set', path: ['stringData', 'a'], value: 'x' }]), other('redaction')()],
    ],
    [
      10,
      () => [{ inject: fault(random, pick(['list', 'watch', 'watch', 'watch'])) }, interruption(), wait()],
    ],
    [3, () => [other('selector')(), ...some(0, 2, step), other('selector')()]],
    [
      1.2,
      () => [
        person([typing(), { do: 'remount' }]),
        other('delete')(),
        { waitMs: pick([899_000, 901_000, 901_000]) },
      ],
    ],
  ]);
  return { kind, normalising: chance(0.5), abrupt: chance(0.15), clients, steps: some(1, 4, episode).flat() };
}

function clientSetup({ chance, pick }: Random, kind: Kind): ClientSetup {
  const projected = kind === 'Secret' && chance(0.25);
  return {
    latencyMs: pick([0, 10, 40, 40, 300]),
    lateTyping: pick(['conflict', 'keep']),
    precondition: projected ? 'version' : pick(['version', 'fields']),
    autoConfirm: chance(0.5),
    ...(chance(0.12) && { autosave: true }),
    ...(kind === 'Widget' && chance(0.15) && { atomic: true }),
    ...(chance(0.15) && { opaque: true }),
    ...(projected && { projected }),
  };
}

/** Most changes go to one field or to what holds it, since only those that meet each other are hard. */
function changesTo({ chance, pick, mix }: Random, kind: Kind) {
  const { leaves, wholes } = KINDS[kind];
  const hot = pick(leaves);
  const above = wholes.filter((path) => isWithin(idOf(hot), idOf(path)));
  const leaf = (): Path => (chance(0.6) ? hot : pick(leaves));
  const whole = (): Path => pick(above.length > 0 && chance(0.6) ? above : wholes);
  let serial = 0;

  const changes = (typed: boolean) => {
    const fresh = () => (typed ? pick(['t', 't', 't', 't', 'T', 'T', 'T', 'bad']) : 'o') + ++serial;
    const text = () => (chance(0.65) ? fresh() : pick(['x', '=server', '=sent', '=back', '=back']));
    const content = (path: Path) => {
      const last = path.at(-1);
      const some = (...keys) => keys.filter(() => chance(0.6));
      if (last === 'items' || last === 'env') {
        const names = last === 'env' ? some('b', 'a') : some('db', 'web', 'log');
        return names.map((name) => content([...path, { name }]));
      }
      if (typeof last === 'object') return { ...last, [path.length > 3 ? 'value' : 'image']: fresh() };
      const keys = last === 'limits' ? some('cpu', 'memory') : some('a', 'c');
      return Object.fromEntries(keys.map((key) => [key, chance(0.3) ? `${key}0` : fresh()]));
    };
    const setWhole = (path: Path): Change => ({ do: 'set', path, value: content(path) });
    return mix<Change>([
      [30, () => ({ do: 'set', path: leaf(), value: text() })],
      [5, () => ({ do: 'remove', path: leaf() })],
      [5, () => ({ do: 'remove', path: whole() })],
      [3, () => setWhole(whole())],
      [kind === 'Widget' ? 3 : 0, () => ({ do: 'reverse', path: ['spec', 'items'] })],
      [kind === 'Widget' ? 0 : 2, () => ({ do: 'rename', path: ['data', pick(['a', 'b'])], to: 'c' })],
    ]);
  };
  return { changes, anyPath: () => (chance(0.75) ? leaf() : whole()) };
}

function fault({ pick, chance }: Random, verb: 'patch' | 'get' | 'list' | 'watch'): Fault {
  const delayMs = pick([30, 150, 1000, 6000, 8000]);
  const silent = chance(0.1);
  const slow: Fault = { type: 'slow-response', delayMs };
  const lateWrite: Fault = { type: 'late-write', delayMs, silent };
  const heldEcho: Fault = { type: 'held-echo', delayMs };
  const particular: Record<typeof verb, Fault[]> = {
    patch: [lateWrite, lateWrite, heldEcho, heldEcho, { type: 'lost-response', status: 504 }],
    get: [slow, slow, slow, slow],
    list: [{ type: 'expired-history' }],
    watch: [
      { type: 'dropped-watch', afterMs: delayMs, ending: pick(['error', 'end', 'cut']) },
      { type: 'stalled-watch', afterMs: delayMs },
      { type: 'lagging-watch', delayMs },
      { type: 'expired-history' },
    ],
  };
  const effect = pick<Fault>([
    { type: 'status', status: pick([500, 503, 429, 403, 401, verb === 'patch' ? 409 : 500]) },
    { type: pick(['lost-request', 'lost-response']), silent },
    slow,
    ...particular[verb],
  ]);
  return { ...effect, verb };
}
