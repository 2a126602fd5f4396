import { build } from 'esbuild';
import { http } from 'msw';
import { setupServer } from 'msw/node';
import { describe, expect, it, onTestFinished } from 'vitest';
import { fakeCluster } from '../../src/testing/index.js';
import { fakeClusterHandlers } from '../../src/testing/msw.js';
import { collection, configMap } from './support.js';

const a = configMap('a');
const watchURL = `${collection}?watch=1`;
const patch = {
  method: 'PATCH',
  headers: { 'Content-Type': 'application/merge-patch+json' },
  body: '{"data":{"colour":"é"}}',
};
const linesOf = (response) => response.body.pipeThrough(new TextDecoderStream()).getReader();

describe('fetch', () => {
  it('takes a path, a URL or a Request, and a body of bytes', async () => {
    const cluster = fakeCluster({ objects: [a] });
    const url = new URL(`https://cluster.example/base${collection}/a`);
    const answers = [
      await cluster.fetch(`${collection}/a`, { ...patch, body: new TextEncoder().encode(patch.body) }),
      await cluster.fetch(url),
      await cluster.fetch(new Request(url, patch)),
    ];
    for (const answer of answers) expect(await answer.json()).toMatchObject({ data: { colour: 'é' } });
  });

  it.each(['api', 'apis', 'version', 'status'])(
    'is not misled by a namespace and an object called %s',
    async (name) => {
      const cluster = fakeCluster({ objects: [configMap(name, {}, { namespace: name })] });
      const statusOf = async (path) =>
        (await cluster.fetch(`/api/k8s/api/v1/namespaces/${name}${path}`)).status;
      expect([
        await statusOf(''),
        await statusOf(`/configmaps/${name}`),
        await statusOf(`/gadgets/${name}`),
      ]).toEqual([200, 200, 404]);
    },
  );

  it('ends a watch when its body is cancelled or its signal aborts', async () => {
    const cluster = fakeCluster();
    const abort = new AbortController();
    const cancelled = await cluster.fetch(watchURL);
    const aborted = await cluster.fetch(watchURL, { signal: abort.signal });
    expect(cluster.openWatches).toBe(2);
    await cancelled.body.cancel();
    abort.abort();
    expect(cluster.openWatches).toBe(0);
    await expect(aborted.text()).rejects.toMatchObject({ name: 'AbortError' });
  });

  it('sends nothing once aborted, and gives up on an answer that never comes', async () => {
    const cluster = fakeCluster();
    await expect(cluster.fetch(collection, { signal: AbortSignal.abort() })).rejects.toMatchObject({
      name: 'AbortError',
    });
    expect(cluster.requests).toEqual([]);
    const abort = new AbortController();
    cluster.inject({ type: 'lost-request', silent: true });
    const answer = cluster.fetch(collection, { signal: abort.signal });
    abort.abort();
    await expect(answer).rejects.toMatchObject({ name: 'AbortError' });
  });

  it('delivers what came before a broken connection, and then fails', async () => {
    const cluster = fakeCluster({ objects: [a, configMap('b')] });
    const reader = (await cluster.fetch(watchURL)).body.getReader();
    cluster.dropWatches();
    for (const name of ['a', 'b']) {
      expect(JSON.parse(new TextDecoder().decode((await reader.read()).value)).object.metadata.name).toBe(
        name,
      );
    }
    await expect(reader.read()).rejects.toThrow(TypeError);
  });
});

describe('msw handlers', () => {
  const origin = 'http://page.test';

  function serve(options?) {
    const cluster = fakeCluster({ objects: [a] });
    // What the handlers leave alone ends here, so nothing reaches a network.
    const rest = http.all('*', () => new Response(null, { status: 418 }));
    const server = setupServer(...fakeClusterHandlers(cluster, options), rest);
    server.listen();
    onTestFinished(() => server.close());
    return cluster;
  }

  it('streams a watch until it is aborted', async () => {
    const cluster = serve();
    const abort = new AbortController();
    const lines = linesOf(await fetch(`${origin}/k8s${watchURL}`, { signal: abort.signal }));
    expect(JSON.parse((await lines.read()).value).type).toBe('ADDED');
    await fetch(`${origin}/k8s${collection}/a`, patch);
    expect(JSON.parse((await lines.read()).value)).toMatchObject({ object: { data: { colour: 'é' } } });
    abort.abort();
    await expect.poll(() => cluster.openWatches, { timeout: 60_000 }).toBe(0);
  });

  it('breaks the body of a dropped watch', async () => {
    const cluster = serve();
    const response = await fetch(`${origin}/k8s${watchURL}`);
    cluster.dropWatches();
    await expect(response.text()).rejects.toThrow(TypeError);
  });

  it('shows a lost response as a network error', async () => {
    const cluster = serve();
    cluster.inject({ type: 'lost-response' });
    await expect(fetch(`${origin}/k8s${collection}/a`, patch)).rejects.toThrow(TypeError);
    expect(cluster.get(a).data).toEqual({ colour: 'é' });
  });

  it.each([
    [
      undefined,
      `${origin}/k8s/version`,
      [`${origin}/version`, `${origin}/k8s-other/version`, `${origin}/k8s/app.js`],
    ],
    ['', `${origin}${collection}`, [`${origin}/api/users`, `${origin}/index.html`]],
    [`${origin}/one/`, `${origin}/one/apis`, ['http://other.test/one/apis']],
  ])('answers only the Kubernetes API under the proxy %j', async (proxy, served, others) => {
    serve({ proxy });
    expect((await fetch(served)).status).toBe(200);
    for (const url of others) expect((await fetch(url)).status, url).toBe(418);
  });

  it('refuses a proxy path that depends on the page', () => {
    expect(() => fakeClusterHandlers(fakeCluster(), { proxy: 'k8s' })).toThrow(/begins with "\/"/);
  });
});

it('builds for a browser with rxjs as its only import', async () => {
  const { metafile } = await build({
    entryPoints: ['src/testing/index.ts'],
    ...{ bundle: true, packages: 'external', format: 'esm', write: false, metafile: true },
  });
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports.map(({ path }) => path));
  expect([...new Set(imports)]).toEqual(['rxjs']);
});
