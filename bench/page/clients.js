// The two clients that a page is measured with. Each calls `render` with all Pods, `synced` after the list
// and `changed` for each event.
import { LiveResourceStore, nativeSource } from '/krm-rx.js';

function krmRx({ render, synced, changed, failed }) {
  const store = new LiveResourceStore(
    nativeSource({ proxy: '', scope: { version: 'v1', resource: 'pods' } }),
  );
  store.snapshot$.subscribe(({ objects }) => render(objects));
  store.snapshot$.subscribe((snapshot) => snapshot.synced && synced(snapshot.objects.length));
  store.connection$.subscribe(({ error }) => error && failed(error));
  store.objectEvents$.subscribe(({ type }) => type === 'modified' && changed());
}

async function bare({ render, synced, changed }) {
  const objects = new Map();
  setInterval(() => render([...objects.values()]), 16);
  let metadata = { continue: '0' };
  while (metadata.continue) {
    const page = await (await fetch(`/api/v1/pods?limit=500&continue=${metadata.continue}`)).json();
    for (const object of page.items) objects.set(object.metadata.uid, object);
    metadata = page.metadata;
  }
  const { body } = await fetch(`/api/v1/pods?watch=1&resourceVersion=${metadata.resourceVersion}`);
  synced(objects.size);
  let partial = '';
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const lines = (partial + text).split('\n');
    partial = lines.pop();
    for (const { object } of lines.map((line) => JSON.parse(line))) {
      objects.set(object.metadata.uid, object);
      changed();
    }
  }
}

export const clients = { 'krm-rx': krmRx, 'JSON.parse': bare };
