import { lastValueFrom } from 'rxjs';
import { expect, test } from 'vitest';
import { conditionalEditors, machineryPaths, preview } from '../../src/index.js';
import { sharedCluster } from './support/cluster.js';
import { configMapsIn, openStore } from './support/watching.js';

const APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const cluster = sharedCluster();

test.each(['version', 'fields'] as const)(
  "with precondition '%s', keys come and go beside omitted ones, which stay on the server",
  async (precondition) => {
    const namespace = await cluster.namespace();
    const collection = `/api/v1/namespaces/${namespace}/configmaps`;
    const kept = { annotations: { [APPLIED]: '{}' }, data: { large: 'x' } };
    await cluster.post(collection, {
      metadata: { name: 'a', annotations: kept.annotations },
      data: kept.data,
    });
    const omit = [...machineryPaths, ['data', 'large']];
    const { store, holds } = openStore({
      proxy: cluster.url,
      fetch: cluster.fetchAs(),
      scope: configMapsIn(namespace),
      omit,
    });
    await holds(['a']);
    const editor = conditionalEditors(store, { precondition }).open(store.snapshot.objects[0]);

    for (const note of ['hello', undefined]) {
      editor.set(['metadata', 'annotations', 'note'], note ?? null);
      editor.set(['data', 'note'], note ?? null);
      const previewed: any = await lastValueFrom(preview(editor));
      expect(await lastValueFrom(editor.save())).toMatchObject({ type: 'saved' });
      await expect.poll(() => editor.state.changes).toEqual([]);

      for (const { metadata, data } of [previewed.object, store.snapshot.objects[0]]) {
        expect([metadata.managedFields, metadata.annotations, data]).toEqual([undefined, { note }, { note }]);
      }
      const { metadata, data } = await cluster.get(`${collection}/a`);
      expect(metadata.annotations).toEqual({ ...kept.annotations, note });
      expect(data).toEqual({ ...kept.data, note });
      expect(metadata.managedFields.length).toBeGreaterThan(0);
    }
  },
);
