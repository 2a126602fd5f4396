import { of, switchMap } from 'rxjs';
import { type Editor, type LiveResourceStore, commit, rolledOut, waitFor } from '../../src/index.js';

export function saveAndRollOut(deployments: LiveResourceStore, editor: Editor) {
  return commit(editor).pipe(
    switchMap((outcome) =>
      'object' in outcome && outcome.object
        ? waitFor(deployments, outcome.object, rolledOut, { timeoutMs: 600_000 })
        : of(outcome),
    ),
  );
}
