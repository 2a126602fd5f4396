import { type ResourceSource, watchResources } from 'krm-rx';
import { fakeCluster } from 'krm-rx/testing';
import { distinctUntilChanged, filter, map } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';

interface Pod {
  metadata: { name: string };
  status: { phase: string };
}

// The service under test.
const countRunning = (source: ResourceSource<Pod>) =>
  watchResources(source).pipe(
    filter(({ synced }) => synced),
    map(({ objects }) => objects.filter((pod) => pod.status.phase === 'Running').length),
    distinctUntilChanged(),
  );

test('catches up on a Pod that failed during an outage', () => {
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web' }, status: { phase: 'Running' } };
  const cluster = fakeCluster({ objects: [pod], latencyMs: 50 });
  const scheduler = new TestScheduler((actual, expected) => expect(actual).toEqual(expected));
  const at = (seconds: number, step: () => void) => scheduler.schedule(step, seconds * 1000);
  const counts: number[] = [];

  scheduler.run(() => {
    const source = cluster.source<Pod>({ version: 'v1', resource: 'pods' });
    const subscription = countRunning(source).subscribe((count) => counts.push(count));
    at(10, () => {
      cluster.inject({ type: 'status', status: 503, verb: 'watch', retryAfterSeconds: 30 });
      cluster.dropWatches();
      cluster.patch(pod, { status: { phase: 'Failed' } });
    });
    at(40, () => expect(counts).toEqual([1]));
    at(45, () => expect(counts).toEqual([1, 0]));
    at(60, () => subscription.unsubscribe());
  });

  expect(cluster.requests.map(({ verb, status }) => `${verb} ${status}`)).toContain('watch 503');
  expect(cluster.openWatches).toBe(0);
});
