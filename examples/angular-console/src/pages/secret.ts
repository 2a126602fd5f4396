import { ChangeDetectionStrategy, Component, input } from '@angular/core';
import { injectEditor } from 'krm-rx/angular';
import { SECRETS } from '../kinds';
import { Changes } from '../parts/changes';
import { EditorFrame } from '../parts/editor-frame';
import { Entries } from '../parts/entries';

@Component({
  selector: 'app-secret',
  imports: [Changes, EditorFrame, Entries],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <app-editor-frame [editor]="editor" [name]="name()" [namespace]="namespace()">
      <aside class="muted">Stored values never reach this browser</aside>
      <div class="columns">
        <div>
          <app-entries heading="Values" [editor]="editor" [path]="['stringData']">
            @for (value of editor.state()?.redacted; track value.path.at(-1)) {
              <label class="field">
                <span class="mono">{{ value.path.at(-1) }}</span>
                <input disabled [placeholder]="'Withheld, revision ' + value.rev" />
              </label>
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
}
