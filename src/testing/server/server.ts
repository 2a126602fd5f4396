import { of } from 'rxjs';
import type { Hooks } from '../hooks.js';
import type { FakeRequest } from '../request.js';
import { type ResourceType, findType, subresourcesOf, verbsOf } from '../resource-types.js';
import { answerReview, authorize } from './access.js';
import { discover } from './discovery.js';
import type { EventGate } from './event-gate.js';
import { lister, parseVersion } from './list.js';
import type { Logs } from './logs.js';
import { Refusal, detailsOf, notFound, qualified, versionTooLarge } from './refusal.js';
import { asServed, represent, representationOf } from './representation.js';
import { type Response$, jsonResponse, refusalResponse, warningHeaders } from './response.js';
import { HEALTH_CHECKS, type Route } from './route.js';
import { scaleOf } from './scale.js';
import type { Storage } from './storage.js';
import type { StreamingListSupport } from './streaming-list.js';
import { watch } from './watch.js';
import { answerWrite } from './write-requests.js';

/** What a fake cluster consists of. */
export interface ServerState {
  readonly types: readonly ResourceType[];
  /** The type of Namespace objects. */
  readonly namespaces: ResourceType;
  readonly storage: Storage;
  readonly logs: Logs;
  readonly gate: EventGate;
  readonly hooks: Hooks;
  readonly streamingLists: StreamingListSupport;
}

/** Acts on a request at the call, and returns its response. */
export type Server = (request: FakeRequest, route: Route) => Response$;

/** The API server proper, which knows nothing of latency or faults. */
export function createServer(state: ServerState): Server {
  const { types, storage, hooks } = state;
  const list = lister(storage);

  const answer = (request: FakeRequest, route: Route, warnings: string[]): Response$ => {
    const { verb, name = '', namespace } = request;
    if (HEALTH_CHECKS.includes(route.root)) return textResponse(200, 'ok');
    const review = answerReview(hooks, request);
    if (review) return jsonResponse(201, review);
    const document = route.resource ? undefined : discover(types, route);
    if (document) return jsonResponse(200, document);
    const type = findType(types, route);
    if (!type || !isServed(type, request)) return unknownPath(types, route);

    authorize(hooks, request);
    if (verb === 'watch' && type.lacks.includes('watch')) throw noWatch(type);
    if (!isAllowed(type, request))
      throw new Refusal(405, 'the server does not allow this method on the requested resource', {
        details: {},
      });
    if (verb === 'watch') return watch(state, type, request);
    if (verb === 'list') return jsonResponse(200, list(type, request));
    if (verb !== 'get') {
      const body = answerWrite({ ...state, type, request, warnings });
      return jsonResponse(verb === 'create' ? 201 : 200, body, warningHeaders(warnings));
    }
    const wanted = parseVersion(request.query.resourceVersion);
    if (wanted > storage.version) throw versionTooLarge(wanted, storage.version);
    const object = storage.get(type, { namespace, name });
    if (!object) throw notFound(type, name);
    if (request.subresource === 'log') return state.logs.serve(object, request);
    if (request.subresource === 'scale') return jsonResponse(200, scaleOf(object));
    return jsonResponse(200, represent(asServed(type, object), representationOf(request)));
  };

  return (request, route) => {
    const warnings: string[] = [];
    try {
      return answer(request, route, warnings);
    } catch (error) {
      // A hook that throws is a webhook that failed.
      const refusal =
        error instanceof Refusal ? error : new Refusal(500, `Internal error occurred: ${String(error)}`);
      return refusalResponse(refusal, warningHeaders(warnings));
    }
  };
}

function isServed(type: ResourceType, { namespace, name, subresource }: FakeRequest): boolean {
  if (subresource && !Object.hasOwn(subresourcesOf(type), subresource)) return false;
  return type.namespaced ? !name || !!namespace : !namespace;
}

function isAllowed(type: ResourceType, { verb, namespace, name, subresource }: FakeRequest): boolean {
  if (!verbsOf(type).includes(verb)) return false;
  if (subresource) return subresourcesOf(type)[subresource]?.includes(verb) ?? false;
  if (verb === 'create') return !name && type.namespaced === !!namespace;
  return verb === 'list' || verb === 'watch' || !!name;
}

function noWatch(type: ResourceType): Refusal {
  const message = `watch is not supported on resources of kind "${qualified(type)}"`;
  return new Refusal(405, message, { details: detailsOf(type, undefined) });
}

/** Only the groups that are built into the API server answer an unknown path with a Status. */
function unknownPath(types: readonly ResourceType[], { root, group }: Route): Response$ {
  if (!root || !types.some((type) => !type.custom && type.group === group)) {
    return textResponse(404, '404 page not found\n');
  }
  return refusalResponse(
    new Refusal(404, 'the server could not find the requested resource', { details: {} }),
  );
}

function textResponse(status: number, text: string): Response$ {
  return of({ status, headers: { 'content-type': 'text/plain; charset=utf-8' } }, text);
}
