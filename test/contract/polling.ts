import { expect } from 'vitest';
import { type ContractTest, names, refusal } from './client.js';

// The one built-in resource that is served as metrics.k8s.io is. It is never listed here, because a real server
// would then call the ports of a scheduler and a controller manager that the tests do not run.
const STATUSES = '/api/v1/componentstatuses';

export function polling(it: ContractTest) {
  it('lets somebody list who may not watch', async ({ api: { configMaps, letBob } }) => {
    const asBob = { 'impersonate-user': 'bob' };
    await configMaps.create('a');
    await letBob(['list']);
    expect(names(await configMaps.list('', asBob))).toEqual(['a']);
    expect(await configMaps.list('watch=1', asBob)).toMatchObject(refusal(403, 'Forbidden'));
  });

  it('serves a resource that has no watch, version or UID', async ({ api: { send } }) => {
    const { resources } = (await send('GET', '/api/v1')).body;
    expect(resources.find(({ name }) => name === 'componentstatuses').verbs).toEqual(['get', 'list']);
    const { metadata } = (await send('GET', `${STATUSES}/etcd-0`)).body;
    expect([metadata.name, metadata.uid, metadata.resourceVersion]).toEqual(['etcd-0', undefined, undefined]);
    const message = 'watch is not supported on resources of kind "componentstatuses"';
    expect(await send('GET', `${STATUSES}?watch=1`)).toMatchObject(
      refusal(405, 'MethodNotAllowed', { message }),
    );
    expect(await send('PATCH', `${STATUSES}/etcd-0`, {})).toMatchObject(refusal(405, 'MethodNotAllowed'));
  });
}
