import { ChangeDetectionStrategy, Component, computed, input } from '@angular/core';
import { RouterLink } from '@angular/router';
import { type DeepReadonly, type Resource, byOwner, formatSelector } from 'krm-rx';
import { injectCollection, injectQuery } from 'krm-rx/angular';
import { type Deployment, PODS, type Pod, REPLICA_SETS } from '../kinds';
import { summarize } from '../pod-summary';

function ownedByOneOf(owners: readonly Resource[]): (object: Resource) => boolean {
  const uids = new Set(owners.map(({ metadata }) => metadata?.uid));
  return (object) => byOwner(object).some((uid) => uids.has(uid));
}

/** A Deployment's Pods: those that its ReplicaSets own. Its selector can match others too, such as a canary's. */
@Component({
  selector: 'app-deployment-pods',
  imports: [RouterLink],
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: { class: 'card', role: 'region', 'aria-label': 'Its Pods' },
  template: `
    <header>
      <h2>Pods</h2>
      <ng-content />
    </header>
    @for (row of rows(); track row.uid) {
      <p class="pod">
        <a class="mono" [routerLink]="['/pods', row.namespace, row.name]">{{ row.name }}</a>
        <span class="badge end" [class]="row.tone">{{ row.status }}</span>
        <span class="muted">{{ row.ready }}/{{ row.containers }}</span>
      </p>
    } @empty {
      <p class="muted">
        {{ absence() }}
      </p>
    }
    @if (first.total() - rows().length; as more) {
      <p class="muted">And {{ more }} more.</p>
    }
  `,
})
export class DeploymentPods {
  readonly deployment = input.required<DeepReadonly<Deployment>>();

  readonly #selected = computed(() => {
    const { metadata, spec } = this.deployment();
    return { namespace: metadata.namespace, labelSelector: formatSelector(spec.selector) };
  });
  readonly #sets = injectCollection(() => ({ ...REPLICA_SETS, ...this.#selected() }));
  readonly #pods = injectCollection<Pod>(() => ({ ...PODS, ...this.#selected() }));
  protected readonly first = injectQuery(this.#pods, () => {
    const own = this.#sets.objects().filter(ownedByOneOf([this.deployment()]));
    return { where: ownedByOneOf(own), limit: 20 };
  });
  protected readonly absence = computed(() => {
    const [failure] = [...this.#pods.errors(), ...this.#sets.errors()];
    const isKnown = this.first.synced() && this.#sets.status() === 'ready';
    return failure?.error.message ?? (isKnown ? 'There are none.' : 'Loading…');
  });
  protected readonly rows = computed(() =>
    this.first.objects().map((pod) => ({ ...pod.metadata, ...summarize(pod) })),
  );
}
