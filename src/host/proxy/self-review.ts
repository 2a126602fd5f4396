import { json } from 'node:stream/consumers';
import { isKrmError } from '../../api/error.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { readPath } from '../../json/path.js';
import { type Json, isMap, member } from '../../json/value.js';
import { readJsonBody } from '../shared/body.js';
import type { Exchange } from '../shared/exchange.js';
import type { Guard } from '../shared/guard.js';
import type { Identity } from '../shared/identity.js';
import type { Access, Verb } from '../shared/options.js';
import { UNCACHED, refusal } from '../shared/refusal.js';
import { checkedScope } from '../shared/scope-rules.js';
import { type UpstreamResponse, sendUpstream } from '../shared/upstream.js';
import { type ProxySettings, checkListed } from './options.js';
import { type Route, upstreamPath } from './route.js';
import { SUBRESOURCE_VERBS, listedSubresource } from './subresources.js';

const ATTRIBUTES = ['verb', 'group', 'version', 'resource', 'subresource', 'namespace', 'name'] as const;

type Question = Readonly<Partial<Record<(typeof ATTRIBUTES)[number], string>>>;

const HEAD = { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview' };

const REVIEWS: Scope = { group: 'authorization.k8s.io', version: 'v1', resource: 'selfsubjectaccessreviews' };

/** True for the POST of a SelfSubjectAccessReview. */
export function isSelfReview(route: Route): boolean {
  if (route.verb !== 'create') return false;
  const { group, version, resource, namespace } = route.scope;
  return (
    group === REVIEWS.group && version === REVIEWS.version && resource === REVIEWS.resource && !namespace
  );
}

/**
 * Answers whether the signed-in person could do something through this proxy: its own rules first, then the
 * cluster's. Nothing is stored, so nothing is audited. It gives the cluster's answer only when that is a failure.
 */
export async function answerSelfReview<I extends Identity>(
  guard: Guard<I>,
  options: ProxySettings,
  exchange: Exchange,
): Promise<UpstreamResponse | undefined> {
  guard.checkOrigin(exchange);
  const { identity, actor } = await guard.identify(exchange);
  const tooLarge = (): Promise<never> => Promise.reject(refusal(413, 'An access review is at most 64 KiB.'));
  const question = questionIn((await readJsonBody(exchange, ['application/json'], tooLarge)).value);
  const review = { ...HEAD, metadata: {}, spec: { resourceAttributes: question } };
  const answer = (status: unknown): undefined => {
    const headers = { ...UNCACHED, 'content-type': 'application/json' };
    exchange.send({ status: 201, headers, body: JSON.stringify({ ...review, status }) });
  };

  try {
    await guard.permit({ identity, ...offeredAccess(options, question) });
  } catch (error) {
    if (!isKrmError(error) || error.httpStatus !== 403) throw error;
    answer({ allowed: false, denied: true, reason: error.message });
    return undefined;
  }

  const request = {
    method: 'POST',
    path: upstreamPath({ verb: 'create', scope: REVIEWS, query: {} }),
    headers: { accept: 'application/json', 'content-type': 'application/json' },
    body: JSON.stringify(review),
  } as const;
  const response = await sendUpstream(options.upstream, request, actor);
  if (response.status >= 400) return response;
  const status = member(await json(response.body).catch(() => undefined), 'status');
  if (!isMap(status)) throw refusal(502, 'The cluster did not answer the access review.');
  answer(actor.as === 'host' ? withoutReasons(status) : status);
  return undefined;
}

function questionIn(body: Json): Question {
  const asked = readPath(body, ['spec', 'resourceAttributes']);
  const isAttribute = ([key, value]: [string, unknown]): boolean =>
    ATTRIBUTES.some((known) => known === key) && typeof value === 'string';
  if (isMap(asked) && asked.verb && Object.entries(asked).every(isAttribute)) return asked;
  throw refusal(400, `spec.resourceAttributes must have a verb, and only text in ${ATTRIBUTES.join(', ')}.`);
}

/** What `authorize` is to be asked. Throws a 403 for what the proxy would refuse to anybody. */
function offeredAccess(options: ProxySettings, question: Question): Omit<Access, 'identity'> {
  const { verb = '', group, version = '', resource = '', namespace, name } = question;
  const scope = checkedScope({
    ...(group && { group }),
    version,
    resource,
    ...(namespace && { namespace }),
    ...(name && { name }),
  });
  const subresource = question.subresource
    ? listedSubresource(scope, question.subresource, options.subresources)
    : undefined;
  if (!subresource) checkListed(scope, options.resources);
  const verbs = subresource
    ? SUBRESOURCE_VERBS[subresource]
    : ['get', 'list', 'watch', 'patch', options.allowCreate && 'create', options.allowDelete && 'delete'];
  if (!verbs.includes(verb)) throw refusal(403, "The host's proxy does not forward this verb.");
  return { verb: verb as Verb, scope, ...(subresource && { subresource }), paths: [] };
}

/** The cluster's reasons name the host's own account and its bindings, which are not the person's to know. */
function withoutReasons(status: Json): object {
  return {
    allowed: member(status, 'allowed') === true,
    ...(member(status, 'denied') === true && { denied: true }),
    ...(member(status, 'evaluationError') ? { evaluationError: "The cluster's authorizer failed." } : {}),
  };
}
