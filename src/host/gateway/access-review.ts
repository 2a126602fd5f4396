import { type Observable, catchError, forkJoin, map, timeout } from 'rxjs';
import { toKrmError } from '../../api/error.js';
import { createHttp } from '../../api/http/http.js';
import { jsonBody } from '../../api/http/response.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { readPath } from '../../json/path.js';
import type { Identity } from '../shared/identity.js';
import { refusal } from '../shared/refusal.js';
import type { Target } from './target.js';
import { denied } from './upstream-errors.js';

/** `unknown` means that an authorizer failed, and no other allowed the access. */
type Verdict = 'allowed' | 'denied' | 'unknown';

// A review that hangs would otherwise be kept alive, and waited for, by each subscriber that comes later.
const REVIEW_MS = 15_000;

/** Asks the cluster whether a person could list and watch a scope themselves. Anything but a yes is an error. */
export function reviewAccess(target: Target, identity: Identity, scope: Scope): Observable<void> {
  return forkJoin(['list', 'watch'].map((verb) => review(target, identity, scope, verb))).pipe(
    catchError((thrown: unknown) => {
      const error = toKrmError(thrown);
      if (error.code !== 'FORBIDDEN' || target.mayBeStarting()) {
        throw refusal(502, 'The cluster could not be asked whether this access is allowed.', error);
      }
      throw refusal(500, "The gateway's service identity may not create SubjectAccessReviews.");
    }),
    map((verdicts) => {
      if (verdicts.includes('denied')) throw denied(target, scope);
      if (verdicts.includes('unknown')) {
        throw refusal(
          502,
          "The cluster's authorizer failed, so it cannot say whether this access is allowed.",
        );
      }
    }),
  );
}

function review(target: Target, identity: Identity, scope: Scope, verb: string): Observable<Verdict> {
  const { group = '', version, resource, namespace, name } = scope;
  const spec = {
    user: identity.user,
    groups: groupsInCluster(identity),
    resourceAttributes: { verb, group, version, resource, namespace, name },
  };
  const body = JSON.stringify({ apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview', spec });
  const request$ = createHttp({ transport: target.transport({ as: 'host' }) })({
    kind: 'write',
    method: 'POST',
    url: '/apis/authorization.k8s.io/v1/subjectaccessreviews',
    headers: { accept: 'application/json', 'content-type': 'application/json' },
    body,
  }).pipe(jsonBody, timeout(REVIEW_MS));
  return target.reviews(body, request$).pipe(map(verdictOf));
}

function verdictOf(answer: unknown): Verdict {
  if (readPath(answer, ['status', 'allowed']) === true) return 'allowed';
  return readPath(answer, ['status', 'evaluationError']) ? 'unknown' : 'denied';
}

/** The API server adds one of two groups to the maker of a request, but not to the subject of a review. */
function groupsInCluster({ user, groups = [] }: Identity): string[] {
  const anonymous = user === 'system:anonymous' || groups.includes('system:unauthenticated');
  return [...new Set([...groups, anonymous ? 'system:unauthenticated' : 'system:authenticated'])];
}
