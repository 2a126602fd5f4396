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
   * Each subscription starts with a snapshot, which makes the source live, and goes on with changes. A stream
   * that announces `syncing` itself must announce `live` too. An error or an end is `terminal`.
   */
  readonly events$: Observable<CustomSourceEvent<T>>;
  /** Fetches the present state of an object: the object, a `Response` that holds it, or nothing if it is gone. */
  readonly read?: ((object: DeepReadonly<T>) => ObservableInput<T | Response | null | undefined>) | undefined;
  /**
   * Stores a change, and gives the stored object if it can, or a `Response`. To refuse, answer with a 4xx, or
   * fail with a `KrmError`: `CONFLICT` for another version, `NOT_FOUND`, `FORBIDDEN`, or `INVALID` with `causes`.
   * After any other failure the write may have been made, so its outcome is `unknown`. It needs `read`.
   */
  readonly write?: ((write: CustomWrite<T>) => ObservableInput<unknown>) | undefined;
}

/**
 * A source for stores and editors from any stream of events, such as that of a backend that is not Kubernetes.
 * Each object needs `metadata.uid`, `metadata.name` and `metadata.resourceVersion`, all as text. Objects are
 * copied, so the backend may go on changing its own.
 *
 * @example
 * ```ts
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
