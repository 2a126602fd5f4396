const running = { ready: true, started: true, state: { running: {} } };
const waiting = (reason, restartCount = 0) => ({ restartCount, state: { waiting: { reason } } });
const ended = (exitCode, reason?, restartCount = 0) => ({
  restartCount,
  state: { terminated: { exitCode, reason } },
});

/** A Pod whose containers and init containers are in these states. */
function pod(status, mains: object[], inits: object[] = [], restartPolicy?: string) {
  const specs = (prefix, states) => states.map((_, index) => ({ name: `${prefix}${index}`, image: 'app' }));
  const statuses = (prefix, states) =>
    specs(prefix, states).map((spec, index) => ({
      ...spec,
      imageID: '',
      ready: false,
      restartCount: 0,
      ...states[index],
    }));
  return {
    spec: {
      containers: specs('main', mains),
      initContainers: specs('init', inits).map((spec) => ({ ...spec, restartPolicy })),
    },
    status: {
      ...status,
      containerStatuses: statuses('main', mains),
      initContainerStatuses: statuses('init', inits),
    },
  };
}

/** Pods by name, in states that their phase does not tell. */
export const POD_STATES = {
  completed: pod({ phase: 'Succeeded' }, [ended(0, 'Completed')]),
  crashing: pod({ phase: 'Running' }, [running, waiting('CrashLoopBackOff', 12)]),
  evicted: pod({ phase: 'Failed', reason: 'Evicted' }, [{}]),
  'exit-code': pod({ phase: 'Running' }, [ended(3)]),
  'half-done': pod({ phase: 'Running' }, [ended(0, 'Completed'), running]),
  'half-failed': pod({ phase: 'Failed' }, [ended(0, 'Completed'), ended(1, 'Error')]),
  'init-crashing': pod({ phase: 'Pending' }, [waiting('PodInitializing')], [waiting('CrashLoopBackOff', 4)]),
  'init-second': pod({ phase: 'Pending' }, [waiting('PodInitializing')], [ended(0, 'Completed', 1), running]),
  killed: pod({ phase: 'Running' }, [ended(137, 'OOMKilled', 2)]),
  sidecar: pod({ phase: 'Running' }, [running], [{ ...running, restartCount: 3 }], 'Always'),
  ten: pod({ phase: 'Running' }, Array(10).fill(running)),
};
