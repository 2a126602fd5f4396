import { ChangeDetectionStrategy, Component, input, output } from '@angular/core';

/** Nothing in a text area shows a carriage return, and a password or a script that has one by accident fails. */
@Component({
  selector: 'app-line-endings-note',
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: { class: 'muted', '[hidden]': '!text().includes("\\r\\n")' },
  template: `
    It has Windows line endings (CRLF).
    <button type="button" class="plain" (click)="converted.emit(text().replaceAll('\\r\\n', '\\n'))">
      Use LF
    </button>
  `,
})
export class LineEndingsNote {
  readonly text = input.required<string>();
  readonly converted = output<string>();
}
