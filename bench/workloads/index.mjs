import { configMapWorkload, deploymentWorkload } from './edited.mjs';
import { podWorkload } from './pods.mjs';
import { smallWorkload } from './small.mjs';
import { unrelatedWorkload } from './unrelated.mjs';

/** Each workload by its resource. */
export const workloads = {
  pods: podWorkload,
  widgets: unrelatedWorkload,
  configmaps: configMapWorkload,
  serviceaccounts: smallWorkload,
  deployments: deploymentWorkload,
};
