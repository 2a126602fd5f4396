import type { KrmObject } from '../api/kubernetes/object.js';
import type { FakeRequest } from './request.js';

/** A write, as an admission hook sees it. */
export interface AdmissionReview {
  /** A patch is an `update`. */
  readonly operation: 'create' | 'update' | 'delete';
  /** A copy of what would be stored, which the hook may change. For a delete, a copy of what is stored. */
  readonly object: KrmObject;
  /** What is stored now. It is frozen. */
  readonly oldObject: KrmObject | undefined;
  readonly dryRun: boolean;
  readonly request: FakeRequest;
  /** Adds a `Warning` header to the response. */
  readonly warn: (text: string) => void;
  /** Refuses the write as a webhook does. The default status is 403. */
  readonly deny: (message: string, status?: number) => never;
  /** Refuses the write with a 422, as validation does. `field` is spelled like `spec.ports[0].port`. */
  readonly invalid: (field: string, message: string) => never;
}

/**
 * Plays admission, defaulting or validation, by changing `review.object` in place or by refusing it.
 *
 * It runs for each create, update and delete that a client sends, and cannot be async. If it throws, the client
 * gets a 500, as from a broken webhook.
 *
 * @example
 * ```ts
 * import { fakeCluster } from 'krm-rx/testing';
 *
 * fakeCluster({
 *   admit({ object, invalid }) {
 *     if (!object.metadata.labels?.team) invalid('metadata.labels', 'must name a team');
 *   },
 * });
 * ```
 */
export type AdmissionHook = (review: AdmissionReview) => void;

/** What somebody wants to do. */
export interface AccessAttributes {
  /** The `Impersonate-User` header, or the subject of an access review. Otherwise `developer`. */
  readonly user: string;
  readonly groups: readonly string[];
  /** A `FakeVerb`, or whatever an access review asks about. */
  readonly verb: string;
  readonly group: string;
  readonly resource: string;
  readonly subresource: string | undefined;
  readonly namespace: string | undefined;
  readonly name: string | undefined;
}

/**
 * Plays RBAC, for requests and for access reviews. It cannot be async.
 *
 * @example
 * ```ts
 * import { fakeCluster } from 'krm-rx/testing';
 *
 * // Somebody who may list, but not watch.
 * fakeCluster({ authorize: ({ verb }) => verb !== 'watch' });
 * ```
 */
export type AuthorizationHook = (attributes: AccessAttributes) => boolean;

/** The hooks in force. */
export interface Hooks {
  admit?: AdmissionHook | undefined;
  authorize?: AuthorizationHook | undefined;
}
