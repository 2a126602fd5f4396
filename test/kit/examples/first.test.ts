import { LiveResourceStore } from 'krm-rx';
import { fakeCluster } from 'krm-rx/testing';
import { expect, test } from 'vitest';

test("follows somebody else's change", () => {
  const theme = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'theme' }, data: { colour: 'red' } };
  const cluster = fakeCluster({ objects: [theme] });
  const store = new LiveResourceStore(cluster.source({ version: 'v1', resource: 'configmaps' }));

  cluster.patch(theme, { data: { colour: 'green' } });

  expect(store.snapshot.objects).toMatchObject([{ data: { colour: 'green' } }]);
  store.close();
});
