import { DOCUMENT, type Signal, effect, inject, untracked } from '@angular/core';
import type { Observable } from 'rxjs';

/**
 * A `canDeactivate` guard that asks before leaving a component whose editors have unsaved edits. `ask` may use
 * `inject()`, and defaults to the browser's dialog. Leaving keeps a shared draft unless `ask` discards it.
 *
 * @example
 * ```ts
 * import type { Type } from '@angular/core';
 * import type { Route } from '@angular/router';
 * import { type InjectedEditor, leavePageGuard } from 'krm-rx/angular';
 *
 * interface Page {
 *   editor: InjectedEditor;
 * }
 * declare const component: Type<Page>;
 *
 * const route: Route = { path: ':name', component, canDeactivate: [leavePageGuard((page: Page) => page.editor)] };
 * ```
 */
export function leavePageGuard<Component>(
  editorsOf: (
    component: Component,
  ) => { readonly unsaved: Signal<boolean> } | readonly { readonly unsaved: Signal<boolean> }[],
  ask: (component: Component) => boolean | Promise<boolean> | Observable<boolean> = askInDialog,
): (component: Component | null) => boolean | Promise<boolean> | Observable<boolean> {
  // The router passes null for a route whose component was never shown.
  return (component) =>
    component && [editorsOf(component)].flat().some((editor) => editor.unsaved()) ? ask(component) : true;
}

function askInDialog(): boolean {
  return inject(DOCUMENT).defaultView?.confirm('Leave this page without saving your changes?') ?? true;
}

/** Has the browser ask before it unloads. The listener is there only while needed: it can bar the page cache. */
export function warnOnUnload(unsaved: Signal<boolean>): void {
  const window = inject(DOCUMENT).defaultView;
  // A page may leave right after a save or a sign-out, before the effect has removed the listener.
  const warn = (event: Event): void => {
    if (untracked(unsaved)) event.preventDefault();
  };
  effect((onCleanup) => {
    if (!unsaved()) return;
    window?.addEventListener('beforeunload', warn);
    onCleanup(() => window?.removeEventListener('beforeunload', warn));
  });
}
