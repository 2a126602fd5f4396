import { type Observable, type ObservableInput, isObservable, map } from 'rxjs';
import { KrmError } from '../../api/error.js';
import { type KrmObject, type Resource, metadataText } from '../../api/kubernetes/object.js';
import { type Scope, checkScope } from '../../api/kubernetes/scope.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import type { MergePatch } from '../../json/merge-patch.js';
import type { DeepReadonly } from '../../json/value.js';
import { type ReadAnswer, type ResourceSource, defineSource } from '../source.js';
import type { ConditionalPatch, FieldValidation, WriteOptions, WriteReceipt } from '../writes.js';
import { callBackend } from './call-backend.js';
import { type CustomSourceEvent, adoptObject, toStreamEvents } from './custom-events.js';

/** A save, as a custom source's `write` gets it. */
export interface CustomWrite<T = KrmObject> {
  /** The object as the editor last saw it. Write only while its `uid` and `resourceVersion` are still current. */
  readonly object: DeepReadonly<T>;
  /** What to change, as a JSON merge patch. */
  readonly patch: MergePatch;
  /** The editor's option of this name. */
  readonly fieldManager?: string;
  /** The editor's option of this name. */
  readonly fieldValidation?: FieldValidation;
}

/** Options of `customSource`. */
export interface CustomSourceOptions<T = KrmObject> {
  /** Names what the stream holds, such as `{ version: 'v1', resource: 'notes' }`. It filters nothing. */
  readonly scope: Scope;
  /**
   * Each subscription starts with a snapshot, which makes the source `live`, and goes on with changes. A stream that
   * announces `syncing` itself, as `connectNativeWatch` does, must announce `live` too.
   *
   * An error, an end or a malformed event is `terminal`. To reconnect after an error or an end, pipe the stream
   * through `reconnectWithBackoff`.
   */
  readonly events$: Observable<CustomSourceEvent<T>>;
  /**
   * Fetches the present state of an object, as a Promise or an Observable whose first value counts. It gives the
   * object, or a `Response` that holds it. `undefined`, `null` or a 404 means that the object is gone.
   */
  readonly read?: ((object: DeepReadonly<T>) => ObservableInput<T | Response | null | undefined>) | undefined;
  /**
   * Stores a change, as a Promise or an Observable whose first value counts. It must do so only while the UID and the
   * version of `object` are current: that check is what keeps a save from overwriting unseen work.
   *
   * Without it, the source can only be watched. It needs `read`, with which an editor finds out what became of a
   * write that was stale or got no answer.
   *
   * | `write` gives or throws | The save |
   * | --- | --- |
   * | The stored object, or a 2xx `Response` that holds it | `saved`, and settled when the stream shows that version |
   * | Any other value | `saved`, and settled by the stream or by a read |
   * | 409 or 412, or `new KrmError('CONFLICT', …)` | Reads, merges, and gives `version-stale` or `draft-conflict` |
   * | 404, or `NOT_FOUND` | `unavailable` |
   * | Another 4xx, or a code such as `FORBIDDEN` or `INVALID` | `refused`. The error's `causes` reach `state.causes` |
   * | A 5xx, any other failure, or silence for `timeoutMs` | `unknown` |
   *
   * A status is taken from a `Response`, or from the `status` of an error, as Angular's `HttpClient` throws it.
   *
   * If the backend passes the patch on to Kubernetes, mind that the API server drops nulls from the lists in it.
   */
  readonly write?: ((write: CustomWrite<T>) => ObservableInput<unknown>) | undefined;
}

/**
 * A source for stores and editors from any stream of events, such as that of a backend that is not Kubernetes.
 * Each object needs `metadata.uid`, `metadata.name` and `metadata.resourceVersion`, all as text. Objects are
 * copied, so the backend may go on changing its own. The version must change with every write.
 *
 * `commit` and `autosave` work as on any source. `precondition: 'fields'`, `preview`, `createObject`, `deleteObject`,
 * `scaleObject`, `canI`, `podLogs` and `loadSchema` need a native one.
 *
 * @example
 * ```ts
 * import { type CustomSourceEvent, LiveResourceStore, conditionalEditors, customSource } from 'krm-rx';
 * import { webSocket } from 'rxjs/webSocket';
 *
 * const source = customSource({
 *   scope: { version: 'v1', resource: 'notes' },
 *   // The server sends { type: 'snapshot', objects }, and then { type: 'modified', object } and the like.
 *   events$: webSocket<CustomSourceEvent>('wss://example.com/notes'),
 *   read: ({ metadata }) => fetch(`/notes/${metadata.uid}`),
 *   write: ({ object: { metadata }, patch }) =>
 *     fetch(`/notes/${metadata.uid}?version=${metadata.resourceVersion}`, {
 *       method: 'PATCH',
 *       body: JSON.stringify(patch),
 *     }),
 * });
 * const editors = conditionalEditors(new LiveResourceStore(source));
 * ```
 */
export function customSource<T extends Resource = KrmObject>(
  options: CustomSourceOptions<T>,
): ResourceSource<T> {
  checkOptions(options);
  const { scope, events$, read, write } = options as unknown as CustomSourceOptions;
  return defineSource(Object.freeze({ ...scope }), {
    events$: toStreamEvents(events$),
    ...(read && { read: (object) => callBackend(() => read(object)).pipe(map(toReadAnswer)) }),
    ...(write && {
      patch: (change, how) => callBackend(() => write(toWrite(change, how))).pipe(map(toReceipt)),
    }),
  });
}

function checkOptions<T>(options: CustomSourceOptions<T>): void {
  refuseNearMisses('the options of customSource()', options, {
    scope: 'object',
    events$: 'object',
    read: 'function',
    write: 'function',
  });
  const { scope, events$, read, write } = options;
  checkScope(scope);
  const problem =
    (!isObservable(events$) && 'needs events$, an Observable') ||
    ([read, write].some((given) => given !== undefined && typeof given !== 'function') &&
      'takes functions as read and write') ||
    (write && !read && 'needs read beside write, to find out what became of a write that got no answer');
  if (problem) throw new KrmError('INVALID_ARGUMENT', `customSource() ${problem}.`);
}

function toReadAnswer(found: unknown): ReadAnswer {
  if (found === undefined || found === null) throw new KrmError('NOT_FOUND', 'The object no longer exists.');
  return { object: adoptObject(found), redacted: [] };
}

function toWrite(
  { object, patch }: ConditionalPatch,
  { fieldManager, fieldValidation }: WriteOptions,
): CustomWrite {
  return {
    object,
    patch,
    ...(fieldManager && { fieldManager }),
    ...(fieldValidation && { fieldValidation }),
  };
}

function toReceipt(stored: unknown): WriteReceipt {
  return { warnings: [], version: metadataText(stored, 'resourceVersion') };
}
