import { findBinary } from './binaries.mjs';
import { startProgram } from './processes.mjs';

const CONTROLLERS = [
  'deployment',
  'replicaset',
  'statefulset',
  'daemonset',
  'garbage-collector',
  'namespace',
];

/**
 * Runs Kubernetes' own workload controllers against a cluster from `startCluster`, until `stop()`. They act on every
 * namespace, so give them a cluster of their own. Their Pods stay Pending unless `startKubelet` runs too.
 */
export function startControllers(info) {
  const flags = [
    `--kubeconfig=${info.kubeconfigs.admin}`,
    '--leader-elect=false',
    '--secure-port=0',
    `--controllers=${CONTROLLERS.map((name) => `${name}-controller`).join()}`,
  ];
  const isReady = (output) => output.includes('Caches are synced');
  return startProgram(findBinary('kube-controller-manager'), flags, isReady);
}
