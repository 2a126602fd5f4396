import type { JsonBody } from '../shared/body.js';
import type { Identity } from '../shared/identity.js';
import { refusal } from '../shared/refusal.js';
import type { CheckedWrite, WritePlan } from '../shared/write.js';
import { checkCreate, checkDelete } from './create-and-delete.js';
import { checkJsonPatch } from './json-patch.js';
import { checkMergePatch } from './merge-patch.js';
import { type ProxySettings, checkListed } from './options.js';
import { type WriteRoute, upstreamPath } from './route.js';
import { checkScalePaths } from './subresources.js';

const MERGE_PATCH = 'application/merge-patch+json';
const JSON_PATCH = 'application/json-patch+json';
const METHODS = { create: 'POST', patch: 'PATCH', delete: 'DELETE' } as const;

/** A native write for the shared pipeline. The text that passed its validator is the text that is sent. */
export function writePlan<I extends Identity>(
  options: ProxySettings,
  route: WriteRoute,
  headers: Readonly<Record<string, string>>,
): WritePlan<I> {
  const { verb, scope, subresource } = route;
  // Only a JSON Patch can depend on the count alone, so listing scale is the opt-in for it.
  const patchTypes =
    options.allowJsonPatch === true || subresource ? [MERGE_PATCH, JSON_PATCH] : [MERGE_PATCH];
  const allowed = { create: options.allowCreate, patch: true, delete: options.allowDelete };
  return {
    verb,
    scope,
    subresource,
    upstream: options.upstream,
    mediaTypes: verb === 'patch' ? patchTypes : ['application/json'],
    admit() {
      if (!subresource) checkListed(scope, options.resources);
      if (allowed[verb] !== true) throw refusal(405, `The host's proxy is not set up to ${verb} objects.`);
    },
    check: (body) => ({
      dryRun: route.query.dryRun !== undefined,
      ...validate(route, body),
      request: {
        method: METHODS[verb],
        path: upstreamPath(route),
        headers: { ...headers, 'content-type': body.mediaType },
        body: body.text,
      },
    }),
  };
}

function validate(
  { verb, scope, subresource }: WriteRoute,
  { mediaType, value }: JsonBody,
): Omit<CheckedWrite, 'request'> {
  if (verb === 'create') return checkCreate(value);
  if (verb === 'delete') return checkDelete(value);
  const paths = mediaType === JSON_PATCH ? checkJsonPatch(value, scope) : checkMergePatch(value);
  if (subresource) checkScalePaths(paths);
  return { paths };
}
