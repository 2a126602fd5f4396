import type { Fault } from '../../src/testing/index.js';
import { FINALIZERS, FORBIDDEN, KINDS, type Kind } from './kinds.js';
import { withLastingDrafts } from './lasting.js';
import { type Path, idOf, isWithin } from './oracles/fields.js';
import { type Random, randomFrom } from './random.js';
import type { Action, Change, ClientSetup, Scenario, SentTwice, Step } from './scenario.js';

export function scenarioFor(seed: number): Scenario {
  const random = randomFrom(seed);
  const { below, chance, pick, mix } = random;
  const kind = pick(['ConfigMap', 'Secret', 'Widget', 'Widget']);
  const clients = Array.from({ length: pick([1, 1, 1, 2, 2, 2, 3]) }, () => clientSetup(random, kind));
  const projected = clients.some((client) => client.projected);
  const pooled = clients.some((client) => client.pooled);
  const finalizers = chance(0.12);
  const { changes, anyPath, leaf } = changesTo(random, kind);
  const name = () => (chance(0.96) ? 'one' : 'two');
  const some = <T>(least: number, most: number, make: () => T): T[] =>
    Array.from({ length: least + below(most - least + 1) }, make);
  const plain = (action) => () => ({ do: action });

  const typing = changes(true);
  const action = mix<Action>([
    [50, typing],
    [12, plain('save')],
    [8, plain('commit')],
    [2, plain('autosave')],
    [pooled ? 8 : 0, plain('leave')],
    [finalizers ? 4 : 0, () => ({ do: 'remove', path: FINALIZERS })],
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
    [finalizers ? 3 : 0, other(pick(['delete', 'finalize']))],
    [projected ? 4 : 0, other('redaction')],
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
  // A client that autosaves mostly leaves the saving to that.
  const commits = pick([0, 0.3, 0.8]);
  const send = (): Action => ({ do: chance(commits) ? 'commit' : 'save' });
  const saving = (actions: Action[], meanwhile: Step[] = []): Step[] =>
    clients[0].autosave && chance(0.7)
      ? during('patch', actions, [{ waitMs: 500 }, ...meanwhile])
      : during('patch', [...actions, send()], meanwhile);
  const queueing = (): Step[] => some(1, 2, () => person([...some(0, 1, typing), { do: 'commit' }], 0));
  // Either side of the two minutes for which a write of unknown outcome is expected.
  const veryLate = (): Step[] => {
    const [path, delayMs] = [leaf(), pick([20_000, 115_000, 115_000, 140_000])];
    return [
      { inject: { type: 'late-write', verb: 'patch', delayMs } },
      person([{ do: 'set', path, value: 'late' }, send()], 0),
      ...some(0, 1, wait),
      person([{ do: 'set', path, value: pick(['=back', '=back', 'x']) }, ...some(0, 1, action)], 0),
      ...some(1, 5, step),
    ];
  };
  const episode = mix<Step[]>([
    [40, () => saving([...some(0, 1, plain('resolve')), ...some(1, 2, typing)])],
    [8, () => saving([typing()], queueing())],
    [4, veryLate],
    [finalizers ? 20 : 0, () => [other('delete')(), wait(), ...saving([{ do: 'remove', path: FINALIZERS }])]],
    [pooled ? 15 : 0, () => [person([...some(0, 2, action), { do: 'leave' }]), { waitMs: 6000 }]],
    [10, () => during('get', [{ do: pick(['confirm', 'confirm', 'save']) }])],
    [8, () => during('get', [{ do: 'confirm' }], overtaking())],
    [8, () => some(1, 4, step)],
    [projected ? 10 : 0, () => [person([typing()]), other('redaction')(), wait()]],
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
  const [normalising, redacting, abrupt] = [chance(0.5), projected && chance(0.3), chance(0.15)];
  const steps = some(1, 4, episode).flat();
  return withLastingDrafts({ kind, normalising, finalizers, redacting, abrupt, clients, steps }, seed);
}

function clientSetup({ chance, pick }: Random, kind: Kind): ClientSetup {
  const projected = chance(0.12);
  return {
    latencyMs: pick([0, 10, 40, 40, 300]),
    lateTyping: pick(['conflict', 'keep']),
    precondition: projected ? 'version' : pick(['version', 'fields']),
    autoConfirm: chance(0.5),
    ...(chance(0.25) ? { autosave: true } : chance(0.1) && { eager: true }),
    ...(chance(0.12) && { pooled: true }),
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
  return { changes, leaf, anyPath: () => (chance(0.75) ? leaf() : whole()) };
}

function fault({ pick, chance }: Random, verb: 'patch' | 'get' | 'list' | 'watch'): Fault | SentTwice {
  if (verb === 'patch' && chance(0.12)) return { type: 'sent-twice', verb, delayMs: pick([0, 0, 30, 1000]) };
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
