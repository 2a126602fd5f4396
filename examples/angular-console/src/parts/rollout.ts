import { ChangeDetectionStrategy, Component, computed, input } from '@angular/core';
import { type DeepReadonly, rolledOut } from 'krm-rx';
import type { Deployment } from '../kinds';

@Component({
  selector: 'app-rollout',
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    @if (progress(); as it) {
      <span>{{ it.done ? 'Rolled out' : 'Rolling out' }}</span>
      <progress
        aria-label="Rollout"
        [max]="it.wanted * 2 || 1"
        [value]="it.done ? it.wanted * 2 || 1 : it.steps"
      ></progress>
      <span class="muted">{{ it.updated }} of {{ it.wanted }} updated, {{ it.available }} available</span>
    }
  `,
})
export class Rollout {
  readonly deployment = input<DeepReadonly<Deployment>>();

  protected readonly progress = computed(() => {
    const deployment = this.deployment();
    if (!deployment) return undefined;
    const { metadata, spec, status = {} } = deployment;
    const wanted = spec.replicas ?? 1;
    // Until the controller has seen this generation, its counts are about the last one.
    const seen = (status.observedGeneration ?? 0) >= (metadata.generation ?? 0);
    const updated = seen ? (status.updatedReplicas ?? 0) : 0;
    const available = status.availableReplicas ?? 0;
    const done = rolledOut(deployment);
    return { wanted, updated, available, done, steps: updated + Math.min(updated, available) };
  });
}
