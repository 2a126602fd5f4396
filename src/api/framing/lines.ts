import { Observable } from 'rxjs';
import { KrmError } from '../error.js';
import { MAX_FRAME_CHARS, tooLong } from './limits.js';

/**
 * Regroups pieces of text into lines at each LF. Other values pass through.
 * It errors when a line is too long, or when the text ends inside one.
 */
export function splitLines<Other extends object = never>(
  pieces$: Observable<string | Other>,
): Observable<string | Other> {
  return new Observable((subscriber) => {
    let partial = '';

    const take = (text: string): void => {
      for (let start = 0; !subscriber.closed;) {
        const end = text.indexOf('\n', start);
        const line = partial + text.slice(start, end < 0 ? undefined : end);
        partial = end < 0 ? line : '';
        if (line.length > MAX_FRAME_CHARS) subscriber.error(tooLong());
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
