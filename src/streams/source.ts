import type { Observable } from 'rxjs';
import { KrmError } from '../api/error.js';
import type { Http } from '../api/http/http.js';
import { getInternal, internalKey } from '../api/internals.js';
import type { KrmObject, ObjectName, Redaction } from '../api/kubernetes/object.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { StreamEvent } from './events.js';

declare const objectType: unique symbol;

/** One proxy or gateway, scope and login. Get one from `nativeSource`, `gatewaySource` or the test kit. */
export interface ResourceSource<T = KrmObject> {
  /** The scope that it watches. */
  readonly scope: Scope;
  /** Carries the type of its objects, and keeps other values from passing as a source. */
  readonly [objectType]: T;
}

/** What stores and editors use of a source. It holds addresses only, so watching bundles no editing code. */
export interface SourcePort {
  /** Decides how objects are read and written. With `metadata` they are neither. */
  readonly protocol: 'native' | 'projected' | 'metadata';
  readonly events$: Observable<StreamEvent>;
  readonly http: Http;
  readonly objectURL: (object: ObjectName) => string;
  /** Where the Kubernetes API is served. A gateway has none. */
  readonly proxy?: string;
  /** Decodes the answer to a read, where that is not the bare object. */
  readonly decodeRead?: (body: unknown) => ReadAnswer;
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
