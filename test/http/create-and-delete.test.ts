import { HttpResponse, http } from 'msw';
import { setupServer } from 'msw/node';
import { firstValueFrom, of, retry } from 'rxjs';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import {
  LiveResourceStore,
  conditionalEditors,
  createObject,
  deleteObject,
  gatewaySource,
  loadSchema,
  nativeSource,
  preview,
} from '../../src/index.js';
import { scope } from '../support/editor-rig.js';
import { configMap, status } from '../support/objects.js';

const proxy = 'http://127.0.0.1/k8s';
const collection = `${proxy}/api/v1/namespaces/app/configmaps`;
const stored = configMap(1, { colour: 'red' });
const manifest = { ...stored, metadata: { name: 'settings' } };

const server = setupServer();
beforeAll(() => server.listen({ onUnhandledRequest: 'error' }));
afterEach(() => server.resetHandlers());
afterAll(() => server.close());

/** A source whose requests get these answers in turn. A number is a refusal. */
function answering(answers, options = {}) {
  const requests = [];
  server.use(
    http.all(`${proxy}/*`, async ({ request }) => {
      const text = await request.text();
      requests.push([request.method, request.url, text && JSON.parse(text)]);
      const answer = answers.shift();
      if (typeof answer === 'number') return HttpResponse.json(status(answer), { status: answer });
      return answer instanceof Response || answer instanceof Promise ? answer : HttpResponse.json(answer);
    }),
  );
  return { requests, source: nativeSource({ proxy, scope, ...options }) };
}

test("a create goes to the scope's collection, without selectors or the fields that the server maintains", async () => {
  const { source, requests } = answering([stored], { scope: { ...scope, name: 'a', labelSelector: 'a=b' } });
  const annotations = { note: 'kept', 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
  const model = configMap(7, stored.data, {
    annotations,
    managedFields: [{}],
    creationTimestamp: new Date(0),
  });
  const outcome = await firstValueFrom(createObject(source, model, { fieldManager: 'my ui' }));
  expect(outcome).toEqual({ type: 'saved', object: stored, warnings: [] });
  const metadata = { name: 'settings', namespace: 'app', annotations: { note: 'kept' } };
  expect(requests).toEqual([['POST', `${collection}?fieldManager=my%20ui`, { ...stored, metadata }]]);
  expect(model.metadata.uid).toBe('u1');
});

test("a source for all namespaces writes in the object's own", async () => {
  const { source, requests } = answering([stored, {}], { scope: { ...scope, namespace: undefined } });
  await firstValueFrom(createObject(source, stored));
  await firstValueFrom(deleteObject(source, stored, { dryRun: true, propagationPolicy: 'Orphan' }));
  expect(requests).toEqual([
    ['POST', collection, expect.anything()],
    [
      'DELETE',
      `${collection}/settings`,
      { preconditions: { uid: 'u1' }, dryRun: ['All'], propagationPolicy: 'Orphan' },
    ],
  ]);
});

test('deleteObject takes a model class whose metadata is a getter', async () => {
  class Row {
    get metadata() {
      return stored.metadata;
    }
  }
  const { source, requests } = answering([{}]);
  await firstValueFrom(deleteObject(source, new Row()));
  expect(requests).toEqual([['DELETE', `${collection}/settings`, { preconditions: { uid: 'u1' } }]]);
});

test.for([
  [
    'the object',
    () => HttpResponse.json(status(404, 'configmaps "settings" not found'), { status: 404 }),
    'unavailable',
  ],
  ['no reason', () => 404, 'unavailable'],
  [
    'the resource',
    () => HttpResponse.json(status(404, 'the server could not find the requested resource'), { status: 404 }),
    'refused',
  ],
  [
    "a host's path",
    () => HttpResponse.json(status(404, 'Nothing is served at this path.'), { status: 404 }),
    'refused',
  ],
  ['the route', () => new HttpResponse('Cannot DELETE /k8s', { status: 404 }), 'refused'],
] as const)('a 404 for %s tells whether a delete finds the object gone', async ([, answer, type]) => {
  expect(await firstValueFrom(deleteObject(answering([answer()]).source, stored))).toMatchObject({ type });
});

describe.for([
  ['createObject', (source, options?) => createObject(source, manifest, options)],
  ['deleteObject', (source, options?) => deleteObject(source, stored, options)],
] as [string, any][])('%s', ([, write]) => {
  test.for([
    ['a 403', () => 403, 'refused'],
    ['another 409', () => 409, 'refused'],
    ['a 502', () => 502, 'unknown'],
    ['a network failure', () => HttpResponse.error(), 'unknown'],
    ['a 2xx that is not JSON', () => new HttpResponse('{"kind'), 'saved'],
  ] as const)('is sent once, subscribed or not, and reports %s as a value', async ([, answer, type]) => {
    const { source, requests } = answering([answer()]);
    const outcome$ = write(source);
    await vi.waitFor(() => expect(requests).toHaveLength(1), 60_000);
    const outcome = await firstValueFrom(outcome$.pipe(retry(2)));
    expect([outcome, await firstValueFrom(outcome$), requests.length]).toMatchObject([{ type }, { type }, 1]);
  });

  test.for([{ dryrun: true }, { dry_run: 'All' }, { timeoutMS: 5 }])('throws for the slip %j', (options) => {
    expect(() => write(answering([]).source, options)).toThrow(/Did you mean "(dryRun|timeoutMs)"/);
  });

  test('is unknown after timeoutMs', async () => {
    const { source } = answering([new Promise(() => {})]);
    const outcome = await firstValueFrom(write(source, { timeoutMs: 100 }));
    expect(outcome).toMatchObject({ type: 'unknown', error: { code: 'TIMEOUT' } });
  });

  test('is repeated after a 401, which wrote nothing', async () => {
    const { source } = answering([401, stored], { reauthenticate: () => of(true) });
    expect(await firstValueFrom(write(source))).toMatchObject({ type: 'saved' });
  });

  test("is not repeated after a webhook's denial with 401", async () => {
    const denial = status(401, 'admission webhook "policy.example.com" denied the request: no');
    const reauthenticate = vi.fn(() => of(true));
    const { source, requests } = answering([HttpResponse.json(denial, { status: 401 })], { reauthenticate });
    expect(await firstValueFrom(write(source))).toMatchObject({
      type: 'refused',
      error: { code: 'BAD_REQUEST' },
    });
    expect([requests.length, reauthenticate.mock.calls.length]).toEqual([1, 0]);
  });

  test('takes a store in place of its source', async () => {
    const { source, requests } = answering([stored]);
    server.use(http.get(`${proxy}/*`, () => HttpResponse.error()));
    const store = new LiveResourceStore(source);
    store.close();
    expect(await firstValueFrom(write(store))).toMatchObject({ type: 'saved' });
    expect(requests).toHaveLength(1);
  });
});

test('an integer that would be rounded is refused before it is sent', async () => {
  const { source, requests } = answering([]);
  const outcome = await firstValueFrom(createObject(source, { ...manifest, spec: 2 ** 60 }));
  expect([outcome, requests]).toMatchObject([{ type: 'refused', error: { code: 'UNSAFE_INTEGER' } }, []]);
});

test.for([
  [createObject, undefined, /apiVersion and kind/],
  [createObject, { ...manifest, kind: undefined }, /apiVersion and kind/],
  [createObject, { ...manifest, metadata: {} }, /metadata.name or metadata.generateName/],
  [createObject, configMap(1, {}, { namespace: 'other' }), /limited to the namespace app/],
  [createObject, { ...manifest, data: { a: new Map() } }, /JSON cannot hold Map/],
  [deleteObject, undefined, /metadata.uid/],
  [deleteObject, manifest, /metadata.uid/],
  [deleteObject, configMap(1, {}, { name: '../secrets/a' }), /object name/],
])('misuse throws at the call: %#', ([write, object, message]: any) => {
  expect(() => write(answering([]).source, object)).toThrow(message);
});

test("loadSchema asks for its group's document under the source's login", async () => {
  const { source, requests } = answering([401, 404], { reauthenticate: () => of(true) });
  await expect(firstValueFrom(loadSchema(source))).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(requests).toEqual(Array(2).fill(['GET', `${proxy}/openapi/v3/api/v1`, '']));
});

test('nothing here accepts a gateway source', () => {
  const store = new LiveResourceStore(gatewaySource({ url: proxy, scope, transport: () => of() }));
  const editor = conditionalEditors(store).open(stored);
  store.close();
  const calls = [
    () => createObject(store, manifest),
    () => deleteObject(store, stored),
    () => loadSchema(store),
    () => preview(editor),
  ];
  for (const call of calls) expect(call).toThrow(/needs a native source/);
});
