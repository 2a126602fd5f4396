import { LiveResourceStore, polledSource } from 'krm-rx';
import { fakeCluster } from 'krm-rx/testing';
import { expect, test } from 'vitest';

test('shows metrics, which cannot be watched', () => {
  const scope = { group: 'metrics.k8s.io', version: 'v1beta1', resource: 'pods' };
  const { transport } = fakeCluster({
    resources: [
      { ...scope, kind: 'PodMetrics', lacks: ['watch', 'uid', 'resourceVersion', 'listResourceVersion'] },
    ],
    objects: [{ apiVersion: 'metrics.k8s.io/v1beta1', kind: 'PodMetrics', metadata: { name: 'web' } }],
  });

  const store = new LiveResourceStore(polledSource({ proxy: '', scope, transport }));
  expect(store.snapshot.objects.map(({ metadata }) => metadata.name)).toEqual(['web']);
  store.close();
});
