import { expect, onTestFinished, test } from 'vitest';
import { LiveResourceStore, nativeSource } from '../../src/index.js';
import { eventually, sharedCluster } from './support/cluster.js';

const cluster = sharedCluster();

test('a store follows what kubectl does, through kubectl proxy', async () => {
  const namespace = await cluster.namespace();
  const kubectl = (...args) => cluster.kubectl(['-n', namespace, ...args]);
  await kubectl('create', 'configmap', 'a', '--from-literal=colour=red');
  const scope = { version: 'v1', resource: 'configmaps', namespace };
  const store = new LiveResourceStore(nativeSource({ proxy: await cluster.kubectlProxy(), scope }));
  onTestFinished(() => store.close());

  await eventually(() => expect(store.connection.status).toBe('live'));
  expect(store.snapshot.objects).toMatchObject([
    { kind: 'ConfigMap', apiVersion: 'v1', data: { colour: 'red' } },
  ]);

  await kubectl('patch', 'configmap', 'a', '-p', '{"data":{"colour":"blue"}}');
  await eventually(() => expect(store.snapshot.objects).toMatchObject([{ data: { colour: 'blue' } }]));
  await kubectl('delete', 'configmap', 'a');
  await eventually(() => expect(store.snapshot.objects).toEqual([]));
});
