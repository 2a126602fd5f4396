// The single-file bundle, on the global fetch, against the test kit behind msw.
import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { LiveResourceStore, commit, conditionalEditors, nativeSource } from 'krm-rx/bundle';
import { fakeCluster } from 'krm-rx/testing';
import { fakeClusterHandlers } from 'krm-rx/testing/msw';
import { setupServer } from 'msw/node';
import { type ConfigMap, listen, ref, scope, settings, until } from './shared.js';

const site = createServer((_, response) => response.writeHead(404).end());
const proxy = `${await listen(site)}/k8s`;
const cluster = fakeCluster({ objects: [settings] });
const mocks = setupServer(...fakeClusterHandlers(cluster, { proxy }));
mocks.listen();

const store = new LiveResourceStore(nativeSource<ConfigMap>({ proxy, scope }));
await until(() => store.connection.status === 'live');
const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
cluster.patch(ref, { data: { size: 'large' } });
await until(() => editor.state.draft.data.size === 'large');
editor.set(['data', 'colour'], 'blue');
const outcome = await new Promise((resolve) => commit(editor).subscribe(resolve));
assert.deepEqual(outcome, { type: 'committed', object: cluster.get(ref), notKept: [], warnings: [] });
assert.deepEqual(cluster.get<ConfigMap>(ref)?.data, { colour: 'blue', size: 'large' });

store.close();
mocks.close();
site.close();
