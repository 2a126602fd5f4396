import { LiveResourceStore, conditionalEditors } from 'krm-rx';
import { fakeCluster } from 'krm-rx/testing';
import { firstValueFrom } from 'rxjs';
import { expect, test } from 'vitest';

test('keeps the typing when a save is refused', async () => {
  const cluster = fakeCluster();
  const theme = cluster.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'theme' } });
  const store = new LiveResourceStore(cluster.source({ version: 'v1', resource: 'configmaps' }));
  const editor = conditionalEditors(store).open(theme);
  editor.set(['data', 'colour'], 'blue');

  cluster.inject({ type: 'status', status: 403, verb: 'patch' });

  expect(await firstValueFrom(editor.save())).toMatchObject({ type: 'refused' });
  expect(editor.state.draft.data).toEqual({ colour: 'blue' });
  store.close();
});
