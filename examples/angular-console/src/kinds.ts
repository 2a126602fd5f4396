import type { ObjectMeta } from 'krm-rx';

export const PODS = { version: 'v1', resource: 'pods' };
export const DEPLOYMENTS = { group: 'apps', version: 'v1', resource: 'deployments' };
export const CONFIG_MAPS = { version: 'v1', resource: 'configmaps' };
export const SECRETS = { version: 'v1', resource: 'secrets' };

// Only the fields that the console uses. Generated types work as well.

export interface Pod {
  metadata: ObjectMeta;
  spec: { nodeName?: string; containers: { name: string }[] };
  status?: {
    phase?: string;
    containerStatuses?: { ready: boolean; restartCount: number; state?: { waiting?: { reason?: string } } }[];
  };
}

export interface Deployment {
  metadata: ObjectMeta;
  spec: {
    replicas?: number;
    template: {
      spec: { containers: { name: string; image?: string; env?: { name: string; value?: string }[] }[] };
    };
  };
  status?: {
    observedGeneration?: number;
    replicas?: number;
    updatedReplicas?: number;
    availableReplicas?: number;
  };
}
