import { DOCUMENT, Injector, type Signal, afterNextRender, effect, inject, untracked } from '@angular/core';

/**
 * Gives the focus back to an input that loses it while a change of the draft is rendered. `@for` moves a row by
 * taking its elements out of the page and putting them back, and a browser then leaves the focus on the body.
 */
export function keepFocus(draft: Signal<unknown>): void {
  const document = inject(DOCUMENT);
  const injector = inject(Injector);
  // An effect runs before the template that it belongs to.
  effect(() => {
    draft();
    const focused = focusedIn(document) as HTMLElement | undefined;
    if (!focused || focused === document.body) return;
    const restore = (): void => {
      if (document.activeElement === document.body && focused.isConnected)
        focused.focus({ preventScroll: true });
    };
    untracked(() => afterNextRender(restore, { injector }));
  });
}

/** The element that has the focus, inside shadow roots too. */
export function focusedIn(root: DocumentOrShadowRoot): Element | undefined {
  const focused = root.activeElement ?? undefined;
  return (focused?.shadowRoot && focusedIn(focused.shadowRoot)) ?? focused;
}
