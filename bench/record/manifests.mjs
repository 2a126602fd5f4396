// Makes up Pods that differ as those of many teams do: in their containers, probes, volumes and placement.
import { createHash } from 'node:crypto';

const WORDS =
  'api audit auth billing cache cart feed index ledger mail media orders queue search stock sync'.split(' ');
const OWNERS = [
  'ReplicaSet',
  'ReplicaSet',
  'ReplicaSet',
  'ReplicaSet',
  'StatefulSet',
  'DaemonSet',
  'Job',
  null,
];

/** Random choices that are the same in every recording. */
export function dice(seed) {
  let rolls = 0;
  const hex = (length) => createHash('sha256').update(`${seed}/${rolls++}`).digest('hex').slice(0, length);
  const below = (limit) => parseInt(hex(8), 16) % limit;
  const oneOf = (choices) => choices[below(choices.length)];
  return {
    hex,
    below,
    oneOf,
    word: () => oneOf(WORDS),
    uuid: () => [8, 4, 4, 4, 12].map(hex).join('-'),
    maybe: (percent, make) => (below(100) < percent ? make() : undefined),
    some: (least, most, make) => Array.from({ length: least + below(most - least + 1) }, (_, n) => make(n)),
  };
}

function container({ below, hex, maybe, oneOf, some, word }, app, name, volumes) {
  const port = 3000 + below(7000);
  const probe = () => ({
    ...oneOf([{ httpGet: { path: `/${word()}/health`, port } }, { tcpSocket: { port } }]),
    initialDelaySeconds: 1 + below(30),
    periodSeconds: oneOf([5, 10, 30]),
  });
  const setting = (n) => ({
    name: `${word()}_${word()}_${n}`.toUpperCase(),
    ...oneOf([
      { value: hex(4 + below(20)) },
      { value: `http://${word()}.${app}.svc:${port}` },
      { valueFrom: { secretKeyRef: { name: app, key: word() } } },
      { valueFrom: { fieldRef: { fieldPath: oneOf(['metadata.name', 'status.podIP']) } } },
    ]),
  });
  const amounts = (cpu, memory) => ({ cpu: `${cpu}m`, memory: `${memory}Mi` });
  return {
    name,
    image: `registry.example.com/${app}/${name}:${below(9)}.${below(40)}.${below(10)}`,
    args: maybe(50, () => some(1, 5, () => `--${word()}=${hex(6)}`)),
    ports: maybe(70, () => [{ name: 'http', containerPort: port }]),
    env: some(0, 8, setting),
    resources: {
      requests: maybe(85, () => amounts(10 + 10 * below(50), 32 + 32 * below(16))),
      limits: maybe(50, () => amounts(500 + 250 * below(6), 512 + 256 * below(8))),
    },
    volumeMounts: volumes.map((volume) => ({ name: volume.name, mountPath: `/var/run/${volume.name}` })),
    livenessProbe: maybe(45, probe),
    readinessProbe: maybe(55, probe),
    securityContext: maybe(40, () => ({ runAsUser: 1000 + below(9000), capabilities: { drop: ['ALL'] } })),
  };
}

function spec(random, app) {
  const { below, hex, maybe, oneOf, some, word } = random;
  // What the ServiceAccount admission plugin adds to every Pod.
  const token = {
    name: `kube-api-access-${hex(5)}`,
    projected: {
      sources: [
        { serviceAccountToken: { expirationSeconds: 3607, path: 'token' } },
        { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
        { downwardAPI: { items: [{ path: 'namespace', fieldRef: { fieldPath: 'metadata.namespace' } }] } },
      ],
    },
  };
  const volume = (n) => ({
    name: `${word()}-${n}`,
    ...oneOf([
      { emptyDir: {} },
      { configMap: { name: app } },
      { secret: { secretName: app } },
      { persistentVolumeClaim: { claimName: app } },
    ]),
  });
  const volumes = [...some(0, 2, volume), token];
  const spread = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app } } };
  return {
    volumes,
    containers: some(1, oneOf([1, 1, 2, 3]), (n) => container(random, app, `${word()}-${n}`, volumes)),
    initContainers: maybe(20, () => [
      { name: 'init', image: `registry.example.com/${app}/init:${below(9)}` },
    ]),
    nodeName: `node-${below(250)}`,
    serviceAccountName: oneOf(['default', app]),
    nodeSelector: maybe(30, () => ({ pool: word() })),
    affinity: maybe(25, () => ({
      podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [spread] },
    })),
    tolerations: maybe(25, () => [{ key: word(), operator: 'Exists', effect: 'NoSchedule' }]),
    securityContext: maybe(40, () => ({ fsGroup: 1000 + below(9000), runAsNonRoot: true })),
  };
}

/** A Pod, and the manager that creates it. `copy0` is in every name, for a workload to replace. */
export function manifest(random, index) {
  const { hex, maybe, oneOf, some, uuid, word } = random;
  const app = `${word()}${index}-copy0`;
  const kind = oneOf(OWNERS);
  const owner = `${app}-${hex(10)}`;
  const apiVersion = kind === 'Job' ? 'batch/v1' : 'apps/v1';
  const extras = (most, value) => Object.fromEntries(some(0, most, () => [`example.com/${word()}`, value()]));
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      ...(kind ? { generateName: `${owner}-` } : { name: app }),
      labels: { app, 'pod-template-hash': maybe(60, () => hex(10)), ...extras(4, word) },
      annotations: extras(3, () => hex(oneOf([8, 40, 64]))),
      ownerReferences: kind && [
        { apiVersion, kind, name: owner, uid: uuid(), controller: true, blockOwnerDeletion: true },
      ],
    },
    spec: spec(random, app),
  };
  if (kind) return { pod, manager: 'kube-controller-manager' };
  pod.metadata.annotations['kubectl.kubernetes.io/last-applied-configuration'] = `${JSON.stringify(pod)}\n`;
  return { pod, manager: 'kubectl-client-side-apply' };
}
