import { type KrmObject, isKrmObject } from '../../api/kubernetes/object.js';
import { nativeObjectURL, withQuery } from '../../api/kubernetes/urls.js';
import { type JsonMap, member } from '../../json/value.js';
import type { JsonBody } from '../shared/body.js';
import type { Exchange, Reply } from '../shared/exchange.js';
import { type Identity, actorFor } from '../shared/identity.js';
import { checkResourceVersion, checkUid, mergePatchPaths } from '../shared/patch-rules.js';
import { UNCACHED, refusal } from '../shared/refusal.js';
import { type CheckedWrite, performWrite } from '../shared/write.js';
import type { Context } from './context.js';
import { parseExact, stringifyExact } from './exact-json.js';
import { checkPatchAgainst, checkPatchShape } from './patch-check.js';
import type { Selection } from './policy.js';
import { project } from './project.js';
import { readObject, successBody } from './read-object.js';
import { ASKED_PARAMETERS, parameter } from './scope-query.js';
import type { View } from './view.js';
import { writeOnlyPatch } from './write-only.js';

interface Save {
  readonly uid: string;
  readonly resourceVersion: string;
  readonly patch: JsonMap;
}

// Anything else is refused rather than ignored: it could be a misspelt or misplaced `dryRun`.
const SAVE_FIELDS = ['uid', 'resourceVersion', 'patch'];
const SAVE_PARAMETERS = [...ASKED_PARAMETERS, 'dryRun', 'fieldManager', 'fieldValidation'];

/** Answers a projected read. */
export async function serveRead<I extends Identity>(
  context: Context<I>,
  exchange: Exchange,
  query: URLSearchParams,
): Promise<Reply> {
  const { identity } = await context.guard.identify(exchange);
  const selection = selectObject(context, query);
  const view = await selection.viewFor(identity);
  const { object, withheld } = project(await readAs(context, identity, selection, view), view);
  const body = stringifyExact({ object, redactedPaths: withheld.map(({ pointer }) => pointer) });
  return { status: 200, headers: { ...UNCACHED, 'content-type': 'application/json' }, body };
}

/** Answers a projected save: with the new version, and never with the object. */
export async function serveSave<I extends Identity>(
  context: Context<I>,
  exchange: Exchange,
  query: URLSearchParams,
): Promise<Reply> {
  let selection: Selection<I>;
  try {
    selection = selectObject(context, query);
  } catch (error) {
    // What the gateway serves is told only to somebody who is signed in.
    await context.guard.identify(exchange);
    throw error;
  }
  const { target, scope, writeOnly } = selection;
  let view!: View;
  let current: KrmObject | undefined;

  const check = async (body: JsonBody, identity: I): Promise<CheckedWrite> => {
    const save = parseSave(body);
    const options = writeOptions(query);
    view = await selection.viewFor(identity);
    // Which keys are withheld, and whether a selector matches, only the object itself can say.
    if (view.redacted.length > 0 || scope.labelSelector) {
      current = await readAs(context, identity, selection, view);
      checkSameVersion(current, save);
    }
    const dryRun = options.dryRun !== '';
    const { uid, resourceVersion } = save;
    let { patch } = save;
    if (writeOnly && current && view.redacted.length > 0)
      patch = writeOnlyPatch(patch, view, current, dryRun);
    else checkPatchAgainst(patch, view, current);
    return {
      paths: mergePatchPaths(save.patch),
      dryRun,
      request: {
        method: 'PATCH',
        path: withQuery(nativeObjectURL('', scope), options),
        headers: { accept: 'application/json', 'content-type': 'application/merge-patch+json' },
        body: stringifyExact({
          ...patch,
          metadata: { ...(patch.metadata as JsonMap), uid, resourceVersion },
        }),
      },
    };
  };

  const plan = { verb: 'patch', scope, target: target.name, upstream: target.upstream, check } as const;
  const answer = await performWrite(context.guard, exchange, { ...plan, mediaTypes: ['application/json'] });
  const written = await successBody(answer, view, current);
  const { warning } = answer.headers;
  const headers = {
    ...UNCACHED,
    ...(isKrmObject(written) && { 'x-krm-resource-version': written.metadata.resourceVersion }),
    ...(warning && view.redacted.length === 0 && { warning }),
  };
  return { status: 204, headers };
}

function selectObject<I extends Identity>({ select }: Context<I>, query: URLSearchParams): Selection<I> {
  const selection = select(query);
  if (!selection.scope.name) throw refusal(400, 'name is required to address one object.');
  return selection;
}

async function readAs<I extends Identity>(
  { guard, actAs }: Context<I>,
  identity: I,
  { target, scope }: Selection<I>,
  view: View,
): Promise<KrmObject> {
  await guard.permit({ identity, verb: 'get', scope, paths: [], target: target.name });
  return readObject({ target, scope, view }, actorFor(identity, actAs));
}

function parseSave({ text, value }: JsonBody): Save {
  const [uid, resourceVersion] = [member(value, 'uid'), member(value, 'resourceVersion')];
  if (
    member(value, 'patch') === undefined ||
    Object.keys(value ?? {}).some((key) => !SAVE_FIELDS.includes(key))
  ) {
    throw refusal(400, 'The body must be { uid, resourceVersion, patch }.');
  }
  checkUid(uid, 'uid');
  checkResourceVersion(resourceVersion, 'resourceVersion');
  const patch = member(parseExact(text), 'patch');
  checkPatchShape(patch);
  return { uid, resourceVersion, patch };
}

function writeOptions(query: URLSearchParams): Record<'dryRun' | 'fieldManager' | 'fieldValidation', string> {
  const unknown = [...query.keys()].find((name) => !SAVE_PARAMETERS.includes(name));
  if (unknown !== undefined)
    throw refusal(400, `A save takes no parameter ${JSON.stringify(unknown.slice(0, 64))}.`);
  const [dryRun, fieldManager] = [parameter(query, 'dryRun'), parameter(query, 'fieldManager')];
  // An empty or misspelt one must not become a real write.
  if (query.has('dryRun') && dryRun !== 'All') throw refusal(400, 'dryRun must be "All".');
  return { dryRun, fieldManager, fieldValidation: parameter(query, 'fieldValidation') };
}

/** The patch is checked against the object that was read, so it may be written to no other version. */
function checkSameVersion({ metadata }: KrmObject, { uid, resourceVersion }: Save): void {
  if (metadata.uid === uid && metadata.resourceVersion === resourceVersion) return;
  throw refusal(409, 'The object has changed since it was read.');
}
