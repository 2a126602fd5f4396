import { DecimalPipe } from '@angular/common';
import { ChangeDetectionStrategy, Component, computed, signal } from '@angular/core';
import { toObservable, toSignal } from '@angular/core/rxjs-interop';
import { FormsModule } from '@angular/forms';
import { RouterLink, RouterOutlet } from '@angular/router';
import type { DeepReadonly } from 'krm-rx';
import { injectCollection, injectQuery } from 'krm-rx/angular';
import { debounceTime } from 'rxjs';
import { PODS, type Pod } from '../kinds';
import { LiveBadge } from '../parts/live-badge';
import { summarize } from '../pod-summary';

const ROW_PX = 36;
const ROWS_ABOVE = 15;

/** The columns, each with what it is sorted by. */
const SORT_KEYS = {
  name: (pod: DeepReadonly<Pod>) => pod.metadata.name,
  namespace: (pod: DeepReadonly<Pod>) => pod.metadata.namespace,
  status: (pod: DeepReadonly<Pod>) => summarize(pod).status,
  ready: (pod: DeepReadonly<Pod>) => summarize(pod).ready,
  restarts: (pod: DeepReadonly<Pod>) => summarize(pod).restarts,
  node: (pod: DeepReadonly<Pod>) => pod.spec.nodeName,
};
type Column = keyof typeof SORT_KEYS;

function rowOf(pod: DeepReadonly<Pod>) {
  const { uid, name, namespace } = pod.metadata;
  return { uid, name, namespace, node: pod.spec.nodeName, ...summarize(pod) };
}

function matches(pod: DeepReadonly<Pod>, words: string[]): boolean {
  const { metadata, spec } = pod;
  const text = [metadata.name, metadata.namespace, summarize(pod).status, spec.nodeName]
    .join(' ')
    .toLowerCase();
  return words.every((word) => text.includes(word));
}

/** Every Pod. The query keeps them filtered and in order, and gives only the rows around those in view. */
@Component({
  selector: 'app-pods',
  imports: [DecimalPipe, FormsModule, LiveBadge, RouterLink, RouterOutlet],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <header>
      <h1>Pods</h1>
      <app-live-badge [live]="pods.live()" [error]="pods.errors().at(0)?.error" (retry)="pods.reconnect()" />
      <span class="muted end">{{ query.total() | number }} found</span>
      <input
        type="search"
        aria-label="Filter"
        placeholder="Name, namespace, status or node"
        [(ngModel)]="filter"
      />
    </header>
    <div class="card table" role="table" aria-label="Pods" [attr.aria-rowcount]="query.total() + 1">
      <div role="row">
        @for (column of columns; track column) {
          <span role="columnheader" [attr.aria-sort]="sort().column === column ? sort().order : null">
            <button (click)="sortBy(column)">{{ column }}</button>
          </span>
        }
      </div>
      <div #body role="rowgroup" tabindex="0" (scroll)="scrollTop.set(body.scrollTop)">
        <div [style.height.px]="query.total() * rowPx" [style.padding-top.px]="top()">
          @for (row of rows(); track row.uid) {
            <div role="row" [attr.aria-rowindex]="offset() + $index + 2">
              <span role="cell" class="mono"
                ><a [routerLink]="[row.namespace, row.name]">{{ row.name }}</a></span
              >
              <span role="cell">{{ row.namespace }}</span>
              <span role="cell"
                ><span class="badge" [class]="row.tone">{{ row.status }}</span></span
              >
              <span role="cell">{{ row.ready }}/{{ row.containers }}</span>
              <span role="cell">{{ row.restarts }}</span>
              <span role="cell" class="muted">{{ row.node }}</span>
            </div>
          }
        </div>
      </div>
    </div>
    <router-outlet />
  `,
})
export class PodsPage {
  protected readonly columns = Object.keys(SORT_KEYS) as Column[];
  protected readonly rowPx = ROW_PX;
  protected readonly pods = injectCollection<Pod>(() => PODS);
  protected readonly filter = signal('');
  protected readonly sort = signal({ column: 'name' as Column, order: 'ascending' });
  protected readonly scrollTop = signal(0);
  protected readonly offset = computed(() => Math.max(0, Math.floor(this.scrollTop() / ROW_PX) - ROWS_ABOVE));

  // A new function looks at every Pod again, so it is made only when the search changes.
  readonly #search = toSignal(toObservable(this.filter).pipe(debounceTime(150)), { initialValue: '' });
  readonly #where = computed(() => {
    const words = this.#search().toLowerCase().match(/\S+/g);
    return words ? (pod: DeepReadonly<Pod>) => matches(pod, words) : undefined;
  });

  protected readonly query = injectQuery(this.pods, () => ({
    where: this.#where(),
    orderBy: SORT_KEYS[this.sort().column],
    descending: this.sort().order === 'descending',
    offset: this.offset(),
    limit: Math.ceil(screen.height / ROW_PX) + 2 * ROWS_ABOVE,
  }));
  protected readonly rows = computed(() => this.query.objects().map(rowOf));
  // After a search with fewer matches, the padding must not hold the table open.
  protected readonly top = computed(() => Math.min(this.offset(), this.query.total()) * ROW_PX);

  protected sortBy(column: Column): void {
    this.sort.update((sort) => ({
      column,
      order: sort.column === column && sort.order === 'ascending' ? 'descending' : 'ascending',
    }));
  }
}
