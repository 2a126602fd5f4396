import { type Observable, type OperatorFunction, concat, defer, mergeMap } from 'rxjs';
import type { TransportEvent } from '../../api/http/transport.js';

/** One line of a log. */
export interface LogLine {
  readonly type: 'line';
  /** Without its line end. It is whatever the container wrote, so put it into a page as text. */
  readonly text: string;
  /** When it was written, in RFC 3339 with nanoseconds. A kubelet's own remarks have none. */
  readonly timestamp: string | undefined;
  /** True when the line went on past 65,536 characters. The rest is dropped. */
  readonly truncated: boolean;
}

const MAX_LINE_CHARS = 2 ** 16;

// Leaves room for a timestamp, and for enough beyond the limit to show that a line passed it.
const MAX_HELD_CHARS = MAX_LINE_CHARS + 64;

const TIMESTAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)) /;

/**
 * Regroups a response into lines. Text after the last line end may be half of a line that is still being written,
 * or was cut off, so it counts only if `isWhole` says so once the response has ended.
 */
export function logLines(isWhole: () => boolean): OperatorFunction<TransportEvent, LogLine> {
  return (response$) =>
    defer((): Observable<LogLine> => {
      let partial = '';
      const linesIn = (event: TransportEvent): LogLine[] => {
        if (typeof event !== 'string') return [];
        const [first = '', ...rest] = event.split('\n');
        const lines = [partial.length < MAX_HELD_CHARS ? partial + first : partial, ...rest];
        partial = lines.pop() ?? '';
        return lines.map(toLine);
      };
      return concat(
        response$.pipe(mergeMap(linesIn)),
        defer(() => (partial && isWhole() ? [toLine(partial)] : [])),
      );
    });
}

function toLine(raw: string): LogLine {
  const [prefix = '', timestamp] = TIMESTAMP.exec(raw) ?? [];
  const text = raw.slice(prefix.length, raw.endsWith('\r') ? -1 : undefined);
  if (text.length <= MAX_LINE_CHARS) return { type: 'line', text, timestamp, truncated: false };
  // The cut may fall inside an emoji.
  const start = text.slice(0, MAX_LINE_CHARS).replace(/[\ud800-\udbff]$/, '');
  return { type: 'line', text: start, timestamp, truncated: true };
}
