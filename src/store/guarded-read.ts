import { type Observable, catchError, defer, map, of, timeout } from 'rxjs';
import { type KrmError, toKrmError } from '../api/error.js';
import { noAnswerWithin } from '../api/http/http.js';
import { isAtLeast, isOlder } from '../api/kubernetes/version.js';
import { type ReadAnswer, operationOf } from '../streams/source.js';
import { type Row, withRevisions } from './object-table.js';
import type { StoreCore } from './store-core.js';

/** How a guarded read ended. */
export type ReadResult =
  /** The store holds the server's state as of the read, or a later one. */
  | { readonly type: 'confirmed' }
  /** The answer could not be placed in the watch's history, so nothing was learned. */
  | { readonly type: 'recovering' }
  /** The server has no object with this UID. */
  | { readonly type: 'unavailable' }
  | { readonly type: 'read-failed'; readonly error: KrmError };

/**
 * Reads one object from the store's own source and applies the answer, unless the watch has overtaken it.
 * The result is emitted within the batch that applies it, so subscribers see both as one change.
 */
export function guardedRead<Result>(
  core: StoreCore,
  uid: string,
  timeoutMs: number,
  conclude: (result: ReadResult) => Result,
): Observable<Result> {
  return defer(() => {
    const { table, port, queue } = core;
    const row = table.rows.get(uid);
    if (!row || !core.live) return of(conclude({ type: row ? 'recovering' : 'unavailable' }));
    const { cycle } = table;
    const { updates } = row;

    const read = operationOf(port, 'read');
    const take = (answer: ReadAnswer): ReadResult => {
      if (answer.object.metadata.uid !== uid) return { type: 'unavailable' };
      if (!core.live || table.cycle !== cycle || table.rows.get(uid) !== row) return { type: 'recovering' };
      return applyAnswer(core, row, answer, row.updates !== updates);
    };
    return read(row.object).pipe(
      timeout({ first: timeoutMs, with: () => noAnswerWithin(timeoutMs) }),
      map((answer) => queue.batch(() => conclude(take(answer)))),
      catchError((thrown: unknown) => {
        const error = toKrmError(thrown);
        return of(
          conclude(error.code === 'NOT_FOUND' ? { type: 'unavailable' } : { type: 'read-failed', error }),
        );
      }),
    );
  });
}

function applyAnswer(
  core: StoreCore,
  row: Row,
  { object, redacted }: ReadAnswer,
  overtaken: boolean,
): ReadResult {
  const held = row.object.metadata.resourceVersion;
  const answered = object.metadata.resourceVersion;
  if (overtaken && !isOlder(held, answered))
    return { type: isAtLeast(held, answered) ? 'confirmed' : 'recovering' };
  if (isOlder(answered, held)) {
    // A fresh read is behind the watch only when the server's history was rewound, as by an etcd restore.
    row.readAhead = undefined;
    core.connect();
    return { type: 'recovering' };
  }
  core.table.putRead(row, object, withRevisions(redacted, row.redacted));
  return { type: 'confirmed' };
}
