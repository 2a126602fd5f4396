import { once } from 'node:events';
import http from 'node:http';
import { describe, expect, test } from 'vitest';
import { CONFIGMAPS, PATCH, PRECONDITIONS, SETTINGS, proxyRig, textOf, until } from './support/loopback.js';

const MERGE = { 'content-type': 'application/merge-patch+json' };
const DELETE = { preconditions: { uid: 'u1' } };
const GUARDED = [
  { op: 'test', path: '/metadata/uid', value: 'u1' },
  { op: 'test', path: '/data/colour', value: 'red' },
  { op: 'add', path: '/data/colour', value: 'blue' },
];
const ALL = { allowCreate: true, allowDelete: true, allowJsonPatch: true };

describe('origins', () => {
  test.each([
    [{ origin: 'https://elsewhere.example' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ origin: '' }, 403],
    [{ origin: undefined, cookie: 'session=1' }, 403],
    [{ origin: 'https://elsewhere.example', 'x-forwarded-host': 'elsewhere.example' }, 403],
    // The page of any site that relays requests to the host is "same-origin" to its browser.
    [{ origin: 'https://relay.example', 'sec-fetch-site': 'same-origin' }, 403],
    [{ origin: 'https://localhost.relay.example', 'sec-fetch-site': 'same-origin' }, 403],
    [{ origin: 'null', 'sec-fetch-site': 'same-origin' }, 403],
    [{ origin: 'http://localhost:5173', 'sec-fetch-site': 'same-site' }, 403],
    [{ origin: 'http://localhost:5173', 'sec-fetch-site': 'same-origin' }, 200],
    [{ origin: 'http://127.0.0.1:5173', 'sec-fetch-site': 'same-origin' }, 200],
    [{ origin: 'https://[::1]', 'sec-fetch-site': 'same-origin' }, 200],
    [{ origin: undefined }, 200],
    [{ cookie: 'session=1' }, 200],
    [{ origin: 'https://app.example', host: 'app.example' }, 200],
  ])('every kind of write with %j gets %i', async (headers, status) => {
    const host = await proxyRig(ALL);
    const answers = [
      await host.patch(SETTINGS, PATCH, headers),
      await host.jsonPatch(SETTINGS, GUARDED, headers),
      await host.post(CONFIGMAPS, {}, headers),
      await host.delete(SETTINGS, DELETE, headers),
    ];
    expect(answers.map((answer) => answer.status)).toEqual([status, status, status, status]);
    expect(host.seen).toHaveLength(status === 200 ? 4 : 0);
  });

  test('a list of origins replaces the Host header', async () => {
    const host = await proxyRig({ origins: ['https://app.example'] });
    expect((await host.patch(SETTINGS, PATCH, { origin: 'https://app.example' })).status).toBe(200);
    expect((await host.patch(SETTINGS, PATCH)).status).toBe(403);
    expect((await host.patch(SETTINGS, PATCH, { 'sec-fetch-site': 'same-origin' })).status).toBe(403);
  });
});

describe('bodies', () => {
  test.each([
    [{ 'content-type': 'application/merge-patch+json; charset=UTF-8' }, 200],
    [{ 'content-type': 'application/merge-patch+json; charset=utf-16' }, 415],
    [{ 'content-type': 'application/apply-patch+yaml' }, 415],
    [{ 'content-type': 'application/strategic-merge-patch+json' }, 415],
    [{ 'content-type': 'application/json-patch+json' }, 415],
    [{ 'content-type': 'application/json' }, 415],
    [{ 'content-type': 'text/plain' }, 415],
    [{ 'content-type': undefined }, 415],
    [{ 'content-encoding': 'gzip' }, 415],
  ])('a patch with %j gets %i', async (headers, status) => {
    const host = await proxyRig();
    expect((await host.patch(SETTINGS, PATCH, headers)).status).toBe(status);
    expect(host.seen).toHaveLength(status === 200 ? 1 : 0);
  });

  test('3 MiB passes, and one byte more does not', async () => {
    const host = await proxyRig();
    const body = JSON.stringify(PATCH).padEnd(3 * 2 ** 20);
    expect((await host.patch(SETTINGS, body)).status).toBe(200);
    expect((await host.patch(SETTINGS, `${body} `)).status).toBe(413);
  });

  test.each([
    ['declared', { 'content-length': 2 ** 32 }, 1],
    ['chunked', {}, 3 * 2 ** 20 + 1],
  ])('an oversized %s body is refused before it ends', async (_, headers, bytes) => {
    const host = await proxyRig();
    const request = http.request(host.url + SETTINGS, { method: 'PATCH', headers: { ...MERGE, ...headers } });
    request.write(Buffer.alloc(bytes, ' '));
    const [response] = await once(request, 'response');
    expect(JSON.parse(await textOf(response))).toMatchObject({ code: 413, reason: 'RequestEntityTooLarge' });
    request.destroy();
  });

  test('an invalid patch is a 400, which no editor takes for a conflict, and is not sent', async () => {
    const host = await proxyRig();
    const answer = await host.patch(SETTINGS, { data: { password: 'hunter2' } });
    expect(answer.json).toMatchObject({ code: 400, message: expect.stringContaining('metadata.uid') });
    expect(answer.text).not.toContain('hunter2');
    expect([host.seen, host.asked]).toEqual([[], []]);
  });

  test('a body that is cut short is not sent', async () => {
    let arrived = false;
    const host = await proxyRig({ authenticate: () => ({ user: String((arrived = true)) }) });
    const request = http.request(host.url + SETTINGS, { method: 'PATCH', headers: MERGE });
    request.on('error', () => {}).write(JSON.stringify(PATCH));
    await until(() => expect(arrived).toBe(true));
    request.destroy();
    await until(() => expect(host.audited).toMatchObject([{ outcome: 'refused', httpStatus: 400 }]));
    expect(host.seen).toEqual([]);
  });
});

describe('options of a write', () => {
  test('dryRun, fieldManager and fieldValidation pass', async () => {
    const host = await proxyRig(ALL);
    const query = '?dryRun=All&fieldManager=my%20ui&fieldValidation=Strict';
    await host.patch(SETTINGS + query, PATCH);
    await host.post(CONFIGMAPS + query, {});
    expect(host.seen.map(({ url }) => `/k8s${url}`)).toEqual([SETTINGS + query, CONFIGMAPS + query]);
    expect(host.audited.map(({ dryRun }) => dryRun)).toEqual([true, true]);
  });

  test.each(['dryRun', 'dryRun=', 'dryRun=true', 'dryrun=All', 'force=true'])(
    '?%s is refused',
    async (query) => {
      const host = await proxyRig();
      expect((await host.patch(`${SETTINGS}?${query}`, PATCH)).status).toBe(400);
      expect(host.seen).toEqual([]);
    },
  );
});

describe('create, delete and JSON Patch', () => {
  test('are off by default', async () => {
    const host = await proxyRig();
    expect((await host.post(CONFIGMAPS, {})).status).toBe(405);
    expect((await host.delete(SETTINGS, DELETE)).status).toBe(405);
    expect((await host.jsonPatch(SETTINGS, GUARDED)).status).toBe(415);
    expect(host.seen).toEqual([]);
  });

  test('show the policy a name and paths', async () => {
    const host = await proxyRig(ALL);
    await host.post(CONFIGMAPS, {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'new' },
      data: { a: '' },
    });
    await host.jsonPatch(SETTINGS, GUARDED);
    await host.delete(SETTINGS, { ...DELETE, dryRun: ['All'] });
    expect(host.asked.map(({ verb, scope, paths }) => [verb, scope.name, paths])).toEqual([
      ['create', 'new', [['data', 'a']]],
      ['patch', 'settings', [['data', 'colour']]],
      ['delete', 'settings', [[]]],
    ]);
    expect(host.seen.map(({ method, headers }) => `${method} ${headers['content-type']}`)).toEqual([
      'POST application/json',
      'PATCH application/json-patch+json',
      'DELETE application/json',
    ]);
    expect(JSON.parse(host.seen[2].body)).toEqual({ ...DELETE, dryRun: ['All'] });
    expect(host.audited[2].dryRun).toBe(true);
  });

  test('an unguarded JSON Patch is refused', async () => {
    const host = await proxyRig(ALL);
    expect((await host.jsonPatch(SETTINGS, GUARDED.toSpliced(1, 1))).status).toBe(400);
    expect(host.seen).toEqual([]);
  });

  test.each([
    [[]],
    [{ metadata: { name: 5 } }],
    [{ metadata: { managedFields: [] } }],
    [{ metadata: { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': '{}' } } }],
  ])('creating %j is refused', async (body) => {
    const host = await proxyRig(ALL);
    expect((await host.post(CONFIGMAPS, body)).status).toBe(400);
  });

  test.each([
    ['', undefined],
    ['', {}],
    ['', { preconditions: { uid: '' } }],
    ['', { preconditions: { resourceVersion: '7' } }],
    ['', '{"preconditions":{"uid":"u1"},"preconditions":{}}'],
    ['', { ...DELETE, dryrun: ['All'] }],
    ['', { ...DELETE, dryRun: [] }],
    ['?dryRun=All', DELETE],
  ])('DELETE %j with %j is refused', async (query, body) => {
    const host = await proxyRig(ALL);
    expect((await host.delete(SETTINGS + query, body)).status).toBe(400);
    expect(host.seen).toEqual([]);
  });
});

describe('the audit trail', () => {
  test('has paths and no values', async () => {
    const host = await proxyRig({ authenticate: () => ({ user: 'alice', token: 'her-token' }) });
    await host.patch(SETTINGS, { metadata: PRECONDITIONS, data: { password: 'hunter2' } });
    expect(host.audited).toStrictEqual([
      {
        user: 'alice',
        groups: [],
        verb: 'patch',
        scope: { version: 'v1', resource: 'configmaps', namespace: 'app', name: 'settings' },
        paths: [['data', 'password']],
        dryRun: false,
        outcome: 'accepted',
        httpStatus: 200,
      },
    ]);
  });

  test('tells who refused, and when a write may have landed', async () => {
    const answers = [409, 500];
    const host = await proxyRig(
      { authorize: ({ identity }) => identity.user === 'alice' },
      (request, response) =>
        answers.length > 0 ? response.writeHead(answers.shift()).end() : request.socket.destroy(),
    );
    await host.patch(SETTINGS, PATCH, { origin: 'null' });
    for (const user of ['bob', 'alice', 'alice', 'alice'])
      await host.patch(SETTINGS, PATCH, { 'x-user': user });
    expect(host.audited.map(({ user, outcome, httpStatus }) => [user, outcome, httpStatus])).toEqual([
      [undefined, 'refused', 403],
      ['bob', 'refused', 403],
      ['alice', 'rejected', 409],
      ['alice', 'unknown', 500],
      ['alice', 'unknown', 502],
    ]);
  });

  test('gets the result of a write whose browser has left', async () => {
    const host = await proxyRig({}, () => {});
    const request = http.request(host.url + SETTINGS, { method: 'PATCH', headers: MERGE });
    request.on('error', () => {}).end(JSON.stringify(PATCH));
    await until(() => expect(host.seen).toHaveLength(1));
    await new Promise((resolve) => request.destroy().on('close', resolve));
    await host.get('/elsewhere');
    host.seen[0].response.end('{}');
    await until(() => expect(host.audited).toMatchObject([{ outcome: 'accepted' }]));
  });

  test('does not fail a write by failing itself', async () => {
    const host = await proxyRig({ audit: () => Promise.reject(new Error('disk full')) });
    expect((await host.patch(SETTINGS, PATCH)).status).toBe(200);
    await until(() => expect(host.errors[0].cause.message).toBe('disk full'));
  });
});
