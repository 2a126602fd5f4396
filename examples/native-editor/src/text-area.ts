/**
 * Makes a text area show `text`. Assigning `value` would move the caret to the end, so only the part that
 * differs is replaced, and nothing at all while the person is the one who typed it.
 */
export function followText(area: HTMLTextAreaElement, text: string): void {
  // A text area holds every line break as \n.
  const [shown, next] = [area.value, text.replace(/\r\n?/g, '\n')];
  area.rows = Math.min(next.split('\n').length, 12);
  if (shown === next) return;

  const most = Math.min(shown.length, next.length);
  let [head, tail] = [0, 0];
  while (head < most && shown[head] === next[head]) head++;
  while (head + tail < most && shown.at(-1 - tail) === next.at(-1 - tail)) tail++;
  area.setRangeText(next.slice(head, next.length - tail), head, shown.length - tail, 'preserve');

  // A brief glow draws the eye to a value that changed by itself.
  if (shown !== '') area.animate([{ boxShadow: '0 0 0 3px var(--accent)', offset: 0 }], 1200);
}
