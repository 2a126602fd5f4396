import { podLogs } from 'krm-rx';
import { fakeCluster } from 'krm-rx/testing';
import { expect, test } from 'vitest';

test('follows a log until its container exits', () => {
  const cluster = fakeCluster();
  const spec = { containers: [{ name: 'app', image: 'app:1' }] };
  const pod = cluster.create({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'job' }, spec });
  const seen: string[] = [];
  podLogs(cluster.source({ version: 'v1', resource: 'pods' }), pod, { follow: true }).subscribe((event) =>
    seen.push(event.type === 'line' ? event.text : event.type),
  );

  cluster.writeLog(pod, 'done');
  const state = { terminated: { exitCode: 0 } };
  cluster.patch(pod, { status: { containerStatuses: [{ name: 'app', restartCount: 0, state }] } });
  expect(seen).toEqual(['live', 'done', 'ended']);
});
