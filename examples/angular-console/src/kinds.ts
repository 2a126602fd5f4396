import type { LabelSelector, ObjectMeta } from 'krm-rx';

export const PODS = { version: 'v1', resource: 'pods' };
export const DEPLOYMENTS = { group: 'apps', version: 'v1', resource: 'deployments' };
export const REPLICA_SETS = { group: 'apps', version: 'v1', resource: 'replicasets' };
export const CONFIG_MAPS = { version: 'v1', resource: 'configmaps' };
export const SECRETS = { version: 'v1', resource: 'secrets' };
export const CACHES = { group: 'example.com', version: 'v1', resource: 'caches' };

export const NEW_CACHE = {
  apiVersion: 'example.com/v1',
  kind: 'Cache',
  metadata: { namespace: 'default' },
  spec: { size: 1 },
};

// Only the fields that the console uses. Generated types work as well.

/** The custom resource of caches.crd.yaml. */
export interface Cache {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  spec: { size?: number; persistent?: boolean };
}

export interface ContainerStatus {
  name: string;
  ready: boolean;
  started?: boolean;
  restartCount: number;
  state?: {
    running?: object;
    waiting?: { reason?: string };
    terminated?: { reason?: string; exitCode: number; signal?: number };
  };
}

export interface Pod {
  metadata: ObjectMeta;
  spec: {
    nodeName?: string;
    containers: { name: string }[];
    initContainers?: { name: string; restartPolicy?: string }[];
  };
  status?: {
    phase?: string;
    reason?: string;
    conditions?: { type: string; status: string; reason?: string }[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}

export interface Deployment {
  metadata: ObjectMeta;
  spec: {
    replicas?: number;
    selector: LabelSelector;
    template: {
      metadata?: { annotations?: Record<string, string> };
      spec: { containers: { name: string; image?: string; env?: { name: string; value?: string }[] }[] };
    };
  };
  status?: { observedGeneration?: number; updatedReplicas?: number; availableReplicas?: number };
}
