import { type Observable, map } from 'rxjs';
import { KrmError } from '../api/error.js';
import { MACHINERY_PATHS, SERVER_OWNED_PATHS } from '../api/kubernetes/machinery.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import { copyJson } from '../draft/input.js';
import { overlay } from '../json/overlay.js';
import { readPath, textAt } from '../json/path.js';
import { deepFreeze } from '../json/share.js';
import { type DeepReadonly, type Json, MAX_DEPTH, isMap, member, nestsDeeperThan } from '../json/value.js';
import type { SaveOutcome } from '../editor/outcome.js';
import { type WriteAnswer, sendWrite } from '../editor/write/send-write.js';
import { nullsMatterIn } from '../editor/write/nulls.js';
import { refuseRounded } from '../editor/write/conditional-patch.js';
import { type FieldValidation, type WriteReceipt, checkFieldValidation } from '../streams/writes.js';
import { type SourceOrStore, operationFor } from './native-access.js';
import { DRY_RUN_KINDS, checkWriteOptions, explainFor, writeOnce } from './single-write.js';

/** An object that has not been stored yet. */
export type NewObject<T = KrmObject> = DeepReadonly<{
  [Field in keyof T]: Field extends 'metadata' ? Partial<T[Field]> : T[Field];
}>;

/** Options of `createObject`. */
export interface CreateOptions {
  /** The name under which Kubernetes records the write in `managedFields`. */
  readonly fieldManager?: string | undefined;
  /** With `'Strict'`, a field that the kind does not have refuses the object. The server's default is `'Warn'`. */
  readonly fieldValidation?: FieldValidation | undefined;
  /** Has the server check the object and fill it in, without storing it. */
  readonly dryRun?: boolean | undefined;
  /** How long the request may take. Default 30,000. */
  readonly timeoutMs?: number | undefined;
}

/**
 * How a create ended. A name that is in use gives `refused`, with the code `CONFLICT` and a cause on the name. After
 * `unknown`, look in the store before you repeat a create with `generateName`.
 */
export type CreateOutcome<T = KrmObject> =
  /** The object was created, or in a dry run would have been. */
  | {
      readonly type: 'saved';
      /** The object as the server stored it. Absent only when the response broke off after its status. */
      readonly object?: DeepReadonly<T>;
      readonly warnings: readonly string[];
    }
  | Extract<SaveOutcome, { type: 'refused' | 'unknown' }>;

/**
 * Creates an object at once, subscribed or not, and replays one outcome. Only a 401 makes it send again. Stores hear
 * of the new object from their watches. This library's proxy needs `allowCreate`.
 *
 * - The namespace defaults to the scope's, and must not contradict it.
 * - The UID, version, generation, timestamps, `managedFields` and last-applied annotation are left out, so a stored
 *   object with a new name makes a copy.
 * - A custom resource's nulls are sent as given, except in `metadata`. To Kubernetes' own kinds a null is an absent
 *   field, so it is left out.
 *
 * When a reused connection breaks before the answer, a browser may send the request again by itself, and the page
 * sees only the second answer. That is a `CONFLICT` with the object that this call made, and nothing tells it from
 * any other, so show the existing object. With `generateName` two objects are made: where that matters, choose the
 * name in the page.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, createObject } from 'krm-rx';
 *
 * declare const configMaps: LiveResourceStore;
 *
 * const flags = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'flags' }, data: { beta: 'on' } };
 * createObject(configMaps, flags).subscribe((outcome) => {
 *   console.log(outcome.type === 'saved' ? 'Created' : outcome.error.message);
 * });
 * ```
 */
export function createObject<T extends Resource = KrmObject>(
  source: SourceOrStore<T>,
  object: NoInfer<NewObject<T>>,
  options: CreateOptions = {},
): Observable<CreateOutcome<T>> {
  const { timeoutMs } = checkWriteOptions('createObject', options, {
    fieldManager: 'string',
    fieldValidation: 'string',
    dryRun: DRY_RUN_KINDS,
  });
  const { fieldManager, fieldValidation, dryRun } = options;
  checkFieldValidation(fieldValidation);
  const create = operationFor(source, 'create', 'createObject');
  const { scope } = source;
  const body = newObject(object, scope);
  const receipts$ = create(body, { fieldManager, fieldValidation, dryRun });
  const prepare = (): Observable<WriteReceipt> => {
    refuseRounded(body);
    return receipts$;
  };
  const conclude = (answer: WriteAnswer): CreateOutcome => {
    if (answer.type !== 'accepted') return { ...answer, error: explainCreate(answer.error, body, scope) };
    const stored = answer.body;
    // A dry run gives the object no version.
    const whole = isMap(member(stored, 'metadata')) && !nestsDeeperThan(stored, MAX_DEPTH);
    return {
      type: 'saved',
      ...(whole && { object: deepFreeze(stored as KrmObject) }),
      warnings: answer.warnings,
    };
  };
  return writeOnce(sendWrite(prepare, timeoutMs).pipe(map(conclude))) as Observable<CreateOutcome<T>>;
}

/** The body to send. With a `resourceVersion` in it the server would answer 500, which says nothing. */
function newObject(given: unknown, scope: Scope): KrmObject {
  const text = (...path: string[]): string | undefined => textAt(given, path);
  const namespace = text('metadata', 'namespace') ?? scope.namespace;
  const problem =
    (!(isMap(given) && text('apiVersion') && text('kind')) && 'needs an object with apiVersion and kind') ||
    (!(text('metadata', 'name') ?? text('metadata', 'generateName')) &&
      'needs metadata.name or metadata.generateName') ||
    (scope.namespace && namespace !== scope.namespace && `is limited to the namespace ${scope.namespace}`);
  if (problem) throw new KrmError('INVALID_ARGUMENT', `createObject() ${problem}.`);

  // Of the identifying paths, `apiVersion`, `kind`, the name and the namespace are the caller's to choose.
  const dropped = [...MACHINERY_PATHS, ...SERVER_OWNED_PATHS]
    .filter(([, field]) => field !== undefined && field !== 'name' && field !== 'namespace')
    .filter((path) => readPath(given, path) !== undefined)
    .map((path) => ({ path, value: undefined }));
  const placed = { path: ['metadata', 'namespace'], value: namespace || undefined };
  const whole = overlay(given as Json, [...dropped, placed]);
  const checked = copyJson(whole, ['object']) as KrmObject;
  if (!nullsMatterIn(checked)) return checked;
  // The checked copy has lost its nulls, which in a custom resource can be values.
  return { ...(JSON.parse(JSON.stringify(whole)) as KrmObject), metadata: checked.metadata };
}

function explainCreate(error: KrmError, body: KrmObject, scope: Scope): KrmError {
  const { code, httpStatus, status } = error;
  if (code !== 'CONFLICT' || status?.reason !== 'AlreadyExists') return explainFor(error, body, scope);
  // When a connection breaks, a browser may send a request again by itself, and nothing in the answer shows it.
  // A read would not settle it: an equal object may as well come from a colleague, or from an earlier click.
  const message =
    'An object of this name exists already (HTTP 409). If the connection broke, this request may have created it.';
  const causes = [{ path: ['metadata', 'name'], field: 'metadata.name', message: 'Already exists' }];
  return new KrmError('CONFLICT', message, { httpStatus, status, causes });
}
