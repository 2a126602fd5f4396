import { firstValueFrom } from 'rxjs';
import { expect, test } from 'vitest';
import { conditionalEditors, regionPolicy } from '../../src/index.js';
import { status } from '../support/objects.js';
import { startGateway, until } from './support/host.js';
import { objectAt } from './support/objects.js';
import { scriptedCluster } from './support/scripted-cluster.js';

const denial = 'admission webhook "a.example.com" denied the request: hunter2 is too short';
const strict = 'Invalid value: "{\\"data\\":\\"hunter2\\"}": strict decoding error: unknown field "tpye"';

test.for([
  [
    status(404, denial),
    { code: 'BAD_REQUEST', message: expect.stringMatching(/webhook denied the request$/) },
  ],
  [status(409, denial), { code: 'BAD_REQUEST' }],
  [status(500, 'etcdserver: request is too large'), { code: 'TOO_LARGE' }],
  [
    status(422, strict, [{ field: 'patch', message: strict }]),
    { causes: [{ path: ['tpye'], message: 'Unknown field' }] },
  ],
] as const)('a refusal keeps its meaning where values are withheld: %#', async ([refusal, expected]) => {
  const cluster = await scriptedCluster([objectAt('a@1', { data: { key: 'eA==' } })]);
  cluster.answer = ({ kind }) => (kind === 'patch' ? [refusal.code, refusal] : undefined);
  const gateway = await startGateway({ upstream: cluster.upstream });
  const store = gateway.store({ version: 'v1', resource: 'secrets', namespace: 'app' });
  await until(() => expect(store.connection.status).toBe('live'));

  const editors = conditionalEditors(store, { policy: regionPolicy([['tpye']]), fieldValidation: 'Strict' });
  const editor = editors.open(store.snapshot.objects[0]);
  editor.set(['tpye'], 'Opaque');
  const outcome: any = await firstValueFrom(editor.save());
  expect(outcome).toMatchObject({ type: 'refused', error: expected });
  expect(JSON.stringify(outcome.error.status)).not.toContain('hunter2');
});
