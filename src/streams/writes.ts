import { KrmError } from '../api/error.js';
import type { KrmObject } from '../api/kubernetes/object.js';
import type { MergePatch } from '../json/merge-patch.js';
import type { Json } from '../json/value.js';

/** One step of a JSON Patch (RFC 6902). */
export interface PatchOperation {
  readonly op: 'test' | 'add' | 'remove';
  readonly path: string;
  readonly value: Json | undefined;
}

/** A change that is made only while the UID and the version are those of `object`. */
export interface ConditionalPatch {
  /** The server's object as the writer last saw it. */
  readonly object: KrmObject;
  readonly patch: MergePatch;
  /** The same change with tests of its own, to be sent in its place. Only a source that `guardsFields` gets it. */
  readonly guarded?: readonly PatchOperation[];
  /** Present when `patch` has a null within a list. Kubernetes drops those, so a source for it throws this. */
  readonly nullRefusal?: KrmError;
}

/** What the server does about a field that the kind does not have: refuse the write, warn, or say nothing. */
export type FieldValidation = 'Strict' | 'Warn' | 'Ignore';

/** Throws for a value that the server does not take, such as `'strict'`. */
export function checkFieldValidation(value: FieldValidation | undefined): void {
  if ([undefined, 'Strict', 'Warn', 'Ignore'].includes(value)) return;
  throw new KrmError('INVALID_ARGUMENT', "fieldValidation must be 'Strict', 'Warn' or 'Ignore'.");
}

/** What any write may be told. */
export interface WriteOptions {
  readonly fieldManager?: string | undefined;
  readonly fieldValidation?: FieldValidation | undefined;
  /** Asked before a write is repeated after a 401. */
  readonly stillWanted?: (() => boolean) | undefined;
}

/** Word that a write was accepted. A write may emit several, each of which tells more than the one before. */
export interface WriteReceipt {
  readonly warnings: readonly string[];
  /** The version that the write gave the object. */
  readonly version?: string | undefined;
  /** What the server answered with, unchecked. */
  readonly body?: unknown;
}
