import { KubeConfig, makeInformer } from '@kubernetes/client-node';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findBinaries } from '../../scripts/cluster/binaries.mjs';
import { startProgram } from '../../scripts/cluster/processes.mjs';
import { served } from '../cli/support/served.js';
import { eventually, sharedCluster } from './support/cluster.js';

/** A ConfigMap behind the host proxy, and a kubeconfig that leads there. */
async function setUp() {
  const cluster = sharedCluster();
  const namespace = await cluster.namespace();
  const collection = `/api/v1/namespaces/${namespace}/configmaps`;
  const created = await cluster.post(collection, { metadata: { name: 'settings' }, data: { colour: 'red' } });
  const { url } = await served('--kubeconfig', cluster.kubeconfigs.admin);
  const server = `${url}/k8s`;

  const folder = mkdtempSync(join(tmpdir(), 'krm-rx-clients-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  const kubeconfig = join(folder, 'kubeconfig');
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    // The Node client takes a plain http URL only with this flag.
    clusters: [{ name: 'host', cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'nobody', user: {} }],
    contexts: [{ name: 'host', context: { cluster: 'host', user: 'nobody', namespace } }],
    'current-context': 'host',
  };
  writeFileSync(kubeconfig, JSON.stringify(config));

  async function paintAndDelete() {
    await cluster.patch(`${collection}/settings`, { data: { colour: 'blue' } });
    await cluster.delete(`${collection}/settings`);
  }
  return { server, collection, created, folder, kubeconfig, paintAndDelete };
}

const EVENTS = ['ADDED red', 'MODIFIED blue', 'DELETED blue'];

describe('a watch through the host proxy', () => {
  test('begins with a blank line', async () => {
    const { server, collection, created } = await setUp();
    const query = `watch=1&timeoutSeconds=1&resourceVersion=${created.metadata.resourceVersion}`;
    expect(await (await fetch(`${server}${collection}?${query}`)).text()).toBe('\n');
  });

  test('is read by kubectl', async () => {
    const { folder, kubeconfig, paintAndDelete } = await setUp();
    const flags = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${join(folder, 'cache')}`];
    const output = ['--output-watch-events', '--output=jsonpath={.type} {.object.data.colour}{"\\n"}'];
    const args = [...flags, 'get', 'configmaps', '--watch', ...output];
    const kubectl = await startProgram(findBinaries().kubectl, args, (printed) => printed.includes('ADDED'));
    onTestFinished(() => kubectl.stop());

    await paintAndDelete();
    await eventually(() => expect(kubectl.output().trim().split('\n')).toEqual(EVENTS));
  });

  test('is read by the informer of the official Node client', async () => {
    const { server, collection, kubeconfig, paintAndDelete } = await setUp();
    const config = new KubeConfig();
    config.loadFromFile(kubeconfig);
    let lists = 0;
    const informer = makeInformer<any>(config, collection, async () => {
      lists++;
      return (await fetch(server + collection)).json() as any;
    });
    const seen: string[] = [];
    informer.on('add', ({ data }) => seen.push(`ADDED ${data.colour}`));
    informer.on('update', ({ data }) => seen.push(`MODIFIED ${data.colour}`));
    informer.on('delete', ({ data }) => seen.push(`DELETED ${data.colour}`));
    informer.on('error', (error) => seen.push(`error ${error}`));
    onTestFinished(() => informer.stop());
    await informer.start();

    await paintAndDelete();
    await eventually(() => expect(seen).toEqual(EVENTS));
    expect(lists).toBe(1);
  });
});
