import type { Change, Conflict, EditorState } from 'krm-rx';
import { samePath } from './paths.js';

/** Remembers what a save sent, for as long as its echo can be the other side of a conflict. */
export class OwnSaves {
  #sent: readonly Change[] = [];
  #phase: EditorState['phase'] = 'idle';

  /** Takes each state of one editor, in order. */
  follow({ phase, changes, conflicts }: EditorState): void {
    if (phase === 'writing' && this.#phase !== 'writing') this.#sent = changes;
    if (phase === 'idle')
      this.#sent = this.#sent.filter((sent) => conflicts.some((one) => isWith(one, sent)));
    this.#phase = phase;
  }

  /** Whether the server's side of a conflict is what this page saved. */
  caused(conflict: Conflict): boolean {
    return this.#sent.some((sent) => isWith(conflict, sent));
  }
}

// The page edits only strings, so `===` compares values.
function isWith({ path, theirs }: Conflict, sent: Change): boolean {
  return samePath(path, sent.path) && theirs === sent.value;
}
