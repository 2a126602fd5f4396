import { ChangeDetectionStrategy, Component, computed, input, linkedSignal } from '@angular/core';
import { FormsModule } from '@angular/forms';
import { type CommitOutcome, type DeepReadonly, type ScaleOutcome, commit, scaleObject } from 'krm-rx';
import { injectCan, injectEditor, injectKrm } from 'krm-rx/angular';
import { type MonoTypeOperatorFunction, filter } from 'rxjs';
import { DEPLOYMENTS, type Deployment } from '../kinds';

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

/** Restart and Scale, which act at once and send nothing of the page's draft. */
@Component({
  selector: 'app-deployment-actions',
  imports: [FormsModule],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <button [disabled]="!mayRestart() || action.blockedBy() !== 'unchanged'" (click)="restart()">
      Restart
    </button>
    <input
      type="number"
      min="0"
      required
      aria-label="Scale to"
      [disabled]="!mayScale()"
      [(ngModel)]="count"
    />
    <button [disabled]="!mayScale() || !isCount()" (click)="scale()">Scale</button>
    <p role="status" class="muted">{{ denial() ?? result() }}</p>
  `,
})
export class DeploymentActions {
  readonly deployment = input.required<DeepReadonly<Deployment>>();

  readonly #krm = injectKrm();
  readonly #uid = computed(() => this.deployment().metadata.uid);
  readonly #replicas = computed(() => this.deployment().spec.replicas);
  readonly #scope = computed(() => {
    const { namespace, name } = this.deployment().metadata;
    return { ...DEPLOYMENTS, namespace, name };
  });

  protected readonly action = injectEditor<Deployment>(this.#scope, { draft: 'private' });
  protected readonly mayRestart = injectCan(() => ({ ...this.#scope(), verb: 'patch' }));
  protected readonly mayScale = injectCan(() => ({ ...this.#scope(), verb: 'patch', subresource: 'scale' }));
  protected readonly denial = computed(() =>
    this.mayRestart.answer()?.type === 'denied' && this.mayScale.answer()?.type === 'denied'
      ? 'Your role allows neither.'
      : undefined,
  );

  /** It follows the Deployment's replicas, unless another number has been typed. */
  protected readonly count = linkedSignal<{ uid: string | undefined; replicas: number }, number>({
    source: () => ({ uid: this.#uid(), replicas: this.#replicas() ?? 1 }),
    computation: ({ uid, replicas }, before) =>
      before && before.source.uid === uid && before.value !== before.source.replicas
        ? before.value
        : replicas,
  });
  protected readonly isCount = computed(
    () => Number.isInteger(this.count()) && this.count() >= 0 && this.count() < 2 ** 31,
  );
  protected readonly result = linkedSignal({ source: this.#uid, computation: () => '' });

  protected restart(): void {
    this.action.set(['spec', 'template', 'metadata', 'annotations', RESTARTED_AT], new Date().toISOString());
    commit(this.action)
      .pipe(this.#whileShown())
      .subscribe((outcome) => {
        this.action.discard();
        this.result.set(outcome.type === 'committed' ? 'Restarted.' : failure(outcome));
      });
  }

  protected scale(): void {
    scaleObject(this.#krm.source(this.#scope()), this.deployment(), this.count())
      .pipe(this.#whileShown())
      .subscribe((outcome) => this.result.set(outcome.type === 'saved' ? 'Scaled.' : failure(outcome)));
  }

  /** Drops an outcome that arrives after the page has turned to another Deployment. */
  #whileShown<Outcome>(): MonoTypeOperatorFunction<Outcome> {
    const uid = this.#uid();
    return filter(() => this.#uid() === uid);
  }
}

function failure(outcome: CommitOutcome<Deployment> | ScaleOutcome): string {
  if (outcome.type === 'unknown') return 'The answer was lost, so it may have been done.';
  if (outcome.type === 'refused') return `Refused: ${outcome.error.message}`;
  return 'Not done: the Deployment or the connection changed meanwhile.';
}
