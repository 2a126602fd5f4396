/** The annotation in which client-side `kubectl apply` keeps the file that it applied last. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Bookkeeping that other tools depend on. No patch may touch it, directly or by replacing a parent. */
export const MACHINERY_PATHS: readonly (readonly string[])[] = [
  ['metadata', 'managedFields'],
  ['metadata', 'annotations', LAST_APPLIED],
];

/** What a store tells objects and their versions apart by, and what a write requires. */
export const IDENTITY_PATHS: readonly (readonly string[])[] = [
  ['apiVersion'],
  ['kind'],
  ['metadata', 'uid'],
  ['metadata', 'name'],
  ['metadata', 'namespace'],
  ['metadata', 'resourceVersion'],
];

/** Fields that identify an object or that only the API server sets. */
export const SERVER_OWNED_PATHS: readonly (readonly string[])[] = /* @__PURE__ */ IDENTITY_PATHS.concat([
  ['metadata', 'generation'],
  ['metadata', 'creationTimestamp'],
  ['metadata', 'deletionTimestamp'],
  ['metadata', 'deletionGracePeriodSeconds'],
]);
