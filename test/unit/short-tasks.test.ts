import { NEVER, lastValueFrom, of, toArray } from 'rxjs';
import { afterEach, expect, test, vi } from 'vitest';
import { fetchTransport } from '../../src/api/fetch-transport.js';
import { getRequest } from '../../src/api/http.js';
import { LiveResourceStore, nativeSource } from '../../src/index.js';
import { listBody } from '../support/watch-wire.js';

afterEach(() => void vi.unstubAllGlobals());

const names = Array.from({ length: 350 }, (_, n) => `pod-${n}`);

/** A store whose list is answered at once, with the kinds of request that it has sent. */
function listingStore() {
  const requests: string[] = [];
  const body = listBody(
    '10',
    names.map((name) => `${name}@5`),
  );
  const transport = ({ kind }) => {
    requests.push(kind);
    return kind === 'list' ? of({ status: 200, headers: {} }, body) : NEVER;
  };
  const scope = { version: 'v1', resource: 'pods' };
  const store = new LiveResourceStore(nativeSource({ proxy: '/k8s', scope, transport }));
  return { store, requests, held: () => store.snapshot.objects.map(({ metadata }) => metadata.name) };
}

test('a page of a list is taken in over several tasks, in order, and only then watched', async () => {
  const sizes: number[] = [];

  const pause = () => Promise.resolve().then(() => void sizes.push(listing.held().length));
  vi.stubGlobal('scheduler', { yield: pause });
  const listing = listingStore();
  expect(listing.requests).toEqual(['list']);
  await vi.waitFor(() => expect(listing.requests).toEqual(['list', 'watch']));
  expect(sizes).toEqual([97, 197, 297]);
  expect(listing.held()).toEqual(names);
  listing.store.close();
});

test('a store that is closed between two tasks takes in no more', async () => {
  const paused = Promise.resolve();
  vi.stubGlobal('scheduler', { yield: () => paused });
  const { store, requests, held } = listingStore();
  store.close();
  await new Promise((resolve) => setImmediate(resolve));
  expect(held()).toHaveLength(97);
  expect(requests).toEqual(['list']);
});

test('without scheduler.yield a page is taken in at once', () => {
  const { store, held } = listingStore();
  expect(held()).toEqual(names);
  store.close();
});

test('a backlog of text is passed on in pieces, with a pause after each', async () => {
  const pause = vi.fn(() => Promise.resolve());
  vi.stubGlobal('scheduler', { yield: pause });
  const text = `a${'🙂'.repeat(300_000)}`;
  const transport = fetchTransport(() => Promise.resolve(new Response(text)));
  const [, ...pieces] = await lastValueFrom(transport(getRequest('watch', '/')).pipe(toArray()));
  expect(pieces).toHaveLength(3);
  expect(pause).toHaveBeenCalledTimes(3);
  expect(pieces.join('') === text).toBe(true);
});
