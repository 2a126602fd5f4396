import { isList, isMap, member } from '../../json/value.js';
import type { AccessAttributes, Hooks } from '../hooks.js';
import type { FakeRequest } from '../request.js';
import { Refusal, detailsOf, qualified } from './refusal.js';
import { fieldTerms } from './selection.js';

/** The reviews that the fake answers, by group and resource, with their kinds. */
export const REVIEWS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'authentication.k8s.io': { selfsubjectreviews: 'SelfSubjectReview' },
  'authorization.k8s.io': {
    selfsubjectaccessreviews: 'SelfSubjectAccessReview',
    subjectaccessreviews: 'SubjectAccessReview',
  },
};

/** Refuses with a 403 what the authorization hook does not allow. */
export function authorize(hooks: Hooks, request: FakeRequest): void {
  if (!hooks.authorize) return;
  const { verb, group, resource, subresource, namespace, query } = request;
  // A list or watch of one name counts as a request for that name, which is how `resourceNames` can allow it.
  const byName = fieldTerms(query.fieldSelector ?? '').find(
    (term) => term.field === 'metadata.name' && term.equals,
  );
  const name = request.name ?? byName?.value;
  const subject = subjectOf(request);
  if (allows(hooks, { ...subject, verb, group, resource, subresource, namespace, name })) return;
  const what = `resource "${subresource ? `${resource}/${subresource}` : resource}" in API group "${group}"`;
  const where = namespace ? `in the namespace "${namespace}"` : 'at the cluster scope';
  const message = `${qualified(request)}${name ? ` "${name}"` : ''} is forbidden: User "${subject.user}" cannot ${verb} ${what} ${where}`;
  throw new Refusal(403, message, { details: detailsOf(request, name) });
}

/** The answer to a review, or `undefined` when the request is not one. */
export function answerReview(hooks: Hooks, request: FakeRequest): object | undefined {
  const { verb, group, version, resource, body } = request;
  const kind = member(member(REVIEWS, group), resource);
  if (!kind || verb !== 'create' || version !== 'v1') return undefined;
  if (!isMap(body)) throw new Refusal(400, 'the body is not a JSON object');
  const head = { kind, apiVersion: `${group}/v1`, metadata: {} };
  const caller = subjectOf(request);
  if (kind === 'SelfSubjectReview') {
    return { ...head, status: { userInfo: { username: caller.user, groups: caller.groups } } };
  }
  const { spec } = body;
  const asked = member(spec, 'resourceAttributes');
  if (!asked && !member(spec, 'nonResourceAttributes')) {
    throw new Refusal(422, 'exactly one of nonResourceAttributes or resourceAttributes must be specified');
  }
  const groups = member(spec, 'groups');
  const named = { user: text(spec, 'user') ?? '', groups: isList(groups) ? (groups as string[]) : [] };
  const attributes: AccessAttributes = {
    ...(kind === 'SubjectAccessReview' ? named : caller),
    verb: text(asked, 'verb') ?? '',
    group: text(asked, 'group') ?? '',
    resource: text(asked, 'resource') ?? '',
    subresource: text(asked, 'subresource'),
    namespace: text(asked, 'namespace'),
    name: text(asked, 'name'),
  };
  return { ...head, spec, status: { allowed: !asked || allows(hooks, attributes) } };
}

function allows(hooks: Hooks, attributes: AccessAttributes): boolean {
  const verdict: unknown = hooks.authorize ? hooks.authorize(attributes) : true;
  // A Promise is truthy, so it would allow everything.
  if (verdict instanceof Promise) throw new Error('the authorization hook must not be async');
  return Boolean(verdict);
}

function subjectOf({ headers }: FakeRequest): Pick<AccessAttributes, 'user' | 'groups'> {
  // `fetch` joins repeated headers with a comma.
  const groups = headers['impersonate-group']?.split(', ') ?? [];
  return { user: headers['impersonate-user'] ?? 'developer', groups: [...groups, 'system:authenticated'] };
}

function text(map: unknown, key: string): string | undefined {
  const value = member(map, key);
  return typeof value === 'string' && value ? value : undefined;
}
