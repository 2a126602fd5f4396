import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { firstValueFrom } from 'rxjs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { LiveResourceStore, commit, conditionalEditors } from '../../src/index.js';
import { clusterBehindFetch, deployment, loadRecipe, until } from './support.js';

it('takes a custom resource from its creation to Ready, and waits again after a resize', async () => {
  const scope = { group: 'example.com', version: 'v1', resource: 'caches' };
  const cluster = clusterBehindFetch({ resources: [{ ...scope, kind: 'Cache', statusSubresource: true }] });
  const { caches, rows$, create, resize } = await loadRecipe('custom-resource', 'caches.ts');
  onTestFinished(() => caches.close());
  const report = (observedGeneration) =>
    cluster.patch(
      { ...scope, name: 'pages' },
      { status: { conditions: [{ type: 'Ready', status: 'True', observedGeneration }] } },
    );
  const outcomes: string[] = [];
  let rows: any[] = [];
  rows$.subscribe((next) => (rows = next));

  create('pages', 2).subscribe(({ type }) => outcomes.push(type));
  await until(() => expect(rows).toMatchObject([{ ready: false }]));
  report(1);
  await until(() => expect([outcomes, rows]).toMatchObject([['met'], [{ ready: true }]]));

  resize(rows[0].cache, 8).subscribe(({ type }) => outcomes.push(type));
  await until(() => expect(rows).toMatchObject([{ cache: { spec: { size: 8 } }, ready: false }]));
  expect(outcomes).toEqual(['met']);
  report(2);
  await until(() => expect(outcomes).toEqual(['met', 'met']));

  expect(await firstValueFrom(create('pages', 2))).toMatchObject({ type: 'refused' });
});

it('reads a time and edits a container under generated types', async () => {
  clusterBehindFetch({ objects: [deployment('web')] });
  const { source, createdAt, upgrade } = await loadRecipe('generated-types', 'deployments.ts');
  const store = new LiveResourceStore(source);
  onTestFinished(() => store.close());
  await until(() => expect(store.snapshot.synced).toBe(true));

  const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
  expect(createdAt(editor.state.server).getTime()).toBeGreaterThan(0);
  upgrade(editor);
  expect(await firstValueFrom(commit(editor))).toMatchObject({
    object: { spec: { template: { spec: { containers: [{ image: 'nginx:1.28' }] } } } },
  });
});

/** The service that the recipe describes, on loopback. */
async function notesService() {
  const notes = new Map();
  const history: any[] = [];
  const state = { requests: [] as string[], oldest: 0, muted: false };
  const server = createServer(async (request, response) => {
    const note = notes.get(request.url!.split('/')[2]);
    const answer = (status, body = {}) => {
      state.requests.push(`${request.method} ${request.url} ${status}`);
      response.writeHead(status).end(JSON.stringify(body));
    };
    if (request.url === '/notes') return answer(200, { notes: [...notes.values()], version: history.length });
    if (!note) return answer(404);
    if (request.method === 'GET') return answer(200, note);
    if (request.headers['if-match'] !== `"${note.version}"`) return answer(412);
    answer(200, change('put', note.id, ((await json(request)) as any).text));
  });
  const sockets = new WebSocketServer({ server }).on('connection', (socket, { url }) => {
    state.requests.push(`WS ${url}`);
    const since = Number(url!.split('=')[1]);
    const messages =
      since < state.oldest ? [{ type: 'too-old' }] : [{ type: 'ready' }, ...history.slice(since)];
    for (const message of messages) socket.send(JSON.stringify(message));
  });
  function change(type, id, text = '') {
    const note = { id, version: history.length + 1, text };
    history.push({ type, note });
    if (type === 'put') notes.set(id, note);
    else notes.delete(id);
    if (!state.muted) for (const socket of sockets.clients) socket.send(JSON.stringify({ type, note }));
    return note;
  }
  const drop = () => sockets.clients.forEach((socket) => socket.terminate());

  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    drop();
    server.close().closeAllConnections();
  });
  return { state, change, drop, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/notes` };
}

it('resumes, lists again and saves on a backend that is not Kubernetes', async () => {
  vi.stubGlobal('WebSocket', WebSocket);
  onTestFinished(() => void vi.unstubAllGlobals());
  const { state, change, drop, url } = await notesService();
  const { notesSource } = await loadRecipe('other-backend', 'notes.ts');
  change('put', 'a', 'one');
  const store = new LiveResourceStore<any>(notesSource(url));
  onTestFinished(() => store.close());
  const shows = (...texts) =>
    until(() => {
      expect(store.snapshot.objects.map(({ spec }) => spec.text)).toEqual(texts);
      expect(store.connection.status).toBe('live');
    });
  await shows('one');

  change('put', 'b', 'two');
  await shows('one', 'two');
  drop();
  change('removed', 'b');
  await shows('one');
  drop();
  state.oldest = change('put', 'c', 'three').version;
  await shows('one', 'three');
  expect(state.requests.splice(0)).toEqual([
    'GET /notes 200',
    ...[1, 2, 3].map((since) => `WS /notes?since=${since}`),
    'GET /notes 200',
    'WS /notes?since=4',
  ]);

  const editor = conditionalEditors(store).get('a')!;
  editor.set(['spec', 'text'], 'mine');
  state.muted = true;
  change('put', 'a', 'unseen');
  state.muted = false;
  expect(await firstValueFrom(commit(editor))).toEqual({ type: 'draft-conflict' });
  editor.keepLocal(['spec', 'text']);
  expect(await firstValueFrom(commit(editor))).toMatchObject({ type: 'committed' });
  await shows('mine', 'three');
  expect(state.requests).toEqual(['PATCH /notes/a 412', 'GET /notes/a 200', 'PATCH /notes/a 200']);
});
