import type { TimelineEntry } from './entry.js';

/** The lanes in which something is done. Each of their marbles starts a column. */
export const CAUSES = ['connection', 'edits', 'requests', 'answers', 'watch'] as const;

/** The lanes that show what came of it. Their marbles stand below their cause. */
export const EFFECTS = ['phase', 'conflicts', 'outcomes', 'lastSave'] as const;

/** How an entry is drawn. */
export interface Marble {
  readonly lane: (typeof CAUSES)[number] | (typeof EFFECTS)[number];
  readonly label: string;
}

/** The marble of an entry. One of a type from a later release has none. */
export function marbleOf(entry: TimelineEntry): Marble | undefined {
  const failure = String(entry.httpStatus ?? entry.code ?? '');
  const version = entry.version && `v${entry.version}`;
  switch (entry.type) {
    case 'connection':
      return { lane: 'connection', label: withDetail(entry.status, failure) };
    case 'edit':
      return { lane: 'edits', label: summary(entry.paths) };
    case 'restored':
      return { lane: 'edits', label: 'restored' };
    case 'request':
      return { lane: 'requests', label: entry.method };
    case 'answer':
      return { lane: 'answers', label: entry.ok ? withDetail('ok', version) : failure || 'unusable' };
    case 'event':
      return { lane: 'watch', label: (entry.event === 'modified' ? version : undefined) ?? entry.event };
    case 'phase':
      return { lane: 'phase', label: entry.phase };
    case 'removed':
      return { lane: 'phase', label: 'removed' };
    case 'conflicts':
      return { lane: 'conflicts', label: summary(entry.paths) };
    case 'outcome':
      return { lane: 'outcomes', label: entry.outcome };
    case 'last-save':
      return { lane: 'lastSave', label: entry.lastSave };
    default:
      return undefined;
  }
}

function withDetail(label: string, detail: string | undefined): string {
  return detail ? `${label}(${detail})` : label;
}

function summary([first = 'none', ...others]: readonly string[] = []): string {
  return others.length > 0 ? `${first}+${others.length}` : first;
}
