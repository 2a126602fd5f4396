import {
  EMPTY,
  NEVER,
  type Observable,
  filter,
  interval,
  map,
  merge,
  takeUntil,
  takeWhile,
  timer,
} from 'rxjs';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { MAX_DELAY_MS } from '../../api/options.js';
import { type FakeRequest, isSet } from '../request.js';
import type { ResourceType } from '../resource-types.js';
import { parseVersion, wholeNumber } from './list.js';
import { type EventGate, throughGate } from './event-gate.js';
import { Refusal, versionTooLarge } from './refusal.js';
import { asServed, represent, representationOf } from './representation.js';
import { JSON_HEADERS, type Response$, inStreamRefusal, watchLine } from './response.js';
import { type Selection, selectionOf } from './selection.js';
import { type Change, type Storage, atVersion } from './storage.js';
import {
  END_OF_LIST,
  type StreamingListSupport,
  checkStreamingQuery,
  streamingUnavailable,
} from './streaming-list.js';

const BOOKMARK_EVERY_MS = 60_000;

// The API server sends a last bookmark this long before a watch's timeout.
const LAST_BOOKMARK_MS = 2000;

/** What a watch is answered from. */
export interface WatchContext {
  readonly storage: Storage;
  readonly gate: EventGate;
  readonly streamingLists: StreamingListSupport;
}

/** Answers a WATCH: the backlog, then changes as they come, until `timeoutSeconds`. Subscribe at once. */
export function watch(
  { storage, gate, streamingLists }: WatchContext,
  type: ResourceType,
  request: FakeRequest,
): Response$ {
  const { query, namespace } = request;
  checkStreamingQuery(streamingLists, query);
  const form = representationOf(request);
  const selected = selectionOf(type, namespace, query);
  const timeoutMs = Math.min(wholeNumber(query, 'timeoutSeconds') * 1000, MAX_DELAY_MS);
  const since = parseVersion(query.resourceVersion);
  const oldest = storage.oldestVersion(type);
  const streaming = isSet(query.sendInitialEvents);
  if (streaming && streamingLists === 'refused-in-stream') return inStreamRefusal(streamingUnavailable());
  if (streaming && since > storage.version) return inStreamRefusal(versionTooLarge(since, storage.version));
  if (!streaming && since && since < oldest) return inStreamRefusal(watchExpired(since, oldest));

  const reached = Math.max(since, storage.version);
  const changes$ = storage.changes$.pipe(
    filter((change) => change.type === type && change.version > reached),
  );
  const toEvent = (change: Change): WatchEvent | undefined => eventFor(change, selected);
  const backlog = pastChanges(storage, type, request)
    .map(toEvent)
    .filter((event) => !!event);
  if (streaming && isSet(query.allowWatchBookmarks)) {
    backlog.push(['BOOKMARK', bookmark(type, storage.version, END_OF_LIST)]);
  }
  const bookmarks$ = (isSet(query.allowWatchBookmarks) ? bookmarkTimes(timeoutMs) : EMPTY).pipe(
    filter(() => storage.version >= since),
    map((): WatchEvent => ['BOOKMARK', bookmark(type, storage.version)]),
  );

  return merge(changes$.pipe(map(toEvent), filter(Boolean)), bookmarks$).pipe(
    throughGate(gate, backlog),
    // Asked for the list form, the real server accepts the watch and ends it at its first event.
    takeWhile((event) => !event || form !== 'PartialObjectMetadataList'),
    map((event) =>
      event ? watchLine(event[0], represent(event[1], form)) : { status: 200, headers: JSON_HEADERS },
    ),
    takeUntil(timeoutMs ? timer(timeoutMs) : NEVER),
  );
}

/** The 410 for a watch from a version that has left the history. */
export function watchExpired(since: number, oldest: number): Refusal {
  return new Refusal(410, `too old resource version: ${since} (${oldest})`);
}

type WatchEvent = readonly [type: string, object: Pick<KrmObject, 'kind'> & { metadata: object }];

/** What a watch begins with: the changes since its version, or every object as if it had just been created. */
function pastChanges(storage: Storage, type: ResourceType, { query, namespace }: FakeRequest): Change[] {
  const since = parseVersion(query.resourceVersion);
  const wantsAll = query.sendInitialEvents === undefined ? !since : isSet(query.sendInitialEvents);
  if (!wantsAll) return since ? storage.changesSince(type, since) : [];
  return storage.list(type, namespace).map((after) => ({ type, version: 0, before: undefined, after }));
}

/** An object that leaves a selection is DELETED with its old content and the new version. */
function eventFor({ type, before, after, version }: Change, selected: Selection): WatchEvent | undefined {
  const wasIn = before !== undefined && selected(before);
  if (after && selected(after)) return [wasIn ? 'MODIFIED' : 'ADDED', asServed(type, after)];
  return wasIn ? ['DELETED', asServed(type, atVersion(before, version))] : undefined;
}

function bookmark(
  { kind, apiVersion }: ResourceType,
  version: number,
  annotations?: object,
): WatchEvent[1] & { apiVersion: string } {
  return { kind, apiVersion, metadata: { resourceVersion: String(version), annotations } };
}

function bookmarkTimes(timeoutMs: number): Observable<unknown> {
  return merge(
    interval(BOOKMARK_EVERY_MS),
    timeoutMs > LAST_BOOKMARK_MS ? timer(timeoutMs - LAST_BOOKMARK_MS) : EMPTY,
  );
}
