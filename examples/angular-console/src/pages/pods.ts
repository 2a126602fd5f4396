import { ScrollingModule } from '@angular/cdk/scrolling';
import { DecimalPipe } from '@angular/common';
import { ChangeDetectionStrategy, Component, computed, signal } from '@angular/core';
import { FormsModule } from '@angular/forms';
import type { DeepReadonly } from 'krm-rx';
import { injectCollection } from 'krm-rx/angular';
import { PODS, type Pod } from '../kinds';
import { LiveBadge } from '../parts/live-badge';

const COLUMNS = ['name', 'namespace', 'status', 'ready', 'restarts', 'node'] as const;
type Column = (typeof COLUMNS)[number];
type Row = ReturnType<typeof describe>;

function describe({ metadata, spec, status }: DeepReadonly<Pod>) {
  const containers = status?.containerStatuses ?? [];
  const waiting = containers.find(({ state }) => state?.waiting)?.state?.waiting?.reason;
  const state = metadata.deletionTimestamp ? 'Terminating' : (waiting ?? status?.phase ?? 'Pending');
  const { uid, name, namespace = '' } = metadata;
  const node = spec.nodeName ?? '';
  return {
    uid,
    name,
    namespace,
    node,
    status: state,
    tone: /Running|Succeeded/.test(state) ? 'good' : /BackOff|Err|Failed/.test(state) ? 'bad' : 'busy',
    ready: `${containers.filter(({ ready }) => ready).length}/${spec.containers.length}`,
    restarts: containers.reduce((sum, { restartCount }) => sum + restartCount, 0),
    text: [name, namespace, state, node].join(' ').toLowerCase(),
  };
}

// A Pod that did not change keeps its identity, so it is described only once.
const described = new WeakMap<object, Row>();

function rowOf(pod: DeepReadonly<Pod>): Row {
  if (!described.has(pod)) described.set(pod, describe(pod));
  return described.get(pod) as Row;
}

@Component({
  selector: 'app-pods',
  imports: [DecimalPipe, FormsModule, LiveBadge, ScrollingModule],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <header>
      <h1>Pods</h1>
      <app-live-badge [live]="pods.live()" [error]="pods.errors().at(0)?.error" (retry)="pods.reconnect()" />
      <span class="muted end">{{ rows().length | number }} of {{ pods.objects().length | number }}</span>
      <input
        type="search"
        aria-label="Filter"
        placeholder="Name, namespace, status or node"
        [(ngModel)]="filter"
      />
    </header>
    <div class="card table" role="table" aria-label="Pods" [attr.aria-rowcount]="rows().length + 1">
      <div role="row">
        @for (column of columns; track column) {
          <span role="columnheader" [attr.aria-sort]="sort().column === column ? sort().order : null">
            <button (click)="sortBy(column)">{{ column }}</button>
          </span>
        }
      </div>
      <cdk-virtual-scroll-viewport
        role="rowgroup"
        itemSize="36"
        minBufferPx="400"
        maxBufferPx="800"
        tabindex="0"
      >
        <div
          *cdkVirtualFor="let row of rows(); trackBy: uidOf; let index = index"
          role="row"
          [attr.aria-rowindex]="index + 2"
        >
          <span role="cell" class="mono">{{ row.name }}</span>
          <span role="cell">{{ row.namespace }}</span>
          <span role="cell"
            ><span class="badge" [class]="row.tone">{{ row.status }}</span></span
          >
          <span role="cell">{{ row.ready }}</span>
          <span role="cell">{{ row.restarts }}</span>
          <span role="cell" class="muted">{{ row.node }}</span>
        </div>
      </cdk-virtual-scroll-viewport>
    </div>
  `,
})
export class PodsPage {
  protected readonly columns = COLUMNS;
  protected readonly pods = injectCollection<Pod>(() => PODS);
  protected readonly filter = signal('');
  protected readonly sort = signal({ column: 'name' as Column, order: 'ascending' });

  protected readonly rows = computed(() => {
    const words = this.filter().toLowerCase().split(/\s+/);
    const { column, order } = this.sort();
    const sign = order === 'ascending' ? 1 : -1;
    return this.pods
      .objects()
      .map(rowOf)
      .filter((row) => words.every((word) => row.text.includes(word)))
      .sort((a, b) => (a[column] === b[column] ? 0 : a[column] < b[column] ? -sign : sign));
  });

  protected readonly uidOf = (_: number, row: Row) => row.uid;

  protected sortBy(column: Column): void {
    this.sort.update((sort) => ({
      column,
      order: sort.column === column && sort.order === 'ascending' ? 'descending' : 'ascending',
    }));
  }
}
