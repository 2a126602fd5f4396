import { type LiveResourceStore, type Path, formatPath, readPath } from 'krm-rx';
import { find, onPress, setText, setVisible } from './dom.js';

/** Buttons that make `krm-rx serve --demo` cause the hard cases. On any other host they stay hidden. */
export async function showDemoPanel(store: LiveResourceStore): Promise<void> {
  const { scope } = store;
  const answer: unknown = await fetch('/demo')
    .then((response) => response.json())
    .catch(() => undefined);
  if ((answer as { demo?: boolean } | undefined)?.demo !== true) return;

  function addButton(label: string, action: string, result: string, details = () => ({})): HTMLElement {
    const button = find('#demo-actions').appendChild(document.createElement('button'));
    setText(button, label);
    // A click leaves the focus in the field, so that one can see what happens to it while typing.
    button.onmousedown = (event) => event.preventDefault();
    onPress(button, async () => {
      const failure = await post(action, { scope, ...details() });
      setText(find('#demo-result'), failure ?? result);
    });
    return button;
  }

  // The other writer aims at the field last typed into or clicked. Tabbing through others to the button keeps it.
  const secret = scope.resource === 'secrets';
  let path: Path = ['data', secret ? 'password' : 'colour'];
  const edit = addButton(
    `Somebody else edits ${formatPath(path)}`,
    'edit',
    'It is in conflict if you have edited the same line. Anything else follows the server.',
    () => {
      const value = `theirs-${Math.random().toString(36).slice(2, 6)}`;
      const text = readPath(store.snapshot.objects[0], path);
      // In a file they change the first line, so that an edit further down is merged.
      if (typeof text === 'string' && text.includes('\n')) return { path, value: text.replace(/.*/, value) };
      return { path, value: secret && path[0] === 'data' ? btoa(value) : value };
    },
  );
  function aim({ target }: Event): void {
    const row = (target as Element).closest<HTMLElement>('[data-path]');
    if (!row?.dataset.path) return;
    path = JSON.parse(row.dataset.path) as Path;
    setText(edit, `Somebody else edits ${formatPath(path)}`);
  }
  for (const type of ['input', 'click']) find('#maps').addEventListener(type, aim);

  addButton('Drop the watch', 'drop-watches', 'The watch resumes where it stopped, and the draft stays.');
  addButton(
    'Expire the history',
    'expire-history',
    'The watch starts again from a new list, and the draft stays.',
  );
  addButton(
    'Lose the next response',
    'lose-response',
    'Now edit and save. The write lands, but its answer is lost.',
  );
  addButton('Hold the next echo', 'hold-echo', 'Now edit and save. The watch stays silent for 8 seconds.');
  addButton('Delete the object', 'delete', 'Unsaved edits stay, as a recovery copy.');
  addButton('Restore the object', 'restore', 'It is back, with a new UID.');
  addButton(
    'Replace the object',
    'replace',
    'The object has a new UID, so the old draft cannot be saved to it.',
  );
  addButton('Hand it to Argo CD', 'edit', 'Now edit: the page warns before you save.', () => ({
    path: ['metadata', 'labels', 'argocd.argoproj.io/instance'],
    value: 'shop',
  }));
  setVisible(find('#demo'), true);
}

/** Asks the demo for an action. Returns why it failed, or nothing. */
async function post(action: string, body: object): Promise<string | undefined> {
  try {
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(`/demo/${action}`, { method: 'POST', headers, body: JSON.stringify(body) });
    return response.ok ? undefined : ((await response.json()) as { message: string }).message;
  } catch {
    return 'The demo server cannot be reached.';
  }
}
