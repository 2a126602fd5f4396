let waiting: (() => void)[] | undefined;

addEventListener('mousedown', ({ button }) => (waiting ??= button === 0 ? [] : undefined), true);
// By now the browser has chosen what was clicked, and has not told it yet. A drag ends without a mouseup.
for (const type of ['mouseup', 'dragend']) {
  addEventListener(
    type,
    () => {
      const due = waiting ?? [];
      waiting = undefined;
      for (const work of due) work();
    },
    true,
  );
}

/**
 * Runs work that shifts the layout: now, or when the mouse button that is down comes up. A button that moved from
 * under the pointer in between would lose its click.
 */
export function afterClick(work: () => void): void {
  if (waiting) waiting.push(work);
  else work();
}
