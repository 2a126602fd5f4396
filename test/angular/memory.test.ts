// @vitest-environment jsdom
import { configMaps, objects, use } from './support/app.js';
import { provideHttpClient, withFetch, withInterceptors } from '@angular/common/http';
import { ApplicationRef } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { filter, firstValueFrom } from 'rxjs';
import { expect, it } from 'vitest';
import { KRM_REQUEST_KIND, injectCollection, provideKrm } from '../../src/angular/index.js';
import { fakeCluster } from '../../src/testing/index.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

function retainedMB() {
  // Buffers are freed a collection after their owners.
  collectGarbage();
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 1e6;
}

it('keeps none of a 100 MB watch, which passed the interceptors and leaves the app stable', async () => {
  const cluster = fakeCluster({ objects: objects() });
  const [object] = cluster.list<any>(configMaps);
  const filler = 'x'.repeat(100_000);
  let sent = 0;
  const events = new ReadableStream({
    pull(stream) {
      if (sent === 1000) return;
      const metadata = { ...object.metadata, resourceVersion: String(100 + ++sent) };
      const frame = { type: 'MODIFIED', object: { ...object, metadata, data: { sent, filler } } };
      stream.enqueue(new TextEncoder().encode(`${JSON.stringify(frame)}\n`));
    },
  });
  const fetch = async (url) => (url.includes('watch=') ? new Response(events) : cluster.fetch(url));
  const kinds = [];
  const note = (request, next) => (kinds.push(request.context.get(KRM_REQUEST_KIND)), next(request));
  TestBed.configureTestingModule({
    providers: [
      provideKrm({ proxy: 'http://cluster.test', fetch }),
      provideHttpClient(withFetch(), withInterceptors([note])),
    ],
  });
  const application = TestBed.inject(ApplicationRef);

  const before = retainedMB();
  const maps = use(() => injectCollection<any>(() => configMaps));
  await firstValueFrom(maps.objects$.pipe(filter(([first]) => first?.data.sent === 1000)));
  await application.whenStable();
  expect([kinds, maps.live()]).toEqual([['list', 'watch'], true]);
  expect(retainedMB() - before).toBeLessThan(20);
});
