import {
  ChangeDetectionStrategy,
  Component,
  type ElementRef,
  effect,
  input,
  output,
  signal,
  untracked,
  viewChild,
} from '@angular/core';
import type { Editor } from 'krm-rx';
import { type YamlProblem, type YamlView, yamlView } from 'krm-rx/yaml';

/** The draft as text. Changes from elsewhere are applied as replacements, which keep the caret. */
@Component({
  selector: 'app-yaml-pane',
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: { class: 'card' },
  template: `
    <h2>YAML</h2>
    <textarea
      #pane
      aria-label="YAML"
      spellcheck="false"
      wrap="off"
      (input)="view?.setText(pane.value)"
    ></textarea>
    @for (problem of problems(); track $index) {
      <p class="problem" role="alert">
        Line {{ problem.line }}: {{ problem.message }}
        <button class="plain" (click)="view?.reset()">Reset the text</button>
      </p>
    }
  `,
})
export class YamlPane<T> {
  readonly editor = input<Editor<T>>();
  readonly hasProblems = output<boolean>();
  protected readonly problems = signal<readonly YamlProblem[]>([]);
  protected view: YamlView | undefined;
  private readonly pane = viewChild.required<ElementRef<HTMLTextAreaElement>>('pane');

  constructor() {
    effect((onCleanup) => {
      const editor = this.editor();
      if (!editor) return;
      const view = untracked(() => this.#open(editor, this.pane().nativeElement));
      onCleanup(() => view.close());
    });
  }

  #open(editor: Editor<T>, pane: HTMLTextAreaElement): YamlView {
    this.view = yamlView(editor, { hide: [['status']] });
    pane.value = this.view.state.text;
    this.view.state$.subscribe(({ replacements, problems }) => {
      for (const { from, to, insert } of replacements.toReversed()) pane.setRangeText(insert, from, to);
      this.problems.set(problems);
      this.hasProblems.emit(problems.length > 0);
    });
    return this.view;
  }
}
