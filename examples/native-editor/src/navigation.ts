import { find } from './dom.js';
import type { Settings } from './settings.js';

/** The source switch and the object picker. Both load the page anew, since a store serves one source and scope. */
export function showNavigation(settings: Settings): void {
  for (const source of ['native', 'gateway']) {
    const link = find<HTMLAnchorElement>(`[data-source=${source}]`);
    const current = source === settings.source;
    link.href = current ? location.href : addressWith({ source, name: '' });
    if (current) link.setAttribute('aria-current', 'page');
  }

  const namespace = find<HTMLInputElement>('#picker [name=namespace]');
  const name = find<HTMLInputElement>('#picker [name=name]');
  // As defaults, they come back with a reset. The Back button would restore what was typed before leaving.
  namespace.defaultValue = settings.namespace;
  name.defaultValue = settings.name;
  addEventListener('pageshow', () => find<HTMLFormElement>('#picker').reset());
  find('#picker').onsubmit = (event) => {
    event.preventDefault();
    location.assign(addressWith({ namespace: namespace.value.trim(), name: name.value.trim() }));
  };
}

function addressWith(parameters: Record<string, string>): string {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(parameters)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url.href;
}
