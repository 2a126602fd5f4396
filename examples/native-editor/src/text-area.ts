import { movedPosition } from './caret.js';

/**
 * Makes a text area show `text`, with the caret at the text that it was at. Nothing is touched while the person is
 * the one who typed it.
 */
export function followText(area: HTMLTextAreaElement, text: string): void {
  // A text area holds every line break as \n.
  const [shown, next] = [area.value, text.replace(/\r\n?/g, '\n')];
  area.rows = Math.min(next.split('\n').length, 12);
  if (shown === next) return;

  const { selectionStart, selectionEnd, selectionDirection, scrollTop } = area;
  const [start, end] = [movedPosition(shown, next, selectionStart), movedPosition(shown, next, selectionEnd)];
  // A selection whose text has changed becomes a caret, or the next key would wipe text that nobody chose.
  const isIntact = next.slice(start, end) === shown.slice(selectionStart, selectionEnd);
  area.value = next;
  area.setSelectionRange(start, isIntact ? end : start, selectionDirection);
  area.scrollTop = scrollTop;

  // A brief glow draws the eye to a value that changed by itself.
  if (shown !== '') area.animate([{ boxShadow: '0 0 0 3px var(--accent)', offset: 0 }], 1200);
}
