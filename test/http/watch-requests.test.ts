import { HttpResponse, http } from 'msw';
import { setupServer } from 'msw/node';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { metadataSource, nativeSource } from '../../src/index.js';
import { CONFIGMAPS } from '../support/manual-source.js';
import { failure, frame, listBody, objectAt } from '../support/watch-wire.js';
import { storeAt, until } from './support/watch-server.js';

const PROXY = 'http://localhost/k8s';
const server = setupServer();
beforeAll(() => server.listen({ onUnhandledRequest: 'error' }));
afterEach(() => server.resetHandlers());
afterAll(() => server.close());

/** Answers lists with `api.list`, and holds watches open for `api.send`. */
function mockApi() {
  let stream;
  const api = {
    requests: [],
    list: (() => HttpResponse.text(listBody('10', ['a@5']))) as (query) => Response,
    send: (text) => stream.enqueue(new TextEncoder().encode(text)),
  };
  server.use(
    http.get(`${PROXY}/*`, ({ request }) => {
      const { pathname, searchParams } = new URL(request.url);
      const query = Object.fromEntries(searchParams);
      api.requests.push({ pathname, query, accept: request.headers.get('accept') });
      if (!query.watch) return api.list(query);
      return new HttpResponse(new ReadableStream({ start: (controller) => void (stream = controller) }));
    }),
  );
  return api;
}

test('a list asks for pages of 500, and a watch for bookmarks and an end, both within the scope', async () => {
  const api = mockApi();
  const token = 'a+b/c=&d';
  api.list = (query) =>
    HttpResponse.text(query.continue ? listBody('10', ['b@6']) : listBody('10', ['a@5'], token));
  const selectors = { labelSelector: 'tier in (a, b),x!=y', fieldSelector: 'type=a&b' };
  const { store, shows } = storeAt(PROXY, { scope: { ...CONFIGMAPS, ...selectors }, random: () => 0.5 });
  await shows('a@5 b@6 (live)');

  const watch = { watch: '1', resourceVersion: '10', allowWatchBookmarks: 'true', timeoutSeconds: '50' };
  expect(api.requests).toEqual(
    [{ limit: '500' }, { limit: '500', continue: token }, watch].map((query) => ({
      pathname: '/k8s/api/v1/namespaces/app/configmaps',
      query: { ...selectors, ...query },
      accept: 'application/json',
    })),
  );
  expect(store.get('uid-a')).toEqual(objectAt('a@5'));
});

test('a metadata source asks for the list form and the watch form, and holds nothing but metadata', async () => {
  const api = mockApi();
  const { store, shows } = storeAt(PROXY, {}, metadataSource);
  await shows('a@5 (live)');
  api.send(frame('MODIFIED', objectAt('a@11', { data: { sent: 'by a server that ignores Accept' } })));
  await shows('a@11 (live)');

  expect(api.requests.map(({ accept }) => accept)).toEqual([
    'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1',
    'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1',
  ]);
  expect(store.get('uid-a')).toEqual({
    kind: 'PartialObjectMetadata',
    apiVersion: 'meta.k8s.io/v1',
    metadata: objectAt('a@11').metadata,
  });
});

describe('bad input names its cause, and the store keeps its objects', () => {
  test('a Kind as `resource` throws before anything is sent', () => {
    const api = mockApi();
    const scope = { version: 'v1', resource: 'ConfigMap' };
    expect(() => nativeSource({ proxy: PROXY, scope })).toThrow(/lowercase plural.*not a Kind.*"ConfigMap"/);
    expect(api.requests).toEqual([]);
  });

  const signInPage = '<!doctype html>\n<title>Sign in</title>\n';
  const badSelector = failure(400, "unable to parse requirement: found '=', expected: identifier");
  const lists: [string, () => Response, string, RegExp][] = [
    ['a bad selector', () => Response.json(badSelector, { status: 400 }), 'BAD_REQUEST', /unable to parse/],
    [
      'a missing CRD',
      () => new Response('404 page not found\n', { status: 404 }),
      'NOT_FOUND',
      /CRD is installed/,
    ],
    ['a sign-in page', () => HttpResponse.html(signInPage), 'UNEXPECTED_RESPONSE', /HTML page.*sign-in/],
    ['a sign-in page sent as text', () => HttpResponse.text(signInPage), 'UNEXPECTED_RESPONSE', /HTML page/],
    ['a redirect', () => Response.redirect(`${PROXY}/login`), 'UNEXPECTED_RESPONSE', /redirect.*sign-in/],
    [
      'JSON that is no list',
      () => Response.json({ ok: true }),
      'UNEXPECTED_RESPONSE',
      /not a Kubernetes list/,
    ],
    [
      'a list of things without a UID',
      () => HttpResponse.text(listBody('10', [{ metadata: { name: 'a' } }])),
      'UNEXPECTED_RESPONSE',
      /not a Kubernetes list that can be watched/,
    ],
  ];
  test.each(lists)('%s', async (_name, list, code, message) => {
    const api = mockApi();
    const { store, states, shows } = storeAt(PROXY);
    await shows('a@5 (live)');
    api.list = list;
    store.reconnect();
    await shows(`a@5 (terminal: ${code})`);
    expect(states.at(-1).error.message).toMatch(message);
    expect(api.requests).toHaveLength(3);
  });

  const nested = (levels) =>
    frame('MODIFIED', objectAt('a@11', { spec: 0 })).replace(
      '"spec":0',
      `"spec":${'['.repeat(levels)}${']'.repeat(levels)}`,
    );
  const frames: [string, string, string, RegExp][] = [
    ['a frame over 16 MiB that never ends', 'x'.repeat(2 ** 24 + 1), 'TOO_LARGE', /larger than 16 MiB/],
    ['a whole frame over 16 MiB', `"${'x'.repeat(2 ** 24)}"\n`, 'TOO_LARGE', /larger than 16 MiB/],
    ['a frame 257 levels deep', nested(255), 'TOO_LARGE', /deeper than 256/],
    ['a frame 200,000 levels deep', nested(200_000), 'TOO_LARGE', /deeper than 256/],
    ['a sign-in page inside a watch', signInPage, 'UNEXPECTED_RESPONSE', /HTML page/],
  ];
  test.each(frames)('%s', async (_name, text, code, message) => {
    const api = mockApi();
    const { states, shows } = storeAt(PROXY);
    await shows('a@5 (live)');
    api.send(text);
    await shows(`a@5 (terminal: ${code})`);
    expect(states.at(-1).error.message).toMatch(message);
  });

  test('a frame of exactly 256 levels, and one of exactly 16 MiB, are accepted', async () => {
    const api = mockApi();
    const { states, shows } = storeAt(PROXY);
    await shows('a@5 (live)');
    api.send(nested(254));
    await shows('a@11 (live)');
    api.send(
      `${frame('MODIFIED', 'a@12')
        .trim()
        .padEnd(2 ** 24)}\n`,
    );
    await shows('a@12 (live)');
    expect(states.map(({ status }) => status)).toEqual(['connecting', 'syncing', 'live']);
  });

  test('the error for a frame that is not JSON does not quote it', async () => {
    const api = mockApi();
    const { states, shows } = storeAt(PROXY);
    await shows('a@5 (live)');
    api.send('{"data":{"password":hunter2}}\n');
    const error = await until(() => states.find(({ status }) => status === 'retrying').error);
    expect(error).toMatchObject({ code: 'BAD_FRAME', message: expect.not.stringContaining('hunter2') });
    expect(error.cause).toBeUndefined();
  });
});
