import { type Editor, LiveResourceStore, conditionalEditors, gatewaySource, nativeSource } from 'krm-rx';
import { showConnection } from './connection.js';
import { showDemoPanel } from './demo-panel.js';
import { find, setRemark, setText, setVisible } from './dom.js';
import { showEditor } from './editor-view.js';
import { describeAbsence } from './messages.js';
import { showNavigation } from './navigation.js';
import { showRecoveryCopy } from './recovery.js';
import { type Settings, readSettings } from './settings.js';

function start(settings: Settings): void {
  const { kind, path, namespace, name, echoWaitMs } = settings;
  document.title = `${name} · krm-rx`;
  setText(find('#title'), `${kind} ${namespace}/${name}`);

  const scope = { version: 'v1', resource: kind === 'Secret' ? 'secrets' : 'configmaps', namespace, name };
  // This is the only line that differs between the two sources. The store and the editor are the same.
  const source =
    settings.source === 'gateway'
      ? gatewaySource({ url: path, scope })
      : nativeSource({ proxy: path, scope });

  // The store watches from now until it is closed. Closing it also ends every subscription on this page.
  const store = new LiveResourceStore(source);
  // Without autoConfirm, the person decides when to read after a write that is in doubt.
  const editors = conditionalEditors(store, { echoWaitMs, autoConfirm: false });

  let hideEditor: (() => void) | undefined;
  function open(editor: Editor): void {
    hideEditor?.();
    hideEditor = showEditor(editor, store, settings);
    showRecoveryCopy(editor, editors, open);
  }

  editors.byName$({ name }).subscribe((lookup) => {
    setVisible(find('#placeholder'), lookup.status !== 'ready');
    if (lookup.status === 'ready') open(lookup.editor);
  });
  store.connection$.subscribe((state) => setRemark(find('#placeholder'), describeAbsence(state, settings)));
  showConnection(store);
  void showDemoPanel(scope);

  addEventListener('beforeunload', (event) => {
    if (editors.unsaved.length > 0) event.preventDefault();
  });
  addEventListener('pagehide', () => store.close());
  // The Back button can restore a page whose store was closed on leaving.
  addEventListener('pageshow', (event) => {
    if (event.persisted) location.reload();
  });
}

try {
  const settings = readSettings(new URL(location.href));
  showNavigation(settings);
  start(settings);
} catch (error) {
  setRemark(find('#placeholder'), ['bad', `This address cannot be opened: ${(error as Error).message}`]);
}
