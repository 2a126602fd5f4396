import { LiveResourceStore, conditionalEditors, defaultPolicy, gatewaySource, nativeSource } from 'krm-rx';
import { withTextMerge } from 'krm-rx/text-merge';
import { showConnection } from './connection.js';
import { showDemoPanel } from './demo-panel.js';
import { find, setRemark, setText } from './dom.js';
import { describeAbsence } from './messages.js';
import { showNavigation } from './navigation.js';
import { type Settings, readSettings } from './settings.js';
import { isAllStored, storeDrafts } from './stored-drafts.js';
import { showTimeline } from './timeline-card.js';
import { showWorkspace } from './workspace.js';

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
  const editors = conditionalEditors(store, {
    policy: withTextMerge(defaultPolicy),
    fieldManager: 'krm-rx-editor',
    echoWaitMs,
    // The person decides when to read after a write that is in doubt.
    autoConfirm: false,
  });
  showTimeline(editors);
  const drafts = storeDrafts(editors, settings);
  showWorkspace(store, editors, drafts, settings);
  store.connection$.subscribe((state) => setRemark(find('#placeholder'), describeAbsence(state, settings)));
  void showDemoPanel(store);

  // Stored drafts end with the tab, and a page cannot tell its closing from a reload that it did not start.
  function askFirst(event: Event): void {
    if (editors.unsaved.length > 0) event.preventDefault();
  }
  addEventListener('beforeunload', askFirst);
  showConnection(store, () => {
    if (isAllStored(drafts)) removeEventListener('beforeunload', askFirst);
    location.reload();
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
