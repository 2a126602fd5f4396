import { firstValueFrom } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { LiveResourceStore, conditionalEditors, nativeSource, patchObject } from '../../src/index.js';
import { sharedCluster } from './support/cluster.js';
import { live } from './support/gateway.js';

const cluster = sharedCluster();

test("buttons write side by side within each person's role, and a form's typing stays unsent", async () => {
  const namespace = await cluster.namespace();
  const scope = { version: 'v1', resource: 'configmaps', namespace };
  const path = `/api/v1/namespaces/${namespace}/configmaps`;
  const object = await cluster.post(path, { metadata: { name: 'settings' }, data: { colour: 'red' } });
  const storeOf = async (user, ...more) => {
    await cluster.grant(user, namespace, { ...scope, verbs: ['get', 'list', 'watch', ...more] });
    const store = new LiveResourceStore<any>(
      nativeSource({ proxy: '', scope, fetch: cluster.fetchAs(user) }),
    );
    onTestFinished(() => store.close());
    return live(store);
  };
  const [writer, reader] = await Promise.all([storeOf('alice', 'patch'), storeOf('bob')]);
  const form = conditionalEditors<any>(writer).open(object);
  form.set(['data', 'colour'], 'half-typ');
  const press = (store, key) =>
    firstValueFrom(patchObject<any>(store, object, (editor) => editor.set(['data', key], 'on')));

  expect(await Promise.all([press(writer, 'a'), press(writer, 'b'), press(reader, 'c')])).toMatchObject([
    { type: 'committed' },
    { type: 'committed' },
    { type: 'refused', error: { code: 'FORBIDDEN' } },
  ]);
  expect((await cluster.get(`${path}/settings`)).data).toEqual({ colour: 'red', a: 'on', b: 'on' });
  expect(form.state.draft.data).toEqual({ colour: 'half-typ', a: 'on', b: 'on' });
  expect(form.state.conflicts).toEqual([]);
});
