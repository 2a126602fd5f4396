// What a kubelet would report of a Pod. The cluster that is recorded has no nodes.

/** Three statuses in turn: running, with its first container crashed, and running again. */
export function statuses({ below, hex }, { spec }, index) {
  let clockMs = Date.UTC(2026, 0, 1) + below(80_000) * 1000;
  const tick = () => new Date((clockMs += (1 + below(20)) * 1000)).toISOString().replace('.000', '');
  const [hostIP, podIP] = [`192.0.2.${spec.nodeName.slice(5)}`, `10.244.${index >> 8}.${index & 255}`];
  const startTime = tick();

  const started = ({ name, image, volumeMounts }) => ({
    name,
    image,
    imageID: `${image.replace(/:.*/, '')}@sha256:${hex(64)}`,
    containerID: `containerd://${hex(64)}`,
    state: { running: { startedAt: tick() } },
    ready: true,
    started: true,
    restartCount: 0,
    volumeMounts: volumeMounts?.map(({ name, mountPath }) => ({ name, mountPath })),
  });
  const ended = ({ containerID, state }, exitCode, reason) => ({
    terminated: { exitCode, reason, containerID, ...state.running, finishedAt: tick() },
  });
  const initContainerStatuses = spec.initContainers
    ?.map(started)
    .map((init) => ({ ...init, started: false, state: ended(init, 0, 'Completed') }));
  const [first, ...others] = spec.containers.map(started);

  const status = (main) => {
    const condition = (type) => ({ type, status: 'True', lastTransitionTime: startTime });
    const why = { reason: 'ContainersNotReady', message: `containers with unready status: [${main.name}]` };
    const readiness = { lastTransitionTime: tick(), ...(main.ready ? {} : { status: 'False', ...why }) };
    return {
      phase: 'Running',
      conditions: [
        ...['PodReadyToStartContainers', 'Initialized'].map(condition),
        ...['Ready', 'ContainersReady'].map((type) => ({ ...condition(type), ...readiness })),
        condition('PodScheduled'),
      ],
      hostIP,
      hostIPs: [{ ip: hostIP }],
      podIP,
      podIPs: [{ ip: podIP }],
      startTime,
      initContainerStatuses,
      containerStatuses: [main, ...others],
    };
  };
  const crash = ended(first, 1, 'Error');
  const again = { ...started(spec.containers[0]), imageID: first.imageID, restartCount: 1, lastState: crash };
  return [first, { ...first, ready: false, started: false, state: crash }, again].map(status);
}
