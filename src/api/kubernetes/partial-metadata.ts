import type { ObjectMeta, Resource } from './object.js';

// Exists only in types. It is what tells a metadata-only object from a whole one.
declare const editing: unique symbol;

/** What a metadata-only watch holds of an object. */
export interface PartialObjectMetadata {
  apiVersion: 'meta.k8s.io/v1';
  kind: 'PartialObjectMetadata';
  metadata: ObjectMeta;
  readonly [editing]?: 'A metadata-only object cannot be edited.';
}

/** Any resource type but `PartialObjectMetadata`. */
export interface EditableResource extends Resource {
  readonly [editing]?: never;
}
