import { randomFrom } from './random.js';
import type { Action, Scenario, Step } from './scenario.js';

/** The field of a ConfigMap that holds a file. */
export const FILE = ['data', 'file'];

const LINES = ['p', 'q', 'r'];

/** A file with one of its settings changed. A comment between each two keeps them from being adjacent. */
export function withLine(text: string | undefined, key: string, value: string): string {
  const file = text?.includes('\n') ? text : LINES.map((line) => `# ${line}\n${line}=${line}0\n`).join('');
  return file.replace(new RegExp(`^${key}=.*`, 'm'), `${key}=${value}`);
}

/** Has some scenarios also undo and redo, reload, or edit the lines of a file. */
export function withLastingDrafts(scenario: Scenario, seed: number): Scenario {
  const { chance, pick, below } = randomFrom(seed + 1_000_003);
  if (!chance(0.4)) return scenario;
  const [undoes, reloads, merges] = [chance(0.6), chance(0.5), scenario.kind === 'ConfigMap' && chance(0.8)];
  let serial = 0;
  const person = (...actions: Action[]): Step => ({
    client: chance(0.7) ? 0 : below(scenario.clients.length),
    name: 'one',
    actions,
  });
  const line = (prefix: string) => ({
    do: 'line' as const,
    path: FILE,
    key: pick(LINES),
    value: chance(0.2) ? 'x' : `${prefix}${++serial}`,
  });
  const undoing = () =>
    pick([['undo'], ['undo'], ['undo', 'undo'], ['undo', 'redo'], ['redo']]).map(
      (it) => ({ do: it }) as Action,
    );

  const steps = scenario.steps.flatMap((step): Step[] => [
    ...(merges && chance(0.3) ? [person(line('t'))] : []),
    ...(merges && chance(0.15) ? [{ other: line('o'), name: 'one' }] : []),
    step,
    ...(undoes && chance(0.2) ? [person(...undoing())] : []),
    ...(reloads && chance(0.12) ? [person({ do: 'reload' }), { waitMs: pick([5, 700, 700]) }] : []),
  ]);
  // What a Secret holds and what a gateway withholds is not stored, so a reload does lose it.
  const mayStore = ({ pooled, projected }: Scenario['clients'][number]) =>
    scenario.kind !== 'Secret' && !pooled && !projected;
  const clients = scenario.clients.map((setup) => ({
    ...setup,
    undoes,
    merges,
    persists: reloads && mayStore(setup),
  }));
  return {
    ...scenario,
    clients,
    steps: [...(merges ? [{ other: line('o'), name: 'one' }, { waitMs: 700 }] : []), ...steps],
  };
}
