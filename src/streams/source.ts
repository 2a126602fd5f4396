import type { Observable } from 'rxjs';
import { KrmError } from '../api/error.js';
import type { Http } from '../api/http/http.js';
import { getInternal, internalKey } from '../api/internals.js';
import type { KrmObject, ObjectName, Redaction } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { Keys } from '../json/path.js';
import type { StreamEvent } from './events.js';
import type { ConditionalPatch, WriteOptions, WriteReceipt } from './writes.js';

declare const objectType: unique symbol;

/**
 * Says where a collection is and how to reach it: one proxy or gateway, scope and login. Get one from `nativeSource`,
 * `metadataSource`, `polledSource`, `gatewaySource`, `customSource` or the test kit.
 */
export interface ResourceSource<T = KrmObject> {
  /** The scope that it watches. */
  readonly scope: Scope;
  /** Carries the type of its objects, and keeps other values from passing as a source. */
  readonly [objectType]: T;
}

/**
 * What stores and editors use of a source: its operations. One that the source cannot do is absent. Each
 * subscription makes one request, and fails with a `KrmError`.
 */
export interface SourcePort {
  readonly events$: Observable<StreamEvent>;
  /** What the source drops from its objects. The server may hold values there, so no write may touch them. */
  readonly omitted?: readonly Keys[];
  /** Reads the object that has this one's name. */
  readonly read?: (object: KrmObject) => Observable<ReadAnswer>;
  readonly patch?: (change: ConditionalPatch, options: WriteOptions) => Observable<WriteReceipt>;
  /** Like `patch`, but nothing is stored, and the receipt's body is what would have been. */
  readonly dryRun?: (change: ConditionalPatch, options: WriteOptions) => Observable<WriteReceipt>;
  /** Whether `patch` and `dryRun` take the precondition `'fields'`. */
  readonly guardsFields?: boolean;
  readonly create?: (
    object: KrmObject,
    options: WriteOptions & { readonly dryRun?: boolean | undefined },
  ) => Observable<WriteReceipt>;
  /** `options` are Kubernetes' DeleteOptions. */
  readonly delete?: (object: ObjectName, options: object) => Observable<WriteReceipt>;
  /** The source's login, for other requests to the Kubernetes API. `proxy` has no slash at its end. */
  readonly api?: { readonly proxy: string; readonly http: Http };
}

/** One object as a read found it. */
export interface ReadAnswer {
  readonly object: KrmObject;
  readonly redacted: readonly Redaction[];
}

const PORT = /* @__PURE__ */ internalKey<SourcePort>('source');

/** Wraps a port as an opaque source. The port is enumerable, so a copy of the source works too. */
export function defineSource<T>(scope: Scope, port: SourcePort): ResourceSource<T> {
  return Object.freeze({ scope, [PORT]: port }) as unknown as ResourceSource<T>;
}

/** The port of a source. */
export function portOf(source: ResourceSource<unknown>): SourcePort {
  const port = getInternal(source, PORT);
  if (!port)
    throw new KrmError('INVALID_ARGUMENT', 'Expected a source, such as nativeSource({ proxy, scope }).');
  return port;
}

/** An operation that the caller cannot do without. `caller` names it in the error, such as `preview()`. */
export function operationOf<Name extends keyof SourcePort>(
  port: SourcePort,
  name: Name,
  caller = 'This call',
): NonNullable<SourcePort[Name]> {
  const operation = port[name];
  if (!operation) throw new KrmError('INVALID_ARGUMENT', `${caller} needs a native source.`);
  return operation;
}
