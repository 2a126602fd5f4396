import { HttpResponse, http } from 'msw';
import { setupServer } from 'msw/node';
import { filter, firstValueFrom, of } from 'rxjs';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { LiveResourceStore, conditionalEditors, nativeSource } from '../../src/index.js';
import { frame, scope } from '../support/editor-rig.js';
import { configMap, status, widget } from '../support/objects.js';

const proxy = 'http://127.0.0.1/k8s';
const objectURL = `${proxy}/api/v1/namespaces/app/configmaps/:name`;
const colour = ['data', 'colour'];
const red = configMap(1, { colour: 'red' });
const blue = configMap(2, { colour: 'blue' });

const server = setupServer();
beforeAll(() => server.listen({ onUnhandledRequest: 'error' }));
afterEach(() => server.resetHandlers());
afterAll(() => server.close());

const json =
  (body, code = 200, headers = {}) =>
  () =>
    HttpResponse.json(body, { status: code, headers });
const refusal = (code, message?, causes?) => json(status(code, message, causes), code);

/** A live editor over fetch. Each write or read takes the next of `answers`. */
async function start(
  answers,
  { object = red, listed = JSON.stringify(object), source = {}, ...options } = {},
) {
  let watch;
  const requests = [];
  server.use(
    http.all(objectURL, async ({ request }) => {
      const { method, url, headers } = request;
      requests.push({ method, url, type: headers.get('content-type'), body: await request.text() });
      return answers.shift()();
    }),
    http.get(`${proxy}/api/v1/*`, ({ request }) =>
      new URL(request.url).searchParams.has('watch')
        ? new HttpResponse(new ReadableStream({ start: (controller) => void (watch = controller) }))
        : HttpResponse.text(`{"metadata":{"resourceVersion":"1"},"items":[${listed}]}`),
    ),
  );
  const store = new LiveResourceStore<any>(nativeSource({ proxy, scope, ...source }));
  onTestFinished(() => store.close());
  const connection = (wanted) =>
    firstValueFrom(store.connection$.pipe(filter(({ status }) => status === wanted)));
  await connection('live');
  const editor = conditionalEditors(store, { autoConfirm: false, ...options }).open(object);
  return {
    editor,
    store,
    requests,
    connection,
    methods: () => requests.map(({ method }) => method),
    save: () => firstValueFrom(editor.save()),
    until: (holds) => firstValueFrom(editor.state$.pipe(filter(holds))),
    push: (next, type = 'MODIFIED') => watch.enqueue(new TextEncoder().encode(frame(type, next))),
    drop: () => watch.error(new Error('dropped')),
  };
}

async function typed(answers, options?) {
  const page = await start(answers, options);
  page.editor.set(colour, 'blue');
  return page;
}

test('a save is a merge patch with both preconditions and no machinery', async () => {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
  const object = configMap(
    1,
    { colour: 'red' },
    { name: 'a:b c', annotations, managedFields: [{ manager: 'x' }] },
  );
  const page = await typed([json(blue)], {
    object,
    source: { scope: { ...scope, namespace: undefined } },
    fieldManager: 'my ui&co',
  });
  page.editor.set(['metadata', 'annotations', 'note'], 'hi');
  await page.save();
  expect(page.requests).toMatchObject([
    {
      method: 'PATCH',
      url: `${proxy}/api/v1/namespaces/app/configmaps/a%3Ab%20c?fieldManager=my%20ui%26co`,
      type: 'application/merge-patch+json',
    },
  ]);
  expect(JSON.parse(page.requests[0].body)).toEqual({
    data: { colour: 'blue' },
    metadata: { annotations: { note: 'hi' }, uid: 'u1', resourceVersion: '1' },
  });
});

test('the written object is not adopted, its warnings are reported, and the echo settles it', async () => {
  const warning = '299 - "unknown field \\"spec.a, b\\"", 299 - "d\xc3\xa9pr\xc3\xa9ci\xc3\xa9"';
  const page = await typed([json(blue, 200, { warning })]);
  expect(await page.save()).toEqual({ type: 'saved', warnings: ['unknown field "spec.a, b"', 'déprécié'] });
  expect(page.editor.state).toMatchObject({ server: red, phase: 'awaiting-echo' });
  page.push(blue);
  expect(await page.until(({ phase }) => phase === 'idle')).toMatchObject({ server: blue, changes: [] });
  expect(page.methods()).toEqual(['PATCH']);
});

test('without an echo, a read confirms, and a field that was not kept stays dirty', async () => {
  const reverted = configMap(2, { colour: 'red' });
  const page = await typed([json(reverted), json(reverted)]);
  await page.save();
  expect(await firstValueFrom(page.editor.confirm())).toEqual({ type: 'confirmed' });
  expect(page.editor.state).toMatchObject({ notKept: [colour], changes: [{ value: 'blue' }], phase: 'idle' });
  page.editor.set(colour, 'navy');
  expect(page.editor.state.notKept).toEqual([]);
});

const uidCause = [{ field: 'metadata.uid', message: 'Invalid value: "u1": field is immutable' }];
const other = configMap(2, { colour: 'white' }, { uid: 'u2' });

test.each([
  [
    '409, another field changed',
    refusal(409),
    json(configMap(2, { colour: 'red', size: 'm' })),
    'version-stale',
  ],
  ['409, this field changed', refusal(409), json(configMap(2, { colour: 'green' })), 'draft-conflict'],
  ['409, replaced', refusal(409), json(other), 'unavailable'],
  ['409, deleted', refusal(409), refusal(404), 'unavailable'],
  ['422 on the UID', refusal(422, '', uidCause), json(other), 'unavailable'],
  ['409, the read is refused', refusal(409), refusal(403), 'read-failed'],
  ['409, a projected answer', refusal(409), json({ object: blue, redactedPaths: [] }), 'read-failed'],
  ['409, a Status as the answer', refusal(409), json(status(200)), 'read-failed'],
])('%s', async (_, write, read, type) => {
  const page = await typed([write, read]);
  expect(await page.save()).toMatchObject({ type });
  expect(page.methods()).toEqual(['PATCH', 'GET']);
  expect(page.editor.state.draft).toMatchObject({ metadata: { uid: 'u1' }, data: { colour: 'blue' } });
});

test.each([
  [400, 'BAD_REQUEST'],
  [401, 'UNAUTHENTICATED'],
  [403, 'FORBIDDEN'],
  [413, 'TOO_LARGE'],
  [422, 'INVALID'],
  [429, 'RATE_LIMITED'],
])('a %i is refused with its Status, keeps the draft and owes no read', async (httpStatus, code) => {
  const page = await typed([refusal(httpStatus, 'the reason'), json(blue)]);
  const { type, error } = (await page.save()) as any;
  expect({ type, ...error }).toMatchObject({ type: 'refused', code, httpStatus });
  expect(error.message).toContain('the reason');
  expect(error.status.code).toBe(httpStatus);
  expect(await page.save()).toMatchObject({ type: 'saved' });
  expect(page.methods()).toEqual(['PATCH', 'PATCH']);
});

test.each([
  ['a network failure', () => HttpResponse.error(), 'NETWORK'],
  ['a 502 page', () => HttpResponse.html('<h1>Bad Gateway</h1>', { status: 502 }), 'UPSTREAM_UNAVAILABLE'],
  ['a sign-in page', () => HttpResponse.html('<form>Sign in</form>'), 'UNEXPECTED_RESPONSE'],
  ['a redirect', () => HttpResponse.redirect(`${proxy}/login`, 307), 'UNEXPECTED_RESPONSE'],
])('after %s the outcome is unknown, and Save reads until a read succeeds', async (_, answer, code) => {
  const page = await typed([answer, refusal(500), json(blue)]);
  expect(await page.save()).toMatchObject({ type: 'unknown', error: { code } });
  expect(await page.save()).toMatchObject({ type: 'read-failed' });
  expect(await page.save()).toEqual({ type: 'confirmed' });
  expect(await page.save()).toEqual({ type: 'unchanged' });
  expect(page.methods()).toEqual(['PATCH', 'GET', 'GET']);
});

test('a 2xx whose body breaks off is still saved', async () => {
  const broken = () =>
    new HttpResponse(new ReadableStream({ pull: (controller) => controller.error(new Error('cut')) }));
  const page = await typed([broken]);
  expect(await page.save()).toEqual({ type: 'saved', warnings: [] });
});

test('a write is repeated once after a 401 and a new sign-in', async () => {
  const reauthenticate = vi.fn(() => of(true));
  const page = await typed([refusal(401), json(blue)], { source: { reauthenticate } });
  expect(await page.save()).toMatchObject({ type: 'saved' });
  expect(page.requests[1]).toEqual(page.requests[0]);
  expect(reauthenticate).toHaveBeenCalledOnce();
});

test('a write is not repeated when the store closed during the sign-in, which may be another person', async () => {
  const page = await typed([refusal(401)], { source: { reauthenticate: async () => page.store.close() } });
  expect(await page.save()).toMatchObject({ type: 'refused', error: { code: 'UNAUTHENTICATED' } });
  expect(page.methods()).toEqual(['PATCH']);
});

test('nothing is sent while the watch is down, and the draft waits', async () => {
  const page = await typed([json(blue)], { source: { backoff: { initialMs: 600_000, maxMs: 600_000 } } });
  page.drop();
  await page.connection('retrying');
  expect(page.editor.state.canSave).toBe(false);
  expect(await page.save()).toEqual({ type: 'recovering' });
  page.store.reconnect();
  await page.connection('live');
  expect(await page.save()).toMatchObject({ type: 'saved' });
  expect(page.methods()).toEqual(['PATCH']);
});

test('an integer above 2^53 is never written back rounded', async () => {
  const object = widget(1, { ids: ['BIG'], size: 1 });
  const listed = JSON.stringify(object).replace('"BIG"', '9007199254740993');
  const page = await start([json(widget(2, {}))], { object, listed });
  page.editor.set(['spec', 'ids', 1], 2);
  expect(await page.save()).toMatchObject({ type: 'refused', error: { code: 'UNSAFE_INTEGER' } });
  expect(page.requests).toEqual([]);
  page.editor.discard();
  page.editor.set(['spec', 'size'], 2);
  expect(await page.save()).toMatchObject({ type: 'saved' });
  expect(JSON.parse(page.requests[0].body).spec).toEqual({ size: 2 });
});
