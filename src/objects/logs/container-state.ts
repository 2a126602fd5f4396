import { listAt, readPath } from '../../json/path.js';
import { type Json, member, textOf } from '../../json/value.js';

/** Where one run of a container stands. A run is numbered by the restarts before it. */
export type ContainerState =
  | { readonly type: 'waiting'; readonly reason: string }
  | { readonly type: 'running'; readonly run?: number }
  | {
      readonly type: 'exited';
      readonly run?: number;
      /** Which of the container's logs is this run's. Kubernetes keeps two. */
      readonly log: 'current' | 'previous' | 'none';
      readonly exitCode?: number | undefined;
    };

/** The container that kubectl would pick: the one that an annotation names, or else the first. */
export function defaultContainer(pod: unknown): string | undefined {
  const names = listAt(pod, ['spec', 'containers']).map((container) => textOf(container, 'name'));
  const annotated = readPath(pod, ['metadata', 'annotations', 'kubectl.kubernetes.io/default-container']);
  return names.find((name) => name === annotated) ?? names[0];
}

/** What a Pod says of one run of a container, by default of its latest. */
export function containerState(pod: unknown, name: string | undefined, followed?: number): ContainerState {
  const named = (root: string, lists: readonly string[]): Json | undefined =>
    lists.flatMap((list) => listAt(pod, [root, list])).find((item) => member(item, 'name') === name);
  // The server has the best words for a name that the Pod lacks.
  if (!named('spec', ['containers', 'initContainers', 'ephemeralContainers'])) return { type: 'running' };

  const status = named('status', [
    'containerStatuses',
    'initContainerStatuses',
    'ephemeralContainerStatuses',
  ]);
  const phase = readPath(pod, ['status', 'phase']);
  const latest = Number(member(status, 'restartCount') ?? 0);
  const run = followed ?? latest;
  const waiting = readPath(status, ['state', 'waiting']);
  const lastExit = readPath(status, ['lastState', 'terminated']);
  // While it waits to be restarted, its count and its last state are still those of the run that has exited.
  const exit = waiting ? lastExit : readPath(status, ['state', 'terminated']);

  if (run < latest) {
    if (run < latest - 1 || waiting) return { type: 'exited', run, log: 'none' };
    return { type: 'exited', run, log: 'previous', exitCode: exitCodeOf(lastExit) };
  }
  if (exit) return { type: 'exited', run, log: 'current', exitCode: exitCodeOf(exit) };
  const started = status ? !waiting : phase !== 'Pending';
  if (phase === 'Failed' || phase === 'Succeeded') {
    return { type: 'exited', run, log: status && started ? 'current' : 'none' };
  }
  return started
    ? { type: 'running', run }
    : { type: 'waiting', reason: textOf(waiting, 'reason') || 'Pending' };
}

function exitCodeOf(terminated: unknown): number | undefined {
  const code = member(terminated, 'exitCode');
  return typeof code === 'number' ? code : undefined;
}
