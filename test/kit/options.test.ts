import { describe, expect, it } from 'vitest';
import { fakeCluster } from '../../src/testing/index.js';
import { send } from './support.js';

const widgets = { group: 'example.com', version: 'v1', resource: 'widgets', kind: 'Widget' };
const widget = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'a' } };
const path = '/apis/example.com/v1/namespaces/default/widgets';
const lacking = (...lacks) => fakeCluster({ resources: [{ ...widgets, lacks }], objects: [widget] });

describe('a resource that lacks', () => {
  it('UIDs and versions is listed and watched without them, and changed only by the test', () => {
    const cluster = lacking('uid', 'resourceVersion');
    const watch = send(cluster, 'GET', `${path}?watch=1`);
    expect(send(cluster, 'DELETE', `${path}/a`).status).toBe(405);
    cluster.patch(widget, { usage: 2 });
    const [{ items }] = send(cluster, 'GET', path).json();
    cluster.delete(widget);
    const served = [...items, ...watch.json().map(({ object }) => object)];
    expect(served.map(({ usage }) => usage)).toEqual([2, undefined, 2, 2]);
    expect(JSON.stringify(served)).not.toMatch(/uid|resourceVersion/);
  });

  it("a list's version keeps those of its objects, and its watch", () => {
    const cluster = lacking('listResourceVersion');
    const [list] = send(cluster, 'GET', path).json();
    expect(list.metadata).not.toHaveProperty('resourceVersion');
    expect(list.items).toEqual([cluster.get(widget)]);
    expect(send(cluster, 'GET', `${path}?watch=1`).json()).toMatchObject([{ type: 'ADDED' }]);
  });

  it('a watch can still be written', () => {
    const cluster = lacking('watch');
    expect(send(cluster, 'GET', `${path}?watch=1`).status).toBe(405);
    expect(send(cluster, 'PATCH', `${path}/a`, { size: 2 }).status).toBe(200);
  });
});

describe('a mistake in the options', () => {
  it.each<[any, string]>([
    [{ latencyMS: 50 }, 'Did you mean "latencyMs"?'],
    [{ authorise: () => false }, 'Did you mean "authorize"?'],
    [{ streamingList: 'served' }, 'Did you mean "streamingLists"?'],
    [{ streamingLists: true }, 'must be one of served, refused, refused-in-stream'],
    [{ resources: [{ ...widgets, statusSubResource: true }] }, 'Did you mean "statusSubresource"?'],
    [{ resources: [{ ...widgets, lacks: ['version'] }] }, 'must be among watch, uid, resourceVersion'],
  ])('%j is named', (options, message) => {
    expect(() => fakeCluster(options)).toThrow(message);
  });

  it('of a fault is named', () => {
    const fault = { type: 'lost-request', namspace: 'app' } as const;
    expect(() => fakeCluster().inject(fault)).toThrow('Did you mean "namespace"?');
  });

  it('is not seen in a definition that is spread from a scope', () => {
    const definition = { ...widgets, namespace: 'app' };
    expect(() => fakeCluster({ resources: [definition] })).not.toThrow();
  });
});
