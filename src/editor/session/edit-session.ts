import { AsyncSubject, Observable, Subject, endWith, ignoreElements, of, takeUntil } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import type { Draft } from '../../draft/draft.js';
import { type Review, reviewAfterTyping, reviewOf } from '../../draft/review.js';
import { Channel } from '../../store/emissions.js';
import type { StoreCore } from '../../store/store-core.js';
import type { Settings } from '../options.js';
import type { Blocker, SaveOutcome } from '../outcome.js';
import { type EditorState, stateOf } from '../state.js';
import { type Action, type Batch, emptyBatch, replayedOn, withAction } from './batch.js';
import type { SessionEvent, Transition } from './events.js';
import { reduce } from './reduce.js';
import { type Requester, startRead, startWrite } from './requests.js';
import { type SessionState, initialState, phaseOf, readBlocker, saveBlocker } from './session-state.js';
import { landingTimeouts, readDue } from './timers.js';

// A write in flight runs on after close(), and only its caller hears of it. Typing is never refused.
const AFTER_CLOSE: readonly SessionEvent['type'][] = ['edited', 'commit-started', 'commit-ended'];

/** Holds the state of one UID, and runs the requests and timers that it calls for. */
export class EditSession implements Requester {
  readonly uid: string;
  readonly core: StoreCore;
  /** Each event, in the middle of its dispatch and before any request that follows it. Do not dispatch from here. */
  readonly transitions$: Observable<Transition>;
  /** The state now and after each event, at a moment when it is safe to act. By then `current` may be further. */
  readonly states$: Observable<SessionState>;
  readonly state$: Observable<EditorState>;
  readonly outcome$: Observable<SaveOutcome>;
  /** Emits when a subscriber of `state$` or `outcome$` has come or gone. */
  readonly audience$: Observable<void>;
  readonly closed$: Observable<unknown>;

  readonly #transitions$ = new Subject<Transition>();
  readonly #audience$ = new Subject<void>();
  readonly #states: Channel<SessionState>;
  readonly #editorStates: Channel<EditorState>;
  readonly #outcomes: Channel<SaveOutcome>;
  #current: SessionState;
  #review: Review;
  #shown: EditorState;
  #batch: Batch | undefined;
  #closed = false;

  constructor(core: StoreCore, settings: Settings, object: KrmObject) {
    this.uid = object.metadata.uid;
    this.core = core;
    this.#current = initialState(settings, object);
    this.#review = reviewOf(this.#current.draft);
    this.#shown = stateOf(this.#current, this.#review);
    this.#states = new Channel(core.queue, () => this.#current);
    this.#editorStates = new Channel(core.queue, () => this.#shown);
    this.#outcomes = new Channel(core.queue);
    this.transitions$ = this.#transitions$.asObservable();
    this.audience$ = this.#audience$.asObservable();
    this.states$ = this.#states.values$;
    this.state$ = this.#counted(this.#editorStates);
    this.outcome$ = this.#counted(this.#outcomes);
    this.closed$ = this.transitions$.pipe(ignoreElements(), endWith(true));

    this.transitions$.pipe(readDue(settings.echoWaitMs), takeUntil(this.closed$)).subscribe(() => {
      if (settings.autoConfirm) this.confirm();
      else this.dispatch({ type: 'echo-timed-out' });
    });
    this.transitions$.pipe(landingTimeouts()).subscribe((event) => this.dispatch(event));
  }

  get current(): SessionState {
    return this.#current;
  }

  /** The person's draft, with the edits of a batch that is under way. */
  get draft(): Draft {
    return this.#batch ? replayedOn(this.#current.draft, this.#batch).draft : this.#current.draft;
  }

  /** What an editor shows, with the edits of a batch that is under way. */
  get state(): EditorState {
    if (!this.#batch) return this.#shown;
    const after = reduce(this.#current, { type: 'edited', draft: this.draft, reverted: [] });
    return stateOf(after, reviewAfterTyping(after.draft, this.#review), this.#shown);
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** True while somebody is subscribed to `state$` or `outcome$`. */
  get observed(): boolean {
    return this.#editorStates.observed || this.#outcomes.observed;
  }

  /** The one way in which the state changes. */
  dispatch(event: SessionEvent): void {
    if (this.#closed && !AFTER_CLOSE.includes(event.type)) return;
    this.core.queue.batch(() => {
      const [before, shown] = [this.#current, this.#shown];
      const after = (this.#current = reduce(before, event));
      this.#review = (event.type === 'edited' ? reviewAfterTyping : reviewOf)(after.draft, this.#review);
      this.#shown = stateOf(after, this.#review, shown);
      if (this.#shown !== shown) this.#editorStates.emit(this.#shown);
      this.#states.emit(after);
      this.#transitions$.next({ before, event, after });
    });
  }

  conclude(event: SessionEvent): SaveOutcome {
    if (this.#closed) return reduce(this.#current, event).outcome as SaveOutcome;
    return this.core.queue.batch(() => {
      this.dispatch(event);
      const outcome = this.#current.outcome as SaveOutcome;
      this.#outcomes.emit(outcome);
      return outcome;
    });
  }

  /** Applies a person's action, at once or as part of the batch that is under way. */
  edit(action: Action): void {
    this.batch(() => {
      this.#batch &&= withAction(replayedOn(this.#current.draft, this.#batch), action);
    });
  }

  /** Makes the actions of `work` one event, or none if it throws. */
  batch<Result>(work: () => Result): Result {
    const outer = this.#batch;
    return this.core.queue.batch(() => {
      this.#batch ??= emptyBatch(this.#current.draft);
      try {
        const result = work();
        if (!outer) this.#endBatch(this.#batch);
        return result;
      } catch (error) {
        this.#batch = outer;
        throw error;
      }
    });
  }

  /** Runs `work` now, or at the end of the batch that is under way. */
  outsideBatch(work: () => void): void {
    if (this.#batch) this.core.queue.push(work);
    else work();
  }

  /** Throws inside a batch, whose edits may yet be taken back. */
  checkNotInBatch(call: string): void {
    if (this.#batch) throw new KrmError('INVALID_ARGUMENT', `Call ${call} after batch(), not inside it.`);
  }

  /** Saves the draft, or the part of it that a commit was asked to, or makes the read that is owed. */
  save(part?: Draft): Observable<SaveOutcome> {
    this.checkNotInBatch('save()');
    const state = this.#current;
    return this.#run(saveBlocker(state), () =>
      phaseOf(state) === 'idle' ? startWrite(this, part) : startRead(this),
    );
  }

  confirm(): Observable<SaveOutcome> {
    return this.#run(readBlocker(this.#current), () => startRead(this));
  }

  close(): void {
    this.core.queue.batch(() => {
      this.dispatch({ type: 'closed' });
      this.#closed = true;
      this.#transitions$.complete();
      for (const channel of [this.#editorStates, this.#states, this.#outcomes]) channel.complete();
    });
  }

  #endBatch(batch: Batch): void {
    this.#batch = undefined;
    const { draft, actions } = replayedOn(this.#current.draft, batch);
    const reverted = actions.flatMap(({ reverts }) => (reverts ? [reverts] : []));
    this.dispatch({ type: 'edited', draft, reverted });
  }

  /** Starts a request at once, and returns a replay of its outcome, so that no subscriber can repeat it. */
  #run(blocker: Blocker | undefined, request: () => Observable<SaveOutcome>): Observable<SaveOutcome> {
    const { queue } = this.core;
    const replay$ = new AsyncSubject<SaveOutcome>();
    queue.batch(() => {
      const outcome$ = blocker ? of(this.conclude({ type: 'call-blocked', by: blocker })) : request();
      outcome$.subscribe((outcome) =>
        queue.push(() => {
          replay$.next(outcome);
          replay$.complete();
        }),
      );
    });
    return replay$.asObservable();
  }

  #counted<T>(channel: Channel<T>): Observable<T> {
    return new Observable<T>((subscriber) => {
      channel.values$.subscribe(subscriber);
      this.#audience$.next();
      return () => this.#audience$.next();
    });
  }
}
