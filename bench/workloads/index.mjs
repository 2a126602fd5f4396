import { configMapWorkload, deploymentWorkload, podTemplateWorkload } from './edited.mjs';
import { podWorkload } from './pods.mjs';
import { smallWorkload } from './small.mjs';
import { unrelatedWorkload } from './unrelated.mjs';
import { variedWorkload } from './varied.mjs';

/** Each workload by its name, which for most is that of its resource. */
export const workloads = {
  pods: podWorkload,
  varied: variedWorkload,
  widgets: unrelatedWorkload,
  configmaps: configMapWorkload,
  serviceaccounts: smallWorkload,
  deployments: deploymentWorkload,
  podtemplates: podTemplateWorkload,
};
