// @vitest-environment jsdom
import { app, configMaps, objects, sent, settings, use } from './support/app.js';
import { TestBed } from '@angular/core/testing';
import { afterEach, expect, it, vi } from 'vitest';
import { injectCollection, injectEditor, injectKrm, provideKrm } from '../../src/angular/index.js';
import { fakeCluster } from '../../src/testing/index.js';

afterEach(() => vi.unstubAllGlobals());

it('omits fields from the scopes that ask for it', () => {
  app({ omit: (scope) => (scope.name ? undefined : [['data']]) });
  const maps = use(() => injectCollection<any>(() => configMaps));
  const editor = use(() => injectEditor<any>(() => settings));
  expect([maps.objects()[0].data, editor.draft().data.colour]).toEqual([undefined, 'blue']);
});

it('carries native and gateway streams over WebSockets, and lists over HTTP', () => {
  const paths = [];
  class Socket extends EventTarget {
    close = vi.fn();
    constructor(url) {
      super();
      paths.push(new URL(url).pathname);
    }
  }
  vi.stubGlobal('WebSocket', Socket);
  const cluster = fakeCluster({ objects: objects() });
  const options = { proxy: '', gateway: '/stream', webSockets: true, transport: cluster.transport };
  TestBed.configureTestingModule({ providers: [provideKrm(options)] });
  use(() => injectCollection(() => [configMaps, { ...configMaps, resource: 'secrets' }]));
  expect(paths).toEqual(['/api/v1/namespaces/app/configmaps', '/stream']);
  expect([sent(cluster, 'list').length, cluster.openWatches]).toEqual([1, 0]);
});

it.each([
  [{ identiy: () => 'alice' }, /Did you mean "identity"/],
  [{ websockets: true }, /Did you mean "webSockets"/],
  [{ batchMS: 5 }, /Did you mean "batchMs"/],
  [{ omit: ['data'] }, /omit takes a list of paths/],
])('refuses the options %o', (options, message) => {
  app(options);
  expect(() => use(injectKrm)).toThrow(message);
});
