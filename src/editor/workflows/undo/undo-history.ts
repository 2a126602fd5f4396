import { type Observable, asyncScheduler } from 'rxjs';
import { refuseNearMisses } from '../../../api/near-miss.js';
import { checkNumbers } from '../../../api/options.js';
import type { Draft } from '../../../draft/draft.js';
import { equal } from '../../../json/equal.js';
import { Channel } from '../../../store/emissions.js';
import { type Editor, sessionOf } from '../../editor.js';
import type { Transition } from '../../session/events.js';
import { type EditorHolder, isHolder, viewOfHeld } from '../editor-holder.js';
import { type Saved, asSaved, savedBy } from './as-saved.js';
import { type Step, joined, stepBetween, withMerges } from './step.js';
import { askedWithout, takeBack } from './take-back.js';

/** Options of `undoHistory`. */
export interface UndoOptions {
  /** How long typing in one field may pause and still be one step. With 0, each edit is a step. Default 1,000. */
  readonly burstMs?: number | undefined;
  /** How many steps are remembered, in memory only. Default 100. */
  readonly maxSteps?: number | undefined;
}

/** Which of the two buttons to enable. */
export interface UndoState {
  readonly canUndo: boolean;
  readonly canRedo: boolean;
}

/** The steps that a person has taken in one draft. */
export interface UndoHistory {
  /** The state now. */
  readonly state: UndoState;
  /** The state now and after each change. It completes when the history or the editors close. */
  readonly state$: Observable<UndoState>;
  /** Takes back the latest step. One that the server has taken back already is passed over. */
  undo(): void;
  /** Takes back the latest undo. Any other edit ends what can be redone. */
  redo(): void;
  /** Forgets all steps. Until then, the history keeps a recovery copy from expiring. */
  close(): void;
}

/**
 * Records the edits that are made to an editor's draft from now on, so that they can be undone. Undo takes back
 * only what the step changed, and keeps what the server has done since.
 *
 * A step is one edit, rename, `batch`, `revert`, `keepLocal` or `discard`, or a burst of typing in one field.
 *
 * - Undoing an unsaved step ends the edit, and the field shows the server's latest value. A `commit` that is still
 *   waiting gives the step up too.
 * - Undoing a step that is being saved is typing during a save, so `lateTyping` applies.
 * - Undoing a saved step makes a new edit, which is a conflict if somebody has changed that field meanwhile.
 *
 * @example
 * ```ts
 * import { type Editor, undoHistory } from 'krm-rx';
 *
 * declare const editor: Editor;
 * declare const button: HTMLButtonElement;
 *
 * const history = undoHistory(editor);
 * history.state$.subscribe(({ canUndo }) => (button.disabled = !canUndo));
 * button.onclick = () => history.undo();
 * ```
 */
export function undoHistory<T>(editor: Editor<T> | EditorHolder<T>, options: UndoOptions = {}): UndoHistory {
  refuseNearMisses('the options of undoHistory', options, { burstMs: 'number', maxSteps: 'number' });
  const { burstMs = 1000, maxSteps = 100 } = options;
  checkNumbers({ burstMs });
  checkNumbers({ maxSteps }, 1);
  if (isHolder(editor)) return historyOfHeld(editor, options);
  const session = sessionOf(editor);
  const { queue } = session.core;

  const steps = { undo: [] as Step[], redo: [] as Step[] };
  let state: UndoState = Object.freeze({ canUndo: false, canRedo: false });
  const states = new Channel(queue, () => state);
  /** The draft that the latest undo or redo made, whose transition is no new step. */
  let own: Draft | undefined;
  let saves: Saved[] = [];
  let burstEndsAt = -Infinity;

  const announce = (): void => {
    const next = { canUndo: steps.undo.length > 0, canRedo: steps.redo.length > 0 };
    if (!equal(state, next)) states.emit((state = Object.freeze(next)));
  };

  const record = (transition: Transition): void => {
    const { before, event, after } = transition;
    saves = [...saves, ...savedBy(transition)].slice(-maxSteps);
    const rewrite = asSaved(transition);
    for (const stack of ['undo', 'redo'] as const)
      steps[stack] = withMerges(rewrite ? steps[stack].map(rewrite) : steps[stack], transition);
    if (event.type !== 'edited' || event.draft === own) return;
    const step = stepBetween(before, after.draft);
    if (!step) return;

    const now = asyncScheduler.now();
    // `setSecretValue` reverts one place to type into another. Its new mark tells it from a plain revert.
    const isRevert = event.reverted.length > 0 && !after.draft.typed.some(isNewIn(before.draft));
    const last = !isRevert && now < burstEndsAt ? steps.undo.at(-1) : undefined;
    const burst = last && joined(after.draft, last, step);
    burstEndsAt = isRevert ? -Infinity : now + burstMs;
    steps.undo = [...(burst ? steps.undo.slice(0, -1) : steps.undo), burst ?? step].slice(-maxSteps);
    steps.redo = [];
    announce();
  };

  const move = (from: 'undo' | 'redo', to: 'undo' | 'redo'): void => {
    session.checkNotInBatch(`${from}()`);
    queue.batch(() => {
      burstEndsAt = -Infinity;
      for (let step = steps[from].pop(); step; step = steps[from].pop()) {
        const next = takeBack(session.draft, step, saves);
        const reverse = stepBetween(session.current, next);
        if (!reverse) continue;
        steps[to].push(reverse);
        own = next;
        // A redo is later typing, which a waiting commit leaves out.
        const commits = from === 'undo' ? session.current.commits : [];
        session.edit({ apply: () => next });
        for (const { ticket, asked } of commits) {
          if (!step.tickets.includes(ticket))
            session.dispatch({ type: 'commit-narrowed', ticket, asked: askedWithout(asked, step) });
        }
        break;
      }
      announce();
    });
  };

  // An audience keeps the session of an object that has left a selector, so that the steps apply when it returns.
  const listening = session.state$.subscribe();
  const close = (): void =>
    queue.batch(() => {
      listening.unsubscribe();
      Object.assign(steps, { undo: [], redo: [] });
      saves = [];
      announce();
      states.complete();
    });
  listening.add(session.transitions$.subscribe({ next: record, complete: close }));

  return {
    get state() {
      return state;
    },
    state$: states.values$,
    undo: () => move('undo', 'redo'),
    redo: () => move('redo', 'undo'),
    close,
  };
}

function isNewIn({ typed }: Draft): (mark: Draft['typed'][number]) => boolean {
  const known = new Set(typed);
  return (mark) => !known.has(mark);
}

/** The history of whichever editor is held. */
function historyOfHeld<T>(holder: EditorHolder<T>, options: UndoOptions): UndoHistory {
  const held = viewOfHeld<T, UndoState, UndoHistory>(holder, {
    open: (editor) => undoHistory(editor, options),
    idle: Object.freeze({ canUndo: false, canRedo: false }),
  });
  return {
    get state() {
      return held.state;
    },
    state$: held.state$,
    undo: () => held.current()?.undo(),
    redo: () => held.current()?.redo(),
    close: () => held.close(),
  };
}
