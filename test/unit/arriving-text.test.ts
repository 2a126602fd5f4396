import fc from 'fast-check';
import { NEVER, Subject, concat, from, lastValueFrom, of, toArray } from 'rxjs';
import { afterEach, expect, test, vi } from 'vitest';
import { fetchTransport } from '../../src/api/http/fetch-transport.js';
import { getRequest } from '../../src/api/http/http.js';
import { jsonBody } from '../../src/api/http/response.js';
import { LiveResourceStore, connectNativeWatch, nativeSource } from '../../src/index.js';
import { cutAt, cuts } from '../support/pieces.js';
import { describeEvent, describeSnapshot, frame, listBody, objectAt } from '../support/watch-wire.js';

afterEach(() => void vi.unstubAllGlobals());

const scope = { version: 'v1', resource: 'configmaps' };

/** A store whose first list is answered piece by piece, with the kinds of request that it has sent. */
function listingStore() {
  const requests: string[] = [];
  const page = new Subject<any>();
  const transport = ({ kind }) => (requests.push(kind) === 1 ? page : NEVER);
  const store = new LiveResourceStore(nativeSource({ proxy: '/k8s', scope, transport, random: () => 0 }));
  page.next({ status: 200, headers: {} });
  return { store, requests, page, held: () => describeSnapshot(store.snapshot) };
}

test('each item of a page is taken in as it arrives, and the watch waits for the end of the page', () => {
  const { store, requests, page, held } = listingStore();
  const body = listBody('10', ['a@5', 'b@6']);
  const [inA, inB] = [body.indexOf('uid-a'), body.indexOf('uid-b')];
  page.next(body.slice(0, inA));
  expect(held()).toBe('(connecting)');
  page.next(body.slice(inA, inB));
  expect(store.snapshot.objects).toEqual([objectAt('a@5')]);
  page.next(body.slice(inB));
  expect([held(), requests]).toEqual(['a@5 b@6 (syncing)', ['list']]);
  page.complete();
  expect(requests).toEqual(['list', 'watch']);
  store.close();
});

test.each(['kind', 'apiVersion'])('items get their %s even when the list names it behind them', (key) => {
  const { store, page } = listingStore();
  const { [key]: last, ...rest } = JSON.parse(listBody('10', ['a@5', 'b@6']));
  page.next(JSON.stringify({ ...rest, [key]: last }));
  page.complete();
  expect(store.snapshot.objects).toEqual([objectAt('a@5'), objectAt('b@6')]);
  store.close();
});

test('a list may begin with a byte order mark', () => {
  const { store, requests, page } = listingStore();
  page.next(`\uFEFF${listBody('10', ['a@5'])}`);
  page.complete();
  expect([store.snapshot.objects, requests]).toEqual([[objectAt('a@5')], ['list', 'watch']]);
  store.close();
});

test('a page that leads to itself ends the watch', () => {
  const page$ = of({ status: 200, headers: {} }, listBody('10', ['a@5'], 'same'));
  const transport = vi.fn(() => (transport.mock.calls.length > 5 ? NEVER : page$));
  const store = new LiveResourceStore(nativeSource({ proxy: '/k8s', scope, transport }));
  expect(describeSnapshot(store.snapshot)).toBe('a@5 (terminal: UNEXPECTED_RESPONSE)');
  expect(transport).toHaveBeenCalledTimes(2);
});

test('an answer that is read whole is refused past 256 MiB', async () => {
  const pieces = Array<string>(258).fill('x'.repeat(2 ** 20));
  await expect(lastValueFrom(jsonBody(from(pieces)))).rejects.toThrow(/larger than 256 MiB/);
});

test.each([
  ['ends between two items', (body) => body.slice(0, -2), 'retry 1 in 500: BAD_FRAME'],
  ['ends inside an item', (body) => body.slice(0, -9), 'retry 1 in 500: BAD_FRAME'],
  ['lacks a comma', (body) => body.replace('}},{', '}}{'), 'retry 1 in 500: BAD_FRAME'],
  [
    'has an item that is no object',
    (body) => body.replace('}},{', '}},0,{'),
    'terminal: UNEXPECTED_RESPONSE',
  ],
])('a page that %s is never watched from', (_name, damage, state) => {
  const { store, requests, page, held } = listingStore();
  page.next(damage(listBody('10', ['a@5', 'b@6'])));
  page.complete();
  expect(held()).toContain(`(${state})`);
  expect([store.snapshot.synced, requests]).toEqual([false, ['list']]);
  store.close();
});

async function piecesOf(body) {
  const transport = fetchTransport(() => Promise.resolve(new Response(body)));
  const [, ...pieces] = await lastValueFrom(transport(getRequest('watch', '/')).pipe(toArray()));
  return pieces;
}

test('a backlog of text is passed on in pieces, with a pause after each', async () => {
  const pause = vi.fn(() => Promise.resolve());
  vi.stubGlobal('scheduler', { yield: pause });
  const text = `a${'🙂'.repeat(75_000)}`;
  const pieces = await piecesOf(text);
  expect(pieces).toHaveLength(3);
  expect(pause).toHaveBeenCalledTimes(3);
  expect(pieces.join('') === text).toBe(true);
});

test('a store that is closed during a pause takes in no more', async () => {
  const names = Array.from({ length: 2000 }, (_, n) => `pod-${n}@5`);
  const fetch = () => Promise.resolve(new Response(listBody('10', names)));
  const store = new LiveResourceStore(nativeSource({ proxy: '/k8s', scope, fetch }));
  const heldAtClose = await new Promise<number>((resolve) => {
    const close = async () => {
      store.close();
      resolve(store.snapshot.objects.length);
    };
    vi.stubGlobal('scheduler', { yield: close });
  });
  await new Promise((resolve) => setImmediate(resolve));
  expect(heldAtClose).toBeGreaterThan(0);
  expect(heldAtClose).toBeLessThan(names.length);
  expect(store.snapshot.objects).toHaveLength(heldAtClose);
});

test('the text is the same wherever its bytes are cut', async () => {
  const middle = fc.string({ unit: fc.constantFrom('a', 'ü', '€', '🙂', '\uFEFF') });
  await fc.assert(
    fc.asyncProperty(middle, cuts, async (text, positions) => {
      const chunks = cutAt(new TextEncoder().encode(`"${text}"`), positions);
      expect((await piecesOf((ReadableStream as any).from(chunks))).join('')).toBe(`"${text}"`);
    }),
    { seed: 20_240_101, numRuns: 300 },
  );
});

/** What a transport in a browser makes of a response from the network that has this body. */
async function textFromNetwork(body) {
  vi.stubGlobal('location', {});
  const response = Object.defineProperty(new Response(body), 'type', { value: 'basic' });
  const transport = fetchTransport(() => Promise.resolve(response));
  const [, ...pieces] = await lastValueFrom(transport(getRequest('watch', '/')).pipe(toArray()));
  return pieces.filter((piece) => typeof piece === 'string').join('');
}

test('a stream of bytes is read into one buffer, and a character may be cut between two reads', async () => {
  const bytes = [...new TextEncoder().encode('a€🙂')];
  const leftBehind = [];
  const body = new ReadableStream({
    type: 'bytes',
    pull(controller) {
      const view = controller.byobRequest.view as Uint8Array;
      leftBehind.push(view.at(-1));
      view[view.length - 1] = 7;
      const done = bytes.length === 0;
      if (done) controller.close();
      else view[0] = bytes.shift();
      controller.byobRequest.respond(done ? 0 : 1);
    },
  });
  expect(await textFromNetwork(body)).toBe('a€🙂');
  expect(leftBehind).toEqual([0, 7, 7, 7, 7, 7, 7, 7, 7]);
});

test('a stream that cannot fill a buffer is read all the same', async () => {
  expect(await textFromNetwork((ReadableStream as any).from([new TextEncoder().encode('a€')]))).toBe('a€');
});

test("a script's stream of bytes need not answer the last read", async () => {
  vi.stubGlobal('location', {});
  const body = new ReadableStream({ type: 'bytes', pull: (controller) => controller.close() });
  expect(await piecesOf(body)).toEqual([]);
});

const nested = (levels) => JSON.parse(`${'['.repeat(levels)}${']'.repeat(levels)}`);

test.each([
  [254, 'live'],
  [255, 'terminal: TOO_LARGE'],
])('a field %i levels deep leaves a store and a bare watch alike: %s', (levels, state) => {
  const head = { status: 200, headers: {} };
  const frames = frame('ADDED', objectAt('b@6', { spec: nested(levels) })) + frame('ADDED', 'c@7');
  const transport = ({ kind }) =>
    kind === 'list' ? of(head, listBody('5', ['a@5'])) : concat(of(head, frames), NEVER);

  const store = new LiveResourceStore(nativeSource({ proxy: '/k8s', scope, transport }));
  expect(describeSnapshot(store.snapshot)).toBe(`a@5 ${state === 'live' ? 'b@6 c@7 ' : ''}(${state})`);
  store.close();

  const events = [];
  connectNativeWatch('/k8s', { transport })
    .subscribe((event) => events.push(describeEvent(event)))
    .unsubscribe();
  expect(events.at(-1)).toBe(state === 'live' ? 'added c@7' : state);
});
