import { Observable, type OperatorFunction } from 'rxjs';
import { KrmError } from './error.js';

/** The longest line accepted, in UTF-16 code units: 16 MiB of ASCII. */
export const MAX_LINE_CHARS = 2 ** 24;

/**
 * Regroups pieces of text into lines at each LF. Other values pass through.
 * It errors when a line is too long, or when the text ends inside one.
 */
export function splitLines<Other extends object = never>(): OperatorFunction<string | Other, string | Other> {
  return (pieces$) =>
    new Observable((subscriber) => {
      let partial = '';

      const take = (text: string): void => {
        for (let start = 0; !subscriber.closed;) {
          const end = text.indexOf('\n', start);
          const line = partial + text.slice(start, end < 0 ? undefined : end);
          partial = end < 0 ? line : '';
          if (line.length > MAX_LINE_CHARS) {
            subscriber.error(new KrmError('TOO_LARGE', 'The server sent a frame larger than 16 MiB.'));
          }
          if (end < 0) return;
          subscriber.next(line);
          start = end + 1;
        }
      };

      return pieces$.subscribe({
        next: (piece) => (typeof piece === 'string' ? take(piece) : subscriber.next(piece)),
        error: (error: unknown) => subscriber.error(error),
        complete() {
          if (partial.trim())
            subscriber.error(new KrmError('DISCONNECTED', 'The stream was cut inside a frame.'));
          else subscriber.complete();
        },
      });
    });
}
