import { expect, test } from 'vitest';
import { managersOf } from '../../src/index.js';
import { sharedCluster } from './support/cluster.js';

const time = expect.stringMatching(/^\d{4}-.*Z$/);
const pod = ['spec', 'template', 'spec'];
const web = [...pod, 'containers', { name: 'web' }];

const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', finalizers: ['example.com/keep'] },
  spec: {
    replicas: 1,
    selector: { matchLabels: { app: 'web' } },
    template: {
      metadata: { labels: { app: 'web' } },
      spec: { containers: [{ name: 'web', image: 'web:1', args: ['-v'], ports: [{ containerPort: 80 }] }] },
    },
  },
};

async function applied(manifest, ...flags) {
  const cluster = sharedCluster();
  const namespace = await cluster.namespace();
  const kubectl = (args, input?) => cluster.kubectl(['-n', namespace, ...args], input);
  const apply = (...more) =>
    kubectl(['apply', '--validate=false', '-f', '-', ...more], JSON.stringify(manifest));
  await apply(...flags);
  const read = async () => {
    const answer: any = await kubectl(['get', manifest.kind, 'web', '-o', 'json', '--show-managed-fields']);
    return JSON.parse(answer.stdout ?? answer);
  };
  return { kubectl, apply, read };
}

test('client-side apply, an update and a scale each own what they changed last', async () => {
  const { kubectl, read } = await applied(deployment);
  await kubectl(['set', 'image', 'deployment/web', 'web=web:2']);
  await kubectl(['scale', 'deployment/web', '--replicas=3']);
  const object = await read();
  const applier = { manager: 'kubectl-client-side-apply', operation: 'Update', time };
  const setter = { manager: 'kubectl-set', operation: 'Update', time };
  expect(managersOf(object, [...web, 'image'])).toEqual([setter]);
  expect(managersOf(object, [...pod, 'containers', 0, 'image'])).toEqual([setter]);
  expect(managersOf(object, ['spec', 'replicas'])).toEqual([
    { manager: 'kubectl', operation: 'Update', subresource: 'scale' },
  ]);
  expect(managersOf(object, [...web, 'args', 0])).toEqual([applier]);
  expect(managersOf(object, ['metadata', 'finalizers', 0])).toEqual([applier]);
  expect(managersOf(object, web)).toEqual(expect.arrayContaining([applier, setter]));
  expect(managersOf(object, [...web, 'command'])).toEqual([]);
});

test('server-side apply shares a field, and owns an item by keys that the server defaulted', async () => {
  const { apply, read } = await applied(deployment, '--server-side', '--field-manager=first');
  await apply('--server-side', '--field-manager=second');
  const object = await read();
  const owners = (path) =>
    managersOf(object, path)
      .map(({ manager, operation }) => `${manager} ${operation}`)
      .sort();
  for (const path of [
    [...web, 'ports', { containerPort: 80 }],
    ['spec', 'selector', 'matchLabels', 'app'],
  ])
    expect(owners(path)).toEqual(['first Apply', 'second Apply']);
  expect(owners([...web, 'imagePullPolicy'])).toEqual([]);
});

test.each([[[]], [['--server-side']]])(
  "a Secret's key is found under both of its names after apply %j",
  async (flags) => {
    const manifest = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'web' },
      stringData: { token: 'x' },
    };
    const object = await (await applied(manifest, '--field-manager=ci', ...flags)).read();
    for (const map of ['data', 'stringData'])
      expect(managersOf(object, [map, 'token'])).toMatchObject([{ manager: 'ci' }]);
  },
);
