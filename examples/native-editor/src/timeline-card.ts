import { type Editors, type TimelineEntry, formatTimeline, timeline } from 'krm-rx';
import { find, setText } from './dom.js';

const MAX_ENTRIES = 200;

/** Draws what happens, as it happens. The names of the lanes stay in view while the marbles scroll. */
export function showTimeline(editors: Editors): void {
  const [lanes, marbles] = [find('#lanes'), find('#marbles')];
  let entries: readonly TimelineEntry[] = [];

  timeline(editors).subscribe((entry) => {
    entries = [...entries, entry].slice(-MAX_ENTRIES);
    // The page edits one object at a time, so a replacement can go on in the same lanes.
    const lines = formatTimeline(
      entries.map((each) => ({ ...each, uid: '' })),
      { frameMs: 500 },
    ).split('\n');
    const indent = lines[0]?.search(/\d/);
    setText(lanes, lines.map((line) => line.slice(0, indent)).join('\n'));
    setText(marbles, lines.map((line) => line.slice(indent)).join('\n'));
    marbles.scrollLeft = marbles.scrollWidth;
  });
}
