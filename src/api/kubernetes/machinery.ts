/** The annotation in which client-side `kubectl apply` keeps the file that it applied last. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Bookkeeping that other tools depend on. No patch may touch it, directly or by replacing a parent. */
export const MACHINERY_PATHS: readonly (readonly string[])[] = [
  ['metadata', 'managedFields'],
  ['metadata', 'annotations', LAST_APPLIED],
];

/** Fields that identify an object or that only the API server sets. */
export const SERVER_OWNED_PATHS: readonly (readonly string[])[] = [
  ['apiVersion'],
  ['kind'],
  ['metadata', 'uid'],
  ['metadata', 'name'],
  ['metadata', 'namespace'],
  ['metadata', 'resourceVersion'],
  ['metadata', 'generation'],
  ['metadata', 'creationTimestamp'],
  ['metadata', 'deletionTimestamp'],
  ['metadata', 'deletionGracePeriodSeconds'],
];
