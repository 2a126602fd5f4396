import { TestScheduler } from 'rxjs/testing';
import { expect } from 'vitest';
import { type FakeCluster } from '../../src/testing/index.js';

export const scope = { version: 'v1', resource: 'configmaps', namespace: 'app' };

export const collection = '/api/v1/namespaces/app/configmaps';

export const configMap = (name, data: object = { colour: 'red' }, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace: 'app', ...metadata },
  data,
});

/** Runs `body` in virtual time. `at(ms, action)` schedules a step. Returns the time of the last timer. */
export function inVirtualTime(body: (tools: { at; now: () => number } & RunHelpers) => void): number {
  const scheduler = new TestScheduler((actual, expected) => expect(actual).toEqual(expected));
  scheduler.run((helpers) =>
    body({ ...helpers, at: (ms, action) => scheduler.schedule(action, ms), now: () => scheduler.now() }),
  );
  return scheduler.now();
}

type RunHelpers = Parameters<Parameters<TestScheduler['run']>[0]>[0];

/** Sends one request through the transport, and records what comes back. */
export function send(cluster: FakeCluster, method, url, body?) {
  const seen = { status: undefined, headers: undefined, lines: [], ending: undefined };
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const subscription = cluster
    .transport({ kind: 'read', method, url, headers: { 'content-type': type }, body: JSON.stringify(body) })
    .subscribe({
      next: (event) => (typeof event === 'string' ? seen.lines.push(event) : Object.assign(seen, event)),
      error: () => (seen.ending = 'error'),
      complete: () => (seen.ending = 'end'),
    });
  return Object.assign(seen, {
    json: () => seen.lines.map((line) => JSON.parse(line)),
    stop: () => subscription.unsubscribe(),
  });
}
