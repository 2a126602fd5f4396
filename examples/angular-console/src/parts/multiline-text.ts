import {
  Directive,
  ElementRef,
  ViewContainerRef,
  forwardRef,
  inject,
  inputBinding,
  outputBinding,
  signal,
  untracked,
} from '@angular/core';
import { type ControlValueAccessor, NG_VALUE_ACCESSOR } from '@angular/forms';
import { showText } from './caret';
import { LineEndingsNote } from './line-endings-note';

const LINE_BREAK = /\r\n?|\n/g;

/** A text area that keeps its value's line endings. An `<input>` drops them, and a plain text area turns CRLF into LF. */
@Directive({
  selector: 'textarea[appMultiline]',
  providers: [{ provide: NG_VALUE_ACCESSOR, useExisting: forwardRef(() => MultilineText), multi: true }],
  host: {
    rows: '1',
    spellcheck: 'false',
    autocomplete: 'off',
    '(paste)': 'arriving = $event.clipboardData?.getData("text/plain")',
    '(drop)': 'arriving = $event.dataTransfer?.getData("text/plain")',
    '(input)': 'typed()',
    '(blur)': 'touched()',
  },
})
export class MultilineText implements ControlValueAccessor {
  readonly #area = inject<ElementRef<HTMLTextAreaElement>>(ElementRef).nativeElement;
  readonly #value = signal('');
  #changed = (_: string) => {};
  protected touched = () => {};
  /** Text that is being pasted or dropped, before the text area has changed its line endings. */
  protected arriving: string | undefined;

  constructor() {
    inject(ViewContainerRef).createComponent(LineEndingsNote, {
      bindings: [
        inputBinding('text', this.#value),
        outputBinding<string>('converted', (text) => this.#take(text)),
      ],
    });
  }

  protected typed(): void {
    const [pasted = '', text] = [this.arriving, this.#area.value];
    this.arriving = undefined;
    // Lines that are pasted among others end as those do.
    const bringsAllLines = pasted.split(LINE_BREAK).length === text.split('\n').length;
    this.#take(withEndingsOf(bringsAllLines ? pasted : this.#value(), text));
  }

  #take(text: string): void {
    this.#value.set(text);
    this.#changed(text);
  }

  writeValue(value: unknown): void {
    showText(this.#area, String(value ?? ''));
    untracked(() => this.#value.set(String(value ?? '')));
  }

  setDisabledState(disabled: boolean): void {
    this.#area.disabled = disabled;
  }

  registerOnChange(changed: (value: string) => void): void {
    this.#changed = changed;
  }

  registerOnTouched(touched: () => void): void {
    this.touched = touched;
  }
}

/** Lines before and after the edit keep their endings, and new ones end as the edited line does. */
function withEndingsOf(before: string, typed: string): string {
  const endings = before.match(LINE_BREAK) ?? [];
  const [oldLines, lines] = [before.split(LINE_BREAK), typed.split('\n')];
  const edited = lines.findIndex((line, index) => line !== oldLines[index]);
  const added = lines.length - oldLines.length;
  const endingOf = (index: number) =>
    endings[edited < 0 || index < edited ? index : Math.max(edited, index - added)] ?? endings.at(-1) ?? '\n';
  return lines.map((line, index) => (index < lines.length - 1 ? line + endingOf(index) : line)).join('');
}
