import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { LiveResourceStore, nativeSource } from '../../../src/index.js';
import { listen, until } from '../../host/support/loopback.js';
import { CONFIGMAPS } from '../../support/manual-source.js';
import { describeSnapshot, listBody } from '../../support/watch-wire.js';

export { until };

const JSON_TYPE = { 'content-type': 'application/json' };

/**
 * A loopback server for one test. It lists a@5 at version 10 and accepts every watch, until the test replaces
 * `answer.list` or `answer.watch`. `requests` holds each request with its response, and whether that is open.
 */
export async function watchServer() {
  const requests = [];
  const answer: Record<string, (response, request) => void> = {
    list: (response) => void response.writeHead(200, JSON_TYPE).end(listBody('10', ['a@5'])),
    watch: (response) => void response.writeHead(200, JSON_TYPE).flushHeaders(),
  };
  const server = createServer({ noDelay: true }, ({ url, headers }, response) => {
    const query = Object.fromEntries(new URL(url, 'http://localhost').searchParams);
    const request = { kind: query.watch ? 'watch' : 'list', url, query, headers, response, open: true };
    requests.push(request);
    response.on('close', () => (request.open = false));
    answer[request.kind](response, request);
  });
  const url = await listen(server);
  const watches = () => requests.filter(({ kind }) => kind === 'watch');
  return { server, url, requests, watches, answer };
}

/** A store with a short backoff, closed when the test ends. `shows` waits for a snapshot in its short form. */
export function storeAt(proxy, options = {}, makeSource: any = nativeSource) {
  const source = makeSource({ proxy, scope: CONFIGMAPS, backoff: { initialMs: 1, maxMs: 5 }, ...options });
  const store = new LiveResourceStore<any>(source);
  onTestFinished(() => store.close());
  const states = [];
  store.connection$.subscribe((state) => states.push(state));
  const shows = (expected) =>
    until(() => {
      const shown = describeSnapshot(store.snapshot);
      if (shown !== expected) throw new Error(`The store shows "${shown}", not "${expected}".`);
    });
  return { store, states, shows };
}
