import { Subscription } from 'rxjs';
import { autosave, commit } from '../../src/index.js';
import type { Form } from './form.js';
import { checkOutcome } from './oracles/state-checks.js';
import type { Write } from './oracles/write.js';
import type { Verdict } from './verdict.js';

/** The ways in which a form sends its draft, each with the checks of its outcome. */
export class Calls {
  #autosaving: Subscription | undefined;
  /** How many writes had been sent when autosave was last stopped. */
  #stoppedAfter: number | undefined;
  /** Takes the write of the `save()` that is being called. */
  #saving: ((write: Write) => void) | undefined;

  constructor(private readonly form: Form) {}

  get #verdict(): Verdict {
    return this.form.client.verdict;
  }

  get autosaving(): boolean {
    return this.#autosaving !== undefined;
  }

  /** Autosave that has been stopped goes on trying until a write is accepted. */
  get #mayBeFlushing(): boolean {
    if (this.#stoppedAfter === undefined) return false;
    return this.form.ledger.writes.slice(this.#stoppedAfter).every(({ heard }) => heard !== 200);
  }

  /** A write of this draft is leaving. */
  record(body): Write {
    const saving = this.#saving;
    this.#saving = undefined;
    if (!saving) this.form.look();
    const write = this.form.ledger.send(body, saving ? 'save' : 'workflow');
    write.underAutosave = this.autosaving;
    write.metAutosave = this.autosaving || (!saving && this.#mayBeFlushing);
    saving?.(write);
    return write;
  }

  request(call: 'save' | 'confirm'): void {
    const { client, state } = this.form;
    let write: Write | undefined;
    const blockedBy = call === 'save' && state.blockedBy;
    const writes = call === 'save' && state.canSave && state.phase === 'idle';
    if (call === 'save' && state.canSave && client.wire.owesRead(this.form.uid))
      this.#verdict.reach('read in place of a write');
    client.awaited++;
    if (writes && !client.storeClosed) this.#saving = (sent) => (write = sent);
    const outcome$ = this.form.editor[call]();
    this.#saving = undefined;
    outcome$.subscribe((outcome) => {
      client.awaited--;
      checkOutcome(this.form, outcome, write);
      if (blockedBy && outcome.type !== blockedBy)
        this.#verdict.fail('signals', `blockedBy was ${blockedBy}, and save() gave ${outcome.type}`);
    });
    this.form.look();
  }

  commit(): void {
    const request = this.form.requests.open('commit');
    this.form.client.awaited++;
    commit(this.form.editor).subscribe((outcome) => {
      this.form.client.awaited--;
      this.told('commit', outcome.type);
      if (this.form.client.forms.includes(this.form)) this.form.look();
      this.form.requests.close(request);
      this.form.outcomes.checkEnd(request, outcome);
    });
    this.form.look();
  }

  /** Starts autosave, or stops it. */
  toggleAutosave(): void {
    if (this.#autosaving) {
      this.#stoppedAfter = this.form.ledger.writes.length;
      return this.#autosaving.unsubscribe();
    }
    const request = this.form.requests.open('autosave');
    let completed = false;
    const stopped = (): void => {
      this.form.client.autosaving--;
      this.#autosaving = undefined;
      request.takesTyping = completed;
      for (const write of this.form.ledger.writes) write.underAutosave = false;
    };
    this.form.client.autosaving++;
    for (const write of this.form.ledger.unsettled()) write.metAutosave = true;
    const running = (this.#autosaving = new Subscription(stopped));
    running.add(
      autosave(this.form.editor).subscribe({
        next: (outcome) => {
          this.told('commit', outcome.type);
          this.form.outcomes.check(request, outcome);
        },
        complete: () => {
          completed = true;
          running.unsubscribe();
        },
      }),
    );
    this.form.look();
  }

  told(by: 'outcome' | 'commit', type: string): void {
    this.#verdict.reach(`${by} ${type}`);
    this.#verdict.trace?.(`client ${this.form.client.index} is told: ${by} ${type}`);
  }
}
