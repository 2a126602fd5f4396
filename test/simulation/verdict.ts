/** The rules that a run can break. The first seven are the library's invariants. */
export const RULES = {
  converges: '1. Once faults stop, the store equals the server',
  monotonic: '2. A version never goes back',
  typingStays: '3. What a person typed stays in the draft',
  nothingUnseen: '4. No write replaces a value that its author had not been shown',
  readFirst: '5. After an unknown outcome, a read comes before any write',
  cleanPatch: "6. Machinery, redacted paths and another UID's edits never enter a patch",
  closes: '7. After close() nothing is left running',
  justified: "Every conflict comes from somebody else's write, or from late typing",
  asked: 'A write holds what was asked for and not given up, and nothing else',
  undoes: "Undo and redo take back only the person's own steps",
  autosaves: 'Once faults stop, autosave stores the last keystroke',
  signals: 'blockedBy, lastSave and unsaved tell the truth',
  truthful: 'The state and the outcomes say what happened',
  finishes: 'Once faults stop, every draft can be saved',
  noCrash: 'Nothing throws',
};

/** What a campaign must reach, apart from each outcome and each fault. */
export const HARD_PATHS = [
  'conflict',
  'conflict kept local',
  'typing during a save',
  'typing back during a save',
  'echo before the response',
  'normalised write',
  'no-op write',
  'field not kept',
  'late landing',
  'landing after two minutes',
  'commit of part of a draft',
  'last finalizer removed',
  'store closed by its pool',
  'store kept for its edits',
  'left to autosave',
  'read in place of a write',
  'automatic read',
  'read overtaken by an event',
  'read of an object that has left',
  'read overtaken by a snapshot',
  'late echo',
  'recovery copy',
  'recovery copy returned',
  'recovery copy expired',
  'replaced under an edit',
  'edit became redacted',
  'read-only path refused',
  'action inside a subscriber',
  'closed during a write',
  'closed during a read',
  'undo',
  'redo',
  'undo in conflict',
  'draft restored',
  'reload during a write',
  'lines merged',
] as const;

export type Counts = Record<string, number>;

export interface Violation {
  readonly rule: keyof typeof RULES;
  readonly detail: string;
}

/** Collects what one run finds. It never throws, because a subscriber's exception would be caught on the way. */
export class Verdict {
  violation: Violation | undefined;
  readonly counts: Counts = {};

  constructor(readonly trace?: (line: string) => void) {}

  fail(rule: Violation['rule'], detail: string): void {
    if (!this.violation) this.trace?.(`VIOLATION ${detail}`);
    this.violation ??= { rule, detail };
  }

  reach(
    path: (typeof HARD_PATHS)[number] | `${'outcome' | 'commit' | 'lastSave' | 'fault'} ${string}`,
  ): void {
    this.counts[path] = (this.counts[path] ?? 0) + 1;
  }
}
