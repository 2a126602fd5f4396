import { ChangeDetectionStrategy, Component, input, output } from '@angular/core';
import type { KrmError } from 'krm-rx';

@Component({
  selector: 'app-live-badge',
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: { role: 'status' },
  template: `
    @if (error(); as error) {
      <span class="badge bad">{{ error.message }}</span>
      <button class="plain" (click)="retry.emit()">Retry now</button>
    } @else {
      <span class="badge" [class]="live() ? 'good' : 'busy'">{{ live() ? 'Live' : 'Connecting' }}</span>
    }
  `,
})
export class LiveBadge {
  readonly live = input.required<boolean>();
  readonly error = input<KrmError>();
  readonly retry = output();
}
