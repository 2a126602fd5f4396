import type { DeepReadonly } from 'krm-rx';
import type { ContainerStatus, Pod } from './kinds';

type Container = DeepReadonly<ContainerStatus>;

/** A Pod's status, readiness and restarts, as `kubectl get pods` shows them. */
export function summarize(pod: DeepReadonly<Pod>) {
  const { initContainerStatuses: inits = [], containerStatuses: mains = [] } = pod.status ?? {};
  // A sidecar is an init container that keeps running, and counts as an ordinary one once it has started.
  const sidecars = (pod.spec.initContainers ?? []).filter(({ restartPolicy }) => restartPolicy === 'Always');
  const isRunningSidecar = ({ name, started }: Container) =>
    started && sidecars.some((sidecar) => sidecar.name === name);

  const stuckAt = inits.findIndex(
    (each) => each.state?.terminated?.exitCode !== 0 && !isRunningSidecar(each),
  );
  const initialized = stuckAt < 0 || holds(pod, 'Initialized');
  const started = inits.slice(0, stuckAt < 0 ? undefined : stuckAt).filter(isRunningSidecar);
  const counted = initialized ? [...started, ...mains] : inits.slice(0, stuckAt + 1);

  const own = stuckAt < 0 ? phaseOf(pod) : initStatus(pod, inits[stuckAt], stuckAt);
  const status = deletionStatus(pod) ?? (initialized ? mainStatus(pod, mains) : undefined) ?? own;
  return {
    status,
    tone: toneOf(status),
    ready: started.filter(({ ready }) => ready).length + (initialized ? mains.filter(isUp).length : 0),
    containers: pod.spec.containers.length + sidecars.length,
    restarts: counted.reduce((sum, { restartCount }) => sum + restartCount, 0),
  };
}

function phaseOf({ status }: DeepReadonly<Pod>): string {
  if (status?.conditions?.some(({ reason }) => reason === 'SchedulingGated')) return 'SchedulingGated';
  return status?.reason ?? status?.phase ?? 'Pending';
}

function initStatus({ spec }: DeepReadonly<Pod>, container: Container, index: number): string {
  const reason = reasonOf(container);
  return `Init:${reason && reason !== 'PodInitializing' ? reason : `${index}/${spec.initContainers?.length}`}`;
}

function mainStatus(pod: DeepReadonly<Pod>, containers: readonly Container[]): string | undefined {
  const reason = containers.map(reasonOf).find(Boolean);
  if (reason !== 'Completed' || !containers.some(isUp)) return reason;
  return holds(pod, 'Ready') ? 'Running' : 'NotReady';
}

function deletionStatus({ metadata, status }: DeepReadonly<Pod>): string | undefined {
  if (!metadata.deletionTimestamp) return undefined;
  if (status?.reason === 'NodeLost') return 'Unknown';
  return status?.phase === 'Succeeded' || status?.phase === 'Failed' ? undefined : 'Terminating';
}

function reasonOf({ state }: Container): string | undefined {
  if (!state?.terminated) return state?.waiting?.reason;
  const { reason, signal, exitCode } = state.terminated;
  return reason ?? (signal ? `Signal:${signal}` : `ExitCode:${exitCode}`);
}

function toneOf(status: string): string {
  if (status === 'Running' || status === 'Completed') return 'good';
  return /BackOff|Err|Failed|Killed|Evicted|ExitCode|Signal/.test(status) ? 'bad' : 'busy';
}

function isUp({ ready, state }: Container): boolean {
  return ready && state?.running !== undefined;
}

function holds(pod: DeepReadonly<Pod>, condition: string): boolean {
  return pod.status?.conditions?.some(({ type, status }) => type === condition && status === 'True') ?? false;
}
