import { type Observable, catchError, defer, map, of, share, take, tap, timeout } from 'rxjs';
import { KrmError, toKrmError } from '../api/error.js';
import { type Http, noAnswerWithin } from '../api/http/http.js';
import { jsonBody } from '../api/http/response.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import { type Scope, checkScope } from '../api/kubernetes/scope.js';
import { oneLine } from '../api/kubernetes/status.js';
import { refuseNearMisses } from '../api/near-miss.js';
import { member, textOf } from '../json/value.js';
import { writeRequest } from '../streams/http-operations.js';
import { type SourceOrStore, nativeAccess } from './native-access.js';

/** Something that the signed-in person might do with the resource of a source. */
export interface AccessQuestion {
  /** In the words of RBAC: `get`, `list`, `watch`, `create`, `patch` or `delete`. Editors save with `patch`. */
  readonly verb: string;
  /** Such as `scale` or `log`. */
  readonly subresource?: string | undefined;
  /** The scope's by default. A role that is limited to some names allows only a question that has one. */
  readonly name?: string | undefined;
  /** The scope's by default. Without one, the question is about all namespaces at once. */
  readonly namespace?: string | undefined;
}

/** What `canI` found out. */
export type AccessAnswer =
  /** The host and the cluster's authorizer allow it. Admission, or a policy on fields, may still refuse. */
  | { readonly type: 'allowed' }
  /** The host or the cluster's authorizer does not allow it. */
  | { readonly type: 'denied'; readonly reason?: string }
  /** The review failed. Leave the control enabled, since the request itself is checked anyway. */
  | { readonly type: 'unknown'; readonly error: KrmError };

const REVIEW_MS = 30_000;

// Each source has its own `Http`, which stands for its login.
const inFlight = /* @__PURE__ */ new WeakMap<Http, Map<string, Observable<AccessAnswer>>>();

/**
 * Asks whether the signed-in person may do something, so that a page can disable what they may not. Each
 * subscription gets one answer. Equal questions to one source share a request while it is in flight, and no answer
 * is kept. This library's proxy answers only with `allowSelfReviews`.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, canI } from 'krm-rx';
 *
 * declare const deployments: LiveResourceStore;
 * declare const scaleButton: HTMLButtonElement;
 *
 * canI(deployments, { verb: 'patch', subresource: 'scale', name: 'web' }).subscribe(({ type }) => {
 *   // After `unknown` the button stays enabled, and the server has the last word.
 *   scaleButton.disabled = type === 'denied';
 * });
 * ```
 */
export function canI<T extends Resource = KrmObject>(
  source: SourceOrStore<T>,
  question: AccessQuestion,
): Observable<AccessAnswer> {
  const { proxy, http, scope } = nativeAccess(source, 'canI');
  checkQuestion(question, scope);
  const { group, version, resource } = scope;
  const { verb, subresource, name = scope.name, namespace = scope.namespace } = question;
  checkScope({ version, resource, name, namespace });
  const review = {
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SelfSubjectAccessReview',
    spec: { resourceAttributes: { verb, group, version, resource, subresource, namespace, name } },
  };
  const url = `${proxy}/apis/authorization.k8s.io/v1/selfsubjectaccessreviews`;
  const key = JSON.stringify(review.spec);
  const asking = inFlight.get(http) ?? new Map<string, Observable<AccessAnswer>>();
  inFlight.set(http, asking);

  // A review stores nothing, so an interceptor may repeat it like any read.
  const answer$ = http({ ...writeRequest('POST', url, review), kind: 'read' }).pipe(
    jsonBody,
    timeout({ first: REVIEW_MS, with: () => noAnswerWithin(REVIEW_MS) }),
    map(answerIn),
    catchError((error: unknown) => of<AccessAnswer>({ type: 'unknown', error: toKrmError(error) })),
  );
  return defer(() => shareInFlight(asking, key, answer$));
}

/** The request under a key, which is forgotten before its answer goes out: a subscriber may ask again at once. */
function shareInFlight<T>(
  asking: Map<string, Observable<T>>,
  key: string,
  request$: Observable<T>,
): Observable<T> {
  const forget = (): void => void asking.delete(key);
  const shared$ =
    asking.get(key) ?? request$.pipe(take(1), tap({ next: forget, unsubscribe: forget }), share());
  asking.set(key, shared$);
  return shared$;
}

function checkQuestion(question: AccessQuestion, scope: Scope): void {
  const keys = { verb: 'string', subresource: 'string', name: 'string', namespace: 'string' } as const;
  refuseNearMisses('the question of canI()', question, keys);
  const { verb, subresource = '', group, resource } = Object(question) as Record<string, unknown>;
  if (typeof verb !== 'string' || !/^[a-z*]\S*$/.test(verb) || typeof subresource !== 'string') {
    throw new KrmError('INVALID_ARGUMENT', "canI() needs a lowercase verb, as in { verb: 'patch' }.");
  }
  // A question may be spread from a scope. One about another resource would get this resource's answer.
  const differs = (asked: unknown, own = ''): boolean => typeof asked === 'string' && asked !== own;
  if (differs(resource, scope.resource) || differs(group, scope.group)) {
    const message = `canI() asks about its source's resource, ${scope.resource}. For another, pass a source of that.`;
    throw new KrmError('INVALID_ARGUMENT', message);
  }
}

function answerIn(review: unknown): AccessAnswer {
  const status = member(review, 'status');
  const allowed = member(status, 'allowed');
  if (typeof allowed !== 'boolean') {
    throw new KrmError('UNEXPECTED_RESPONSE', 'An access review was answered with something else.');
  }
  if (allowed) return { type: 'allowed' };
  const failure = textOf(status, 'evaluationError');
  if (failure && member(status, 'denied') !== true) {
    throw new KrmError('UPSTREAM_UNAVAILABLE', `The cluster could not decide: ${oneLine(failure)}`);
  }
  const reason = oneLine(textOf(status, 'reason'));
  return { type: 'denied', ...(reason && { reason }) };
}
