import { oneLine } from '../api/kubernetes/status.js';

/** The message of an error's deepest cause, on one line. */
export function rootCause(error: unknown): string {
  if (!(error instanceof Error)) return oneLine(error);
  // A name with several addresses fails with one error for each, and no message of its own.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error.cause;
  return cause === undefined ? oneLine(error.message).trim() : rootCause(cause);
}
