import { inspect } from 'node:util';
import fc from 'fast-check';
import { Subject, filter } from 'rxjs';
import { expect, test } from 'vitest';
import { LAST_APPLIED } from '../../src/api/kubernetes/machinery.js';
import { Backlog } from '../../src/host/gateway/backlog.js';
import { isUpdate, projectEvents } from '../../src/host/gateway/project-events.js';
import { viewOf } from '../../src/host/gateway/view.js';
import { bodyOf } from '../../src/host/gateway/wire.js';
import { allBytes, startGateway, until } from './support/host.js';
import { fieldsOf, objectAt } from './support/objects.js';
import { scriptedCluster } from './support/scripted-cluster.js';

test('no withheld value is in any byte that the gateway sends or reports', async () => {
  const MARK = 'WITHHELD';
  const cluster = await scriptedCluster();
  const redact = ['/spec/users/*/key', '/spec/vault', '/spec/keys/*'];
  const gateways = await Promise.all(
    ['krm-full/v1', 'krm-spec/v1'].map((projection, index) =>
      startGateway({
        upstream: cluster.upstream,
        resources: [{ resource: 'secrets', redact }],
        projection,
        sharedWatches: index === 0,
      }),
    ),
  );

  const text = fc.string().map((rest) => MARK + rest);
  const key = fc.oneof(fc.string(), fc.constantFrom('__proto__', '*', 'a/b', '~0', '0'));
  const anyShape = fc.oneof(
    text,
    fc.array(text),
    fc.dictionary(key, text),
    fc.array(fc.dictionary(key, text)),
  );
  const fields = fc.record({
    kind: fc.constantFrom('Secret', 'ConfigMap', undefined),
    data: anyShape,
    stringData: anyShape,
    metadata: fc.record({ managedFields: fc.array(text), annotations: fc.record({ [LAST_APPLIED]: text }) }),
    spec: fc.record({
      users: fc.array(fc.record({ key: anyShape })),
      vault: fc.dictionary(text, text),
      keys: anyShape,
    }),
  });
  const code = fc.constantFrom(400, 403, 404, 409, 422, 500);

  // A scope that has failed is paused, so each run has its own.
  let runs = 0;
  const holds = fc.asyncProperty(
    fc.constantFrom(0, 1),
    fields,
    fields,
    code,
    async (which, first, second, failure) => {
      const gateway = gateways[which];
      const scope = { version: 'v1', resource: 'secrets', namespace: `app-${runs++}`, name: 'a' };
      const causes = [{ reason: MARK, message: MARK, field: `spec.vault[${MARK}]` }];
      const status = {
        kind: 'Status',
        code: failure,
        reason: MARK,
        message: MARK,
        details: { name: MARK, causes },
      };
      const refusal = [failure, status, { warning: `299 - "${MARK}"` }];
      const body = { uid: 'a', resourceVersion: '1', patch: { metadata: { labels: { a: 'b' } } } };
      cluster.items = [objectAt('a@1', first)];

      cluster.answer = ({ kind }) => (kind === 'patch' ? [200, cluster.items[0], refusal[2]] : undefined);
      const stream = await (await gateway.stream(scope)).reaches('synced');
      cluster.send('MODIFIED', objectAt('a@11', { ...second, type: 'changed' }));
      cluster.send('DELETED', objectAt('a@12', second));
      await stream.reaches('deleted a');
      const answers = [await gateway.read(scope), await gateway.save(scope, body)];
      cluster.answer = ({ kind }) => (kind === 'patch' ? refusal : undefined);
      answers.push(await gateway.save(scope, body));

      cluster.answer = ({ kind }) => (kind === 'review' ? undefined : refusal);
      cluster.send('ERROR', { ...status, code: 400 });
      await stream.ends();
      const refused = await gateway.stream(scope);
      await refused.ends();
      answers.push(await gateway.read(scope));
      await until(() => expect(cluster.watches.size).toBe(0));

      expect(answers.map(({ status }) => status)).toEqual([200, 204, failure, failure]);
      expect(stream.summary()).toEqual([
        'reset',
        'added a@1',
        'synced',
        'modified a@11',
        'deleted a',
        'error SCOPE_INVALID',
      ]);
      const reported = inspect(
        [gateway.events, gateway.errors, gateway.audits].map((log) => log.splice(0)),
        { depth: null },
      );
      expect(
        [stream.text, refused.text, reported, ...(await Promise.all(answers.map(allBytes)))].join(),
      ).not.toContain(MARK);
    },
  );
  await fc.assert(holds, { numRuns: 40 });
});

test('a subscriber that reads at any pace converges, with a backlog bounded by the scope', () => {
  const uids = ['a', 'b', 'c'];
  const step = fc.oneof(
    fc.record({ put: fc.constantFrom(...uids), value: fc.nat(2) }),
    fc.record({ remove: fc.constantFrom(...uids) }),
    fc.record({ read: fc.nat(3) }),
    fc.record({ relistWithout: fc.constantFrom(...uids) }),
  );
  const holds = fc.property(fc.array(step, { size: 'medium' }), (steps: any[]) => {
    const [server, client] = [new Map(), new Map()];
    const [events$, backlog] = [new Subject<any>(), new Backlog()];
    const reset = { type: 'reset', body: bodyOf({ target: '' }) } as const;
    events$
      .pipe(projectEvents(viewOf({ resource: 'configmaps' }, 'krm-full/v1'), reset), filter(isUpdate))
      .subscribe((update) => backlog.add(update));

    let [version, unseen] = [0, new Set()];
    const receive = (update) => {
      const { type, object } = fieldsOf(update);
      if (type === 'reset') unseen = new Set(client.keys());
      if (type === 'synced') unseen.forEach((uid) => client.delete(uid));
      if (type === 'deleted') expect(client.delete(update.uid)).toBe(true);
      if (type === 'modified') expect(client.has(update.uid)).toBe(true);
      if (object) client.set(update.uid, object.value);
      unseen.delete(update.uid);
    };
    const upsert = (uid) =>
      events$.next({ type: 'modified', object: objectAt(`${uid}@${++version}`, { value: server.get(uid) }) });

    for (const { put, value, remove, read = 0, relistWithout } of steps) {
      if (put) {
        server.set(put, value);
        upsert(put);
      }
      if (server.delete(remove)) events$.next({ type: 'deleted', identity: { uid: remove } });
      if (relistWithout) {
        server.delete(relistWithout);
        events$.next({ type: 'reset' });
        [...server.keys()].forEach(upsert);
        events$.next({ type: 'synced' });
      }
      for (let room = read; room > 0 && backlog.size > 0; room--) receive(backlog.take());
      expect(backlog.size).toBeLessThanOrEqual(2 * uids.length + 2);
    }
    while (backlog.size > 0) receive(backlog.take());
    expect(client).toEqual(server);
  });
  fc.assert(holds, { numRuns: 300 });
});
