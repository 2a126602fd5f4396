import { serverUpstream } from '../../../src/host/index.js';
import { listen } from './host.js';

/**
 * An API server on loopback that does just what a test says, including what a real one never would. `answer`
 * may take over a request by returning `[status, body, headers]`.
 */
export async function scriptedCluster(items: any[] = []) {
  const watches = new Set<any>();
  const cluster = {
    items,
    watches,
    requests: [] as any[],
    answer: (() => undefined) as (request: any) => any,
    send(type, object) {
      for (const watch of watches) watch.write(`${JSON.stringify({ type, object })}\n`);
    },
    dropWatches: () => watches.forEach((watch) => watch.destroy()),
    sent: (kind) => cluster.requests.filter((request) => request.kind === kind),
  };

  const url = await listen(async (incoming, response) => {
    const body = Buffer.concat(await incoming.toArray()).toString();
    const { pathname: path, searchParams: query } = new URL(incoming.url, 'http://cluster');
    const named = cluster.items.find(({ metadata }) => path.endsWith(`s/${metadata.name}`));
    const reading = query.has('watch') ? 'watch' : named ? 'get' : 'list';
    const kind = { GET: reading, POST: 'review', PATCH: 'patch' }[incoming.method];
    const request = { kind, path, query, body, headers: incoming.headers };
    cluster.requests.push(request);

    const list = {
      kind: 'SecretList',
      apiVersion: 'v1',
      metadata: { resourceVersion: '10' },
      items: cluster.items,
    };
    const usual = { list, get: named, patch: named, review: { status: { allowed: true } } }[kind];
    const [status, answer, headers] = (await cluster.answer(request)) ?? [200, usual];
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    if (answer) return response.end(typeof answer === 'string' ? answer : JSON.stringify(answer));
    response.flushHeaders();
    watches.add(response.on('close', () => watches.delete(response)));
  });
  return Object.assign(cluster, { upstream: serverUpstream({ url, token: 'service-token' }) });
}
