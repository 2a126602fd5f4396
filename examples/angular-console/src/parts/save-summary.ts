import { type EditorState, formatPath } from 'krm-rx';

/** One sentence on where saving stands. It is built from the state, which stays true when an outcome no longer is. */
export function saveSummary<T>(state: EditorState<T>): string {
  const { phase, lastSave, outcome, notKept, blockedBy, changes } = state;
  if (phase === 'writing' || phase === 'awaiting-echo') return 'Saving…';
  if (lastSave === 'unknown') return 'The answer was lost, so it is not known whether the save arrived.';
  if (blockedBy === 'draft-conflict') return 'Choose a side in each conflict.';
  if (lastSave && notKept.length > 0) {
    const fields = notKept.map((path) => formatPath(path)).join(', ');
    return `${lastSave === 'not-stored' ? 'Not' : 'Partly'} saved: the server did not keep ${fields}.`;
  }
  switch (lastSave) {
    case 'stored':
      return changes.length > 0 ? 'Saved, except for the changes above.' : 'Saved.';
    case 'partly-stored':
      return 'Partly saved: the server lacks the changes above.';
    case 'not-stored':
      if (outcome?.type === 'refused') return `Not saved: ${outcome.error.message}`;
      if (outcome?.type === 'version-stale') return 'Not saved: the object changed meanwhile. Save again.';
      return 'Not saved: the save did not arrive. Save again.';
    default:
      if (changes.length === 0) return 'None.';
      return blockedBy === 'recovering' ? 'Waiting for the connection.' : '';
  }
}
