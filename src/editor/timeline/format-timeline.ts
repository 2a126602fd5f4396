import { KrmError } from '../../api/error.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { checkNumbers } from '../../api/options.js';
import type { TimelineEntry } from './entry.js';
import { CAUSES, EFFECTS, marbleOf } from './marbles.js';

/** Options of `formatTimeline`. */
export interface FormatTimelineOptions {
  /** The time for which a gap between two marbles grows by one dash. Default 100. */
  readonly frameMs?: number | undefined;
}

/** A cause and its effects, by the name of their lane. `count` is above 1 where a cause was repeated. */
interface Column {
  readonly at: number;
  readonly labels: Map<string, string>;
  count: number;
}

// A page can be open for hours between two events. A longer gap is drawn as `-~-`.
const MAX_FRAMES = 8;

// The lane for the events of objects that nobody has edited.
const OTHERS = 'others';

/**
 * Draws entries as a marble diagram, with a line for each lane that has any. Their order runs from left to right,
 * and the first line gives the milliseconds since the first entry. If several objects were edited, each has lanes
 * of its own, named with its UID. Beside an edited object, the events of all the rest go into the lane `others`.
 *
 * @example
 * ```ts
 * import { type TimelineEntry, formatTimeline } from 'krm-rx';
 *
 * declare const entries: TimelineEntry[];
 *
 * console.log(formatTimeline(entries, { frameMs: 10 }));
 * ```
 */
export function formatTimeline(
  entries: readonly TimelineEntry[],
  options: FormatTimelineOptions = {},
): string {
  refuseNearMisses('the options of formatTimeline', options, { frameMs: 'number' });
  const { frameMs = 100 } = options;
  checkNumbers({ frameMs }, 1);
  const given: unknown = entries;
  if (!Array.isArray(given))
    throw new KrmError('INVALID_ARGUMENT', 'formatTimeline() takes an array of the entries of a timeline.');

  const edited = new Set(entries.flatMap(({ type, uid }) => (uid && type !== 'event' ? [uid] : [])));
  const nameOf = (lane: string, uid?: string): string => {
    if (!uid || edited.size === 0) return lane;
    // In the same lane, a neighbour's new version would pass for the echo of a save.
    if (!edited.has(uid)) return OTHERS;
    return edited.size > 1 ? `${lane} ${uid}` : lane;
  };
  const columns = columnsOf(entries, nameOf);
  const used = new Set(columns.flatMap(({ labels }) => [...labels.keys()]));
  const names = ['', ...edited].flatMap((uid) => [...CAUSES, ...EFFECTS].map((lane) => nameOf(lane, uid)));
  const lanes = [...new Set([...names, OTHERS])].filter((name) => used.has(name));
  return lanes.length > 0 ? draw(lanes, columns, frameMs) : '';
}

function columnsOf(
  entries: readonly TimelineEntry[],
  nameOf: (lane: string, uid?: string) => string,
): Column[] {
  const columns: Column[] = [];
  for (const entry of entries) {
    const marble = marbleOf(entry);
    if (!marble) continue;
    const [lane, last] = [nameOf(marble.lane, entry.uid), columns.at(-1)];
    const isEffect = EFFECTS.some((effect) => effect === marble.lane);
    // A snapshot brings thousands of `added`, and typing an edit for each key.
    if (!isEffect && last?.labels.size === 1 && last.labels.get(lane) === marble.label) last.count++;
    else if (isEffect && last?.count === 1 && last.at === entry.at && !last.labels.has(lane))
      last.labels.set(lane, marble.label);
    else columns.push({ at: entry.at, labels: new Map([[lane, marble.label]]), count: 1 });
  }
  return columns;
}

function draw(lanes: readonly string[], columns: readonly Column[], frameMs: number): string {
  const start = columns[0]?.at ?? 0;
  const cells = columns.map(({ at, labels, count }, index) => {
    const previous = columns[index - 1];
    const time = at === previous?.at ? '' : String(Math.round(at - start));
    const texts = lanes.map((lane) => labels.get(lane)?.concat(count > 1 ? `*${count}` : '') ?? '');
    const width = texts.reduce((most, { length }) => Math.max(most, length), time.length);
    const gap = previous ? gapOf(Math.floor((at - previous.at) / frameMs)) : '';
    return [
      ' '.repeat(gap.length) + time.padEnd(width),
      ...texts.map((text) => gap + text.padEnd(width, '-')),
    ];
  });
  const indent = lanes.reduce((most, { length }) => Math.max(most, length), 0) + 2;
  const lines = ['ms', ...lanes].map(
    (name, row) => name.padEnd(indent) + cells.map((cell) => cell[row]).join(''),
  );
  return lines.map((line) => line.trimEnd()).join('\n');
}

/** A clock that was set back gives a negative number of frames. */
function gapOf(frames: number): string {
  return frames > MAX_FRAMES ? '-~-' : '-'.repeat(1 + Math.max(frames, 0));
}
