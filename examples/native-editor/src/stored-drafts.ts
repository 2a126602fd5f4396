import { type DraftPersistence, type DraftProblem, type Editors, formatPath, persistDrafts } from 'krm-rx';
import { find, setText } from './dom.js';
import type { Settings } from './settings.js';

/** Keeps the drafts across a reload of this tab, and says what came back and what will not. */
export function storeDrafts(editors: Editors, { path }: Settings): DraftPersistence {
  // This page has no sign-in. One that has puts the person's name into the key, too.
  const drafts = persistDrafts(editors, { storage: () => sessionStorage, key: path });
  drafts.state$.subscribe(({ restored, problems }) => {
    const news = restored.length > 0 ? ['Your draft from before the reload is back.'] : [];
    setText(find('#stored'), [...new Set([...news, ...problems.map(describeProblem)])].join(' '));
  });
  return drafts;
}

/** Whether a reload would bring every edit back. */
export function isAllStored({ state }: DraftPersistence): boolean {
  return !state.problems.some(({ type }) => ['full', 'blocked', 'omitted'].includes(type));
}

function describeProblem(problem: DraftProblem): string {
  switch (problem.type) {
    case 'omitted':
      return `Edits in ${problem.paths.map(formatPath).join(' and ')} may be secret, so a reload would lose them.`;
    case 'lost':
      return `Edits in ${problem.paths.map(formatPath).join(' and ')} may have been secret, and were not kept.`;
    case 'full':
    case 'blocked':
      return `The browser's storage is ${problem.type}, so a reload would lose edits.`;
    case 'expired':
      return 'A stored draft was too old, and has been removed.';
    default:
      return 'A stored draft could not be opened, and stays in storage.';
  }
}
