import { type MonoTypeOperatorFunction, type Observable, defer, filter, map } from 'rxjs';
import { MAX_FRAME_CHARS, tooLong } from './limits.js';
import { splitLines } from './lines.js';

/**
 * Regroups pieces of a `text/event-stream` into the data of its events. Comments and every other field are
 * skipped, and so is an event that the stream ends in.
 */
export function readServerSentEvents(): MonoTypeOperatorFunction<string> {
  return (pieces$) =>
    defer(() => {
      let data: string | undefined;

      const take = (line: string, index: number): string | undefined => {
        if (line === '') {
          const complete = data;
          data = undefined;
          return complete;
        }
        // Only the stream's start can have a byte order mark.
        const field = (index === 0 ? /^\uFEFF?data(?:: ?|$)/ : /^data(?:: ?|$)/).exec(line);
        if (!field) return undefined;
        data = (data === undefined ? '' : `${data}\n`) + line.slice(field[0].length);
        if (data.length > MAX_FRAME_CHARS) throw tooLong();
        return undefined;
      };

      return pieces$.pipe(
        withLineFeeds,
        splitLines<never>,
        map(take),
        filter((event): event is string => Boolean(event)),
      );
    });
}

/** Turns each CRLF and CR into LF. A CRLF that is split between two pieces is still one ending. */
export function withLineFeeds(pieces$: Observable<string>): Observable<string> {
  return defer(() => {
    let afterReturn = false;
    return pieces$.pipe(
      filter((piece) => piece !== ''),
      map((piece) => {
        const text = afterReturn && piece.startsWith('\n') ? piece.slice(1) : piece;
        afterReturn = piece.endsWith('\r');
        return text.replace(/\r\n?/g, '\n');
      }),
    );
  });
}
