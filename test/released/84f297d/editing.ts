// The core's editors, on the test kit's cluster: the exact shapes that a user's tests compare.
import assert from 'node:assert/strict';
import {
  type Change,
  type Conflict,
  type EditPolicy,
  type SaveOutcome,
  LiveResourceStore,
  autosave,
  commit,
  conditionalEditors,
  createObject,
  deleteObject,
  isKrmError,
  preview,
  secretValue,
  setSecretValue,
} from 'krm-rx';
import { fakeCluster } from 'krm-rx/testing';
import { firstValueFrom as first } from 'rxjs';
import { type ConfigMap, ref, scope, settings, until } from './shared.js';

const cluster = fakeCluster({ objects: [settings] });
const store = new LiveResourceStore(cluster.source<ConfigMap>(scope));
await until(() => store.connection.status === 'live');

class DataOnly implements EditPolicy {
  private readonly root = 'data';
  isEditable(path: readonly string[]) {
    return path[0] === this.root;
  }
}
const appSettings = { policy: new DataOnly(), fieldManager: 'shop', title: 'Settings', timeout: 'never' };
const editors = conditionalEditors(store, appSettings);
const editor = editors.open(store.snapshot.objects[0]);
const idle = () => until(() => editor.state.phase === 'idle');
const outcomes: SaveOutcome['type'][] = [];
editor.outcome$.subscribe(({ type }) => outcomes.push(type));

assert.deepEqual(await first(editor.save()), { type: 'unchanged' });
assert.equal(editor.state.draft, editor.state.server);
assert.throws(
  () => editor.set(['metadata', 'labels', 'a'], 'b'),
  (error) => isKrmError(error) && error.code === 'READ_ONLY',
);

editor.set(['data', 'colour'], 'blue');
editor.remove(['data', 'size']);
editor.set(['data', 'shape'], 'round');
const changes: Change[] = [
  { kind: 'update', path: ['data', 'colour'], base: 'red', value: 'blue' },
  { kind: 'delete', path: ['data', 'size'], base: 'small', value: undefined },
  { kind: 'add', path: ['data', 'shape'], base: undefined, value: 'round' },
];
assert.deepEqual(editor.state.changes, changes);
assert.deepEqual(editor.state.patch, { data: { colour: 'blue', size: null, shape: 'round' } });
assert.deepEqual(editors.unsaved, [editor.state.server.metadata.uid]);

cluster.patch(ref, { data: { colour: 'green' } });
await until(() => editor.state.conflicts.length);
const conflict: Conflict = { path: ['data', 'colour'], base: 'red', mine: 'blue', theirs: 'green' };
assert.deepEqual(editor.state.conflicts, [conflict]);
assert.deepEqual(await first(editor.save()), { type: 'draft-conflict' });

editor.keepLocal(conflict.path);
const previewed = await first(preview(editor));
assert(previewed.type === 'previewed');
assert.deepEqual(
  { ...previewed, object: previewed.object.data },
  { type: 'previewed', object: { colour: 'blue', shape: 'round' }, notKept: [], warnings: [] },
);

const { uid, resourceVersion } = editor.state.server.metadata;
cluster.clearRequests();
assert.deepEqual(await first(editor.save()), { type: 'saved', warnings: [] });
const [write] = cluster.requests;
assert.deepEqual(
  [write.verb, write.query, write.body],
  [
    'patch',
    { fieldManager: 'shop' },
    { metadata: { uid, resourceVersion }, data: { colour: 'blue', size: null, shape: 'round' } },
  ],
);
await idle();
assert.deepEqual(outcomes, ['unchanged', 'draft-conflict', 'saved']);

const release = cluster.holdEvents();
cluster.patch(ref, { data: { shape: 'square' } });
editor.set(['data', 'colour'], 'pink');
assert.deepEqual(await first(editor.save()), { type: 'version-stale' });
release();
const committed = await first(commit(editor));
assert.deepEqual(committed, { type: 'committed', object: cluster.get(ref), notKept: [], warnings: [] });

cluster.setAdmission(({ invalid }) => invalid('data.colour', 'too loud'));
editor.set(['data', 'colour'], 'neon');
const refused = await first(editor.save());
assert(refused.type === 'refused');
assert.deepEqual(
  [Object.keys(refused).sort(), refused.error.code, refused.error.httpStatus],
  [['error', 'type'], 'INVALID', 422],
);
assert.deepEqual(
  editor.state.causes.map(({ path }) => path),
  [['data', 'colour']],
);
cluster.setAdmission(undefined);

cluster.inject({ type: 'lost-request', verb: 'patch' });
const lost = await first(editor.save());
assert.deepEqual([lost.type, Object.keys(lost).sort()], ['unknown', ['error', 'type']]);
assert.deepEqual(await first(editor.confirm()), { type: 'confirmed' });

const autosaved = first(autosave(editor, { debounceMs: 1 }));
editor.set(['data', 'colour'], 'grey');
assert.equal((await autosaved).type, 'committed');

editor.set(['data', 'colour'], 'black');
assert.deepEqual(await first(deleteObject(store, editor.state.server)), { type: 'saved', warnings: [] });
assert.deepEqual(await until(() => editor.state.removed), {});
assert.deepEqual(
  [editor.state.draft.data.colour, await first(editor.save())],
  ['black', { type: 'unavailable' }],
);
assert.deepEqual(await first(createObject(store, settings)), {
  type: 'saved',
  object: cluster.get(ref),
  warnings: [],
});

cluster.create({ ...settings, kind: 'Secret', data: { password: btoa('old') } });
const secrets = new LiveResourceStore(cluster.source({ ...scope, resource: 'secrets' }));
const secret = conditionalEditors(secrets).open(await until(() => secrets.snapshot.objects[0]));
setSecretValue(secret, 'password', 'né');
assert.deepEqual(secretValue(secret.state.draft, 'password'), { type: 'text', text: 'né' });

store.close();
secrets.close();
