import type { LogLine } from './log-lines.js';

// A runtime stamps stdout and stderr apart, so a line can be a little older than the one before it.
const DISORDER_MS = 1000;

/**
 * How far a log has been read. Kubernetes can only start from a whole second, so a resumed response repeats some
 * lines. They come in the same order each time, and are dropped up to the last one that was read.
 */
export class LogPosition {
  /** How many lines have been read. */
  count = 0;
  #last: LogLine | undefined;
  #lastMs: number | undefined;
  #newestMs = -Infinity;
  /** How often each text was read under the last line's timestamp. A coarse clock gives several lines the same. */
  readonly #repeats = new Map<string, number>();

  /** Where a request must start so that it includes the last line read. */
  get sinceTime(): string | undefined {
    if (this.#lastMs === undefined) return undefined;
    return new Date(this.#lastMs - DISORDER_MS).toISOString().replace(/\.\d+Z$/, 'Z');
  }

  /** A filter for the lines of one response. It passes those that are new, and moves the position over them. */
  newLines(): (line: LogLine) => boolean {
    const last = this.#last;
    let repeatsLeft = last ? (this.#repeats.get(last.text) ?? 0) : 0;
    return (line) => {
      // The last line read never comes if its file has been rotated away.
      if (repeatsLeft > 0 && Date.parse(line.timestamp ?? '') > this.#newestMs) repeatsLeft = 0;
      if (repeatsLeft === 0) return this.#moveTo(line);
      if (line.timestamp === last?.timestamp && line.text === last?.text) repeatsLeft--;
      return false;
    };
  }

  #moveTo(line: LogLine): true {
    if (line.timestamp !== this.#last?.timestamp) this.#repeats.clear();
    this.#repeats.set(line.text, (this.#repeats.get(line.text) ?? 0) + 1);
    this.#last = line;
    this.count++;
    const ms = Date.parse(line.timestamp ?? '');
    if (!Number.isNaN(ms)) {
      this.#lastMs = ms;
      this.#newestMs = Math.max(this.#newestMs, ms);
    }
    return true;
  }
}
