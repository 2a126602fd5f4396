import { type MonoTypeOperatorFunction, tap } from 'rxjs';
import { type KrmError, toKrmError } from '../../api/error.js';
import type { Cursor } from './checkpoint.js';

// Some servers accept a watch that they cannot serve, and close it without a word.
const MAX_EMPTY_WATCHES = 3;

/** Drops the checkpoint when a failure shows that it cannot be resumed from, so that the next attempt lists. */
export function relistOn410<T>(cursor: Cursor): MonoTypeOperatorFunction<T> {
  return tap({
    error(error: unknown) {
      const keepsFailing = (cursor.checkpoint?.emptyWatches ?? 0) >= MAX_EMPTY_WATCHES;
      if (keepsFailing || losesHistory(toKrmError(error))) cursor.checkpoint = undefined;
    },
  });
}

function losesHistory(error: KrmError): boolean {
  // Resuming would only bring an undecodable frame again.
  return error.code === 'EXPIRED' || error.code === 'BAD_FRAME' || isFromTheFuture(error);
}

/** The server has not reached the checkpoint, as after an etcd restore. */
function isFromTheFuture({ status }: KrmError): boolean {
  return JSON.stringify(status?.details ?? {}).includes('"ResourceVersionTooLarge"');
}
