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
import { type Diagnostic, setDiagnostics } from '@codemirror/lint';
import type { EditorView } from '@codemirror/view';
import type { Editor, Path, Resource } from 'krm-rx';
import type { InjectedEditor } from 'krm-rx/angular';
import { type YamlState, type YamlView, yamlView } from 'krm-rx/yaml';
import { openCodeMirror } from './code-mirror';

/** The draft as text, with its problems, conflicts and refusals on their lines. */
@Component({
  selector: 'app-yaml-pane',
  changeDetection: ChangeDetectionStrategy.OnPush,
  host: { class: 'card', '(window:beforeunload)': 'askBeforeUnload($event)' },
  template: `
    <h2>YAML</h2>
    <div #parent></div>
    @for (problem of state()?.problems; track $index) {
      <p class="problem" role="alert">
        Line {{ problem.line }}: {{ problem.message }}
        <button class="plain" (click)="view?.reset()">Reset the text</button>
      </p>
    }
  `,
})
export class YamlPane<T extends Resource> {
  readonly editor = input.required<InjectedEditor<T>>();
  /** Whether the text holds typing that the draft lacks. */
  readonly unapplied = output<boolean>();
  protected readonly state = signal<YamlState | undefined>(undefined);
  protected view: YamlView | undefined;
  #pane: EditorView | undefined;
  private readonly parent = viewChild.required<ElementRef<HTMLElement>>('parent');

  constructor() {
    // Each object gets a pane of its own, so that Ctrl-Z cannot reach into the one before.
    effect((onCleanup) => {
      const editor = this.editor().editor();
      if (editor) onCleanup(untracked(() => this.#open(editor)));
    });
    effect(() => this.#mark());
    effect(() => this.unapplied.emit(this.state()?.unapplied ?? false));
  }

  #open(editor: Editor<T>): () => void {
    const view = yamlView(editor, {
      hide: [['status']],
      caret: () => this.#pane?.state.selection.main.head ?? 0,
    });
    this.view = view;
    this.#pane = openCodeMirror(view, this.parent().nativeElement);
    view.state$.subscribe((state) => this.state.set(state));
    return () => {
      view.close();
      this.#pane?.destroy();
      this.#pane = undefined;
      this.state.set(undefined);
    };
  }

  #mark(): void {
    const { problems = [] } = this.state() ?? {};
    const { conflicts = [], causes = [] } = this.editor().state() ?? {};
    const pane = this.#pane;
    if (!pane) return;
    const { doc } = pane.state;
    const at = (path: Path | undefined, severity: Diagnostic['severity'], message: string): Diagnostic[] => {
      const range = path && this.view?.rangeOf(path);
      return range ? [{ from: range.from, to: range.to, severity, message }] : [];
    };
    const marks = [
      ...problems.map(({ line, message }): Diagnostic => {
        const { from, to } = doc.line(Math.min(line, doc.lines));
        return { from, to, severity: 'error', message };
      }),
      ...conflicts.flatMap(({ path }) => at(path, 'warning', 'Somebody else changed this too.')),
      ...causes.flatMap(({ path, message }) => at(path, 'error', message)),
    ];
    pane.dispatch(setDiagnostics(pane.state, marks));
  }

  protected askBeforeUnload(event: Event): void {
    if (this.state()?.unapplied) event.preventDefault();
  }
}
