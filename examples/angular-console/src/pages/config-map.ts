import { ChangeDetectionStrategy, Component, computed, input } from '@angular/core';
import { autosave, readPath } from 'krm-rx';
import { injectEditor } from 'krm-rx/angular';
import { CONFIG_MAPS } from '../kinds';
import { Changes } from '../parts/changes';
import { EditorFrame } from '../parts/editor-frame';
import { Entries } from '../parts/entries';

@Component({
  selector: 'app-config-map',
  imports: [Changes, EditorFrame, Entries],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <app-editor-frame [editor]="editor">
      <aside class="muted">Saves by itself when you pause</aside>
      <div class="columns">
        <app-entries heading="Data" [editor]="editor" [path]="['data']">
          @for (file of binaries(); track file.key) {
            <p class="field">
              <span class="mono">{{ file.key }}</span>
              <span class="muted">Binary, {{ file.bytes }} bytes</span>
            </p>
          }
        </app-entries>
        <app-changes [editor]="editor" />
      </div>
    </app-editor-frame>
  `,
})
export class ConfigMapPage {
  readonly namespace = input.required<string>();
  readonly name = input.required<string>();
  protected readonly editor = injectEditor(() => ({
    ...CONFIG_MAPS,
    namespace: this.namespace(),
    name: this.name(),
  }));
  protected readonly binaries = computed(() =>
    Object.entries(readPath(this.editor.draft(), ['binaryData']) ?? {}).map(([key, base64]) => ({
      key,
      bytes: atob(String(base64)).length,
    })),
  );

  constructor() {
    // It follows the editor from object to object, and ends with the page.
    autosave(this.editor, { debounceMs: 800 }).subscribe();
  }
}
