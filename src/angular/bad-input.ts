import { focusedIn } from './focus.js';

/**
 * The input under the caret, if it holds text that is no value of its type. For `2-` in a number input, Angular
 * reports `null`, as it does for an empty one, and writing that would remove the field.
 */
export function badInput(): HTMLInputElement | undefined {
  const { document } = globalThis as Partial<typeof globalThis>;
  const focused = document && (focusedIn(document) as Partial<HTMLInputElement> | undefined);
  return focused?.validity?.badInput ? (focused as HTMLInputElement) : undefined;
}

/** The browser's own words for it, which are in the person's language. */
export function badInputMessage(input: HTMLInputElement): string {
  return input.validationMessage || 'Enter a number.';
}
