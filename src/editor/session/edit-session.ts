import {
  AsyncSubject,
  EMPTY,
  Observable,
  Subject,
  distinctUntilChanged,
  endWith,
  ignoreElements,
  map,
  of,
  switchMap,
  takeUntil,
  timer,
} from 'rxjs';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { withEdits } from '../../draft/draft.js';
import type { Draft, Edit } from '../../draft/edit.js';
import { changedEdits } from '../../draft/review.js';
import { Channel } from '../../store/emissions.js';
import type { StoreCore } from '../../store/store-core.js';
import { type Concluded, type Plan, planConfirm, planSave } from './decisions.js';
import { echoTimeoutToConfirm } from './echo-timeout-to-confirm.js';
import { IDLE, type Machine, edited, objectRemoved, serverChanged, submittedEdits } from './machine.js';
import type { Settings } from '../options.js';
import type { SaveOutcome } from '../outcome.js';
import { type MachineOwner, readFlow, writeFlow } from './save-flow.js';
import { type EditorState, isUnsaved, stateOf } from '../state.js';

// Long enough to come back from another page for it, short enough that deleted objects do not pile up.
const RECOVERY_COPY_MS = 900_000;

/** What a session needs from the editors that own it. */
export interface SessionHost {
  readonly core: StoreCore;
  readonly settings: Settings;
  changed(session: EditSession): void;
  /** The object is gone, and nobody has come back for the recovery copy. */
  expired(session: EditSession): void;
}

/** Owns the draft and the save state machine of one UID. */
export class EditSession implements MachineOwner {
  readonly uid: string;
  readonly core: StoreCore;
  readonly state$: Observable<EditorState>;
  readonly outcome$: Observable<SaveOutcome>;
  readonly closed$: Observable<unknown>;
  machine: Machine;
  state: EditorState;
  closed = false;

  readonly #host: SessionHost;
  readonly #states: Channel<EditorState>;
  readonly #outcomes: Channel<SaveOutcome>;
  readonly #machines$ = new Subject<Machine>();

  constructor(host: SessionHost, object: KrmObject) {
    const { core, settings } = (this.#host = host);
    this.uid = object.metadata.uid;
    this.core = core;
    const draft = { policy: settings.policy, server: object, redacted: [], edits: [], value: object };
    this.machine = { settings, draft, progress: IDLE, doubted: [], live: false, causes: [], notKept: [] };
    this.state = stateOf(this.machine);
    this.#states = new Channel(core.queue, () => this.state);
    this.#outcomes = new Channel(core.queue);
    this.state$ = this.#attended(this.#states);
    this.outcome$ = this.#attended(this.#outcomes);
    this.closed$ = this.#machines$.pipe(ignoreElements(), endWith(true));

    this.#machines$.pipe(echoTimeoutToConfirm(settings.echoWaitMs), takeUntil(this.closed$)).subscribe(() => {
      if (settings.autoConfirm) this.confirm();
      else
        this.update({
          ...this.machine,
          progress: { phase: 'unconfirmed', receipt: this.machine.progress.receipt },
        });
    });
    this.#machines$
      .pipe(
        map((machine) => this.#lifetimeMs(machine)),
        distinctUntilChanged(),
        switchMap((lifetimeMs) => (lifetimeMs === undefined ? EMPTY : timer(lifetimeMs))),
        takeUntil(this.closed$),
      )
      .subscribe(() => host.expired(this));
  }

  /** Brings the machine up to date with the store. */
  follow(): void {
    const { table, live } = this.core;
    const row = table.rows.get(this.uid);
    const machine = { ...this.machine, live };
    this.update(
      row
        ? serverChanged(machine, { server: row.object, redacted: row.redacted })
        : objectRemoved(machine, table.uidOf(machine.draft.server.metadata)),
    );
  }

  /** Applies a person's action. It works after `close()` too, so that typing is never refused. */
  edit(action: (draft: Draft, submitted: readonly Edit[]) => Draft): void {
    this.#show(edited(this.machine, action(this.machine.draft, submittedEdits(this.machine))));
  }

  discard(): void {
    this.#show({ ...this.machine, draft: withEdits(this.machine.draft, []), causes: [], notKept: [] });
  }

  /** Saves the draft, or `part`, which must stand on the same server object. */
  save(part?: Draft): Observable<SaveOutcome> {
    return this.#run(planSave(this.machine), part);
  }

  confirm(): Observable<SaveOutcome> {
    return this.#run(planConfirm(this.machine));
  }

  update(machine: Machine): void {
    if (!this.closed) this.#show(machine);
  }

  conclude(machine: Concluded): SaveOutcome {
    this.core.queue.batch(() => {
      this.update(machine);
      this.#outcomes.emit(machine.outcome);
    });
    return machine.outcome;
  }

  close(): void {
    this.update({ ...this.machine, live: false });
    this.closed = true;
    this.#machines$.complete();
    this.#states.complete();
    this.#outcomes.complete();
  }

  /** Starts a plan at once, and returns a replay of its outcome, so that no subscriber can repeat it. */
  #run(plan: Plan, part = this.machine.draft): Observable<SaveOutcome> {
    const { queue } = this.core;
    const replay$ = new AsyncSubject<SaveOutcome>();
    const start = (): Observable<SaveOutcome> => {
      if (plan === 'write') return writeFlow(this, { ...part, edits: changedEdits(part) });
      if (plan === 'read') return readFlow(this);
      return of(this.conclude({ ...this.machine, outcome: { type: plan } }));
    };
    queue.batch(() =>
      start().subscribe((outcome) =>
        queue.push(() => {
          replay$.next(outcome);
          replay$.complete();
        }),
      ),
    );
    return replay$.asObservable();
  }

  #show(machine: Machine): void {
    this.core.queue.batch(() => {
      const previous = this.state;
      this.machine = machine;
      this.state = stateOf(machine, previous);
      if (this.state !== previous) this.#states.emit(this.state);
      this.#machines$.next(machine);
      this.#host.changed(this);
    });
  }

  /** How long the session may stay as it is, or `undefined` for as long as it likes. */
  #lifetimeMs(machine: Machine): number | undefined {
    if (!machine.removed || this.#states.observed || this.#outcomes.observed) return undefined;
    return isUnsaved(machine) ? RECOVERY_COPY_MS : 0;
  }

  /** A channel's values. Each subscriber that comes or goes has the session's lifetime looked at again. */
  #attended<T>(channel: Channel<T>): Observable<T> {
    return new Observable<T>((subscriber) => {
      channel.values$.subscribe(subscriber);
      this.#machines$.next(this.machine);
      return () => this.#machines$.next(this.machine);
    });
  }
}
