import { ChangeDetectionStrategy, Component, computed, input } from '@angular/core';
import { RouterLink } from '@angular/router';
import { type DeepReadonly, formatSelector } from 'krm-rx';
import { injectCollection, injectQuery } from 'krm-rx/angular';
import { type Deployment, PODS, type Pod } from '../kinds';
import { summarize } from '../pod-summary';

/** The Pods that a Deployment's selector matches. */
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
        {{ pods.errors().at(0)?.error?.message ?? (first.synced() ? 'There are none.' : 'Loading…') }}
      </p>
    }
    @if (first.total() - rows().length; as more) {
      <p class="muted">And {{ more }} more.</p>
    }
  `,
})
export class DeploymentPods {
  readonly deployment = input.required<DeepReadonly<Deployment>>();

  protected readonly pods = injectCollection<Pod>(() => {
    const { metadata, spec } = this.deployment();
    return { ...PODS, namespace: metadata.namespace, labelSelector: formatSelector(spec.selector) };
  });
  protected readonly first = injectQuery(this.pods, () => ({ limit: 20 }));
  protected readonly rows = computed(() =>
    this.first.objects().map((pod) => ({ ...pod.metadata, ...summarize(pod) })),
  );
}
