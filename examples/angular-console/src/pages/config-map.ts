import { ChangeDetectionStrategy, Component, input } from '@angular/core';
import { takeUntilDestroyed } from '@angular/core/rxjs-interop';
import { autosave } from 'krm-rx';
import { injectEditor } from 'krm-rx/angular';
import { EMPTY, switchMap } from 'rxjs';
import { CONFIG_MAPS } from '../kinds';
import { Changes } from '../parts/changes';
import { EditorFrame } from '../parts/editor-frame';
import { Entries } from '../parts/entries';

@Component({
  selector: 'app-config-map',
  imports: [Changes, EditorFrame, Entries],
  changeDetection: ChangeDetectionStrategy.OnPush,
  template: `
    <app-editor-frame [editor]="editor" [name]="name()" [namespace]="namespace()">
      <aside class="muted">Saves by itself when you pause</aside>
      <div class="columns">
        <app-entries heading="Data" [editor]="editor" [path]="['data']" />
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

  constructor() {
    this.editor.editor$
      .pipe(
        switchMap((editor) => (editor ? autosave(editor, { debounceMs: 800 }) : EMPTY)),
        takeUntilDestroyed(),
      )
      .subscribe();
  }
}
