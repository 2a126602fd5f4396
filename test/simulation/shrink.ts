import type { Scenario } from './scenario.js';

/** The smallest scenario that still `fails` and can be reached by leaving things out, one kind at a time. */
export function shrink(scenario: Scenario, fails: (candidate: Scenario) => boolean): Scenario {
  for (const candidate of simplifications(scenario)) {
    if (fails(candidate)) return shrink(candidate, fails);
  }
  return scenario;
}

function* simplifications(scenario: Scenario): Generator<Scenario> {
  const { steps, clients } = scenario;
  for (let size = Math.ceil(steps.length / 2); size >= 1; size >>= 1) {
    for (let at = steps.length - size; at >= 0; at -= size)
      yield { ...scenario, steps: steps.toSpliced(at, size) };
  }
  for (const [at, step] of steps.entries()) {
    if (!('actions' in step)) continue;
    const { on, ...direct } = step;
    if (on) yield { ...scenario, steps: steps.with(at, direct) };
    for (const index of step.actions.length > 1 ? step.actions.keys() : []) {
      yield { ...scenario, steps: steps.with(at, { ...step, actions: step.actions.toSpliced(index, 1) }) };
    }
  }
  for (const [at, client] of clients.entries()) {
    if (clients.length > 1 && !steps.some((step) => 'client' in step && step.client === at)) {
      const renumbered = steps.map((it) =>
        'client' in it && it.client > at ? { ...it, client: it.client - 1 } : it,
      );
      yield { ...scenario, clients: clients.toSpliced(at, 1), steps: renumbered };
    }
    for (const option of Object.keys(client).filter((key) => key !== 'latencyMs' && key !== 'autoConfirm')) {
      const rest = Object.fromEntries(Object.entries(client).filter(([key]) => key !== option));
      yield { ...scenario, clients: clients.with(at, rest as typeof client) };
    }
  }
  for (const option of ['normalising', 'finalizers', 'redacting']) {
    if (scenario[option]) yield { ...scenario, [option]: false };
  }
}
