export { type CreateOptions, type CreateOutcome, type NewObject, createObject } from './create-object.js';
export { type DeleteOptions, type DeleteOutcome, deleteObject } from './delete-object.js';
export { loadSchema } from './load-schema.js';
export type { SourceOrStore } from './native-access.js';
