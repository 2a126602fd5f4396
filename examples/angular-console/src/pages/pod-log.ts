import { ChangeDetectionStrategy, Component, computed, input, linkedSignal } from '@angular/core';
import { rxResource } from '@angular/core/rxjs-interop';
import { FormsModule } from '@angular/forms';
import { RouterLink } from '@angular/router';
import { type LogEvent, podLogs } from 'krm-rx';
import { injectCollection, injectKrm } from 'krm-rx/angular';
import { auditTime, scan } from 'rxjs';
import { PODS, type Pod } from '../kinds';

const MAX_LINES = 500;

interface Log {
  readonly lines: readonly string[];
  readonly status: string;
}

function withEvent(log: Log, event: LogEvent): Log {
  if (event.type === 'line') return { ...log, lines: [...log.lines, event.text].slice(-MAX_LINES) };
  if (event.type === 'ended') return { ...log, status: `Ended: ${event.reason.replaceAll('-', ' ')}` };
  return { ...log, status: event.type === 'live' ? 'Following' : event.error.message };
}

/** The last lines of a container's log, followed across its restarts. */
@Component({
  selector: 'app-pod-log',
  imports: [FormsModule, RouterLink],
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: { class: 'card' },
  template: `
    <header>
      <h2>Log of {{ name() }}</h2>
      <select aria-label="Container" [(ngModel)]="container">
        @for (name of containers(); track name) {
          <option [value]="name">{{ name }}</option>
        }
      </select>
      <span class="muted" role="status">{{ log.value()?.status ?? absence() }}</span>
      <a class="end" routerLink="/pods">Close</a>
    </header>
    <div class="log" role="log" tabindex="0">
      <pre>{{ log.value()?.lines?.join('\\n') }}</pre>
    </div>
  `,
})
export class PodLogPage {
  readonly namespace = input.required<string>();
  readonly name = input.required<string>();

  readonly #krm = injectKrm();
  readonly #found = injectCollection<Pod>(() => ({
    ...PODS,
    namespace: this.namespace(),
    name: this.name(),
  }));
  readonly #pod = computed(() => this.#found.objects().at(0));
  protected readonly absence = computed(() =>
    this.#found.status() === 'ready' && !this.#pod()
      ? 'There is no such Pod.'
      : this.#found.errors().at(0)?.error.message,
  );

  protected readonly containers = computed(() => {
    const { containers = [], initContainers = [] } = this.#pod()?.spec ?? {};
    return [...containers, ...initContainers].map(({ name }) => name);
  });
  protected readonly container = linkedSignal<string[], string | undefined>({
    source: this.containers,
    computation: (names, chosen) => names.find((name) => name === chosen?.value) ?? names.at(0),
  });

  /** `podLogs` follows one run of a container, so the stream starts again when this changes. */
  readonly #run = computed(
    () => {
      const [pod, container] = [this.#pod(), this.container()];
      const { containerStatuses = [], initContainerStatuses = [] } = pod?.status ?? {};
      const status = [...containerStatuses, ...initContainerStatuses].find(({ name }) => name === container);
      return pod && { pod, container, id: [pod.metadata.uid, container, status?.restartCount ?? 0].join() };
    },
    { equal: (a, b) => a?.id === b?.id },
  );

  protected readonly log = rxResource({
    params: this.#run,
    stream: ({ params: { pod, container } }) =>
      podLogs(this.#krm.source(PODS), pod, { container, follow: true, tailLines: MAX_LINES }).pipe(
        scan(withEvent, { lines: [], status: 'Loading…' }),
        auditTime(50),
      ),
  });
}
