// Prints each change to the ConfigMaps of a namespace, and sets `colour` in the one named `settings`.
// Usage: node examples/watch-and-edit/main.mjs [proxy URL] [namespace]
import { LiveResourceStore, conditionalEditors, nativeSource } from 'krm-rx';
import { filter, firstValueFrom } from 'rxjs';

const [proxy = 'http://127.0.0.1:8001', namespace = 'default'] = process.argv.slice(2);
const when = (values$, holds) => firstValueFrom(values$.pipe(filter(holds)));

const scope = { version: 'v1', resource: 'configmaps', namespace };
const store = new LiveResourceStore(nativeSource({ proxy, scope }));
store.connection$.subscribe(({ status, error }) => console.log(`[${status}] ${error?.message ?? ''}`.trim()));
store.objectEvents$.subscribe(({ type, object: { metadata, data = {} } }) => {
  console.log(`${type} ${metadata.name}@${metadata.resourceVersion} ${JSON.stringify(data)}`);
});

const lookup$ = conditionalEditors(store).byName$({ name: 'settings' });
const { editor } = await when(lookup$, ({ status }) => status === 'ready' || status === 'failed');
if (!editor) process.exit(1);

await when(store.connection$, ({ status }) => status === 'live');
editor.set(['data', 'colour'], 'blue');
const outcome = await firstValueFrom(editor.save());
console.log(`save: ${outcome.type} ${outcome.error?.message ?? ''}`.trim());

if (outcome.type === 'saved') {
  const { server, changes } = await when(editor.state$, ({ phase }) => phase === 'idle');
  console.log(`echo: version ${server.metadata.resourceVersion}, ${changes.length} unsaved changes`);
}
