import { ChangeDetectionStrategy, Component, computed, input } from '@angular/core';
import { FormsModule } from '@angular/forms';
import { readPath } from 'krm-rx';
import { injectEditor } from 'krm-rx/angular';
import { SECRETS } from '../kinds';
import { Changes } from '../parts/changes';
import { EditorFrame } from '../parts/editor-frame';
import { Entries } from '../parts/entries';
import { MultilineText } from '../parts/multiline-text';

@Component({
  selector: 'app-secret',
  imports: [Changes, EditorFrame, Entries, FormsModule, MultilineText],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <app-editor-frame [editor]="editor">
      <aside class="muted">Stored values never reach this browser</aside>
      <div class="columns">
        <div>
          <app-entries heading="Values" [editor]="editor" [path]="['stringData']" [except]="withheldKeys()">
            @for (value of withheld(); track value.key) {
              <div class="field">
                <span class="mono">{{ value.key }}</span>
                <textarea
                  appMultiline
                  [attr.aria-label]="value.key"
                  [placeholder]="'Withheld, revision ' + value.rev + '. Type to replace.'"
                  [ngModel]="value.typed"
                  (ngModelChange)="rotate(value.key, $event)"
                ></textarea>
              </div>
            }
          </app-entries>
          <app-entries heading="Labels" [editor]="editor" [path]="['metadata', 'labels']" />
        </div>
        <app-changes [editor]="editor" />
      </div>
    </app-editor-frame>
  `,
})
export class SecretPage {
  readonly namespace = input.required<string>();
  readonly name = input.required<string>();
  protected readonly editor = injectEditor(() => ({
    ...SECRETS,
    namespace: this.namespace(),
    name: this.name(),
  }));

  protected readonly withheld = computed(() =>
    (this.editor.state()?.redacted ?? []).map(({ path, rev }) => {
      const key = String(path.at(-1));
      return { key, rev, typed: readPath(this.editor.draft(), ['stringData', key]) ?? '' };
    }),
  );
  protected readonly withheldKeys = computed(() => this.withheld().map(({ key }) => key));

  /** An empty box leaves the stored value alone. */
  protected rotate(key: string, text: string): void {
    if (text === '') this.editor.revert(['stringData', key]);
    else this.editor.replaceRedacted(['stringData', key], text);
  }
}
