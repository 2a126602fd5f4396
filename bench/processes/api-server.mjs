// Serves one prepared collection as the API server would: a list in pages, then a watch with a chunk for each
// event. Every client is sent the same.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setPriority } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { answer, listen } from '../child.mjs';
import { clockMs } from '../measure.mjs';
import { workloads } from '../workloads/index.mjs';

// Preparing an event costs more than receiving it, so a longer run goes round these.
const PREPARED_EVENTS = 20_000;

const FILES = {
  '/': ['text/html', '../page/index.html'],
  '/page.js': ['text/javascript', '../page/page.js'],
  '/krm-rx.js': ['text/javascript', '../../dist/bundle.js'],
};

let items, prepared, total, pace;

/** Event `n`. One that is sent again has a new version and a new container id. */
function eventAt(n) {
  if (n < prepared.length) return prepared[n];
  return prepared[n % prepared.length]
    .replace(/"resourceVersion":"\d+"/, `"resourceVersion":"${items.length + n + 1}"`)
    .replace(/containerd:\/\/.{8}/, `containerd://${n.toString(16).padStart(8, '0')}`);
}

function list(query, response) {
  const from = Number(query.get('continue'));
  const to = from + (Number(query.get('limit')) || items.length);
  const { kind, apiVersion } = JSON.parse(items[0]);
  const metadata = { resourceVersion: `${items.length}`, continue: to < items.length ? `${to}` : undefined };
  const head = JSON.stringify({ kind: `${kind}List`, apiVersion, metadata }).slice(0, -1);
  response.end(`${head},"items":[${items.slice(from, to).join()}]}`);
}

async function watch(query, response) {
  response.flushHeaders();
  const timeout = setTimeout(() => response.end(), (Number(query.get('timeoutSeconds')) || 3600) * 1000);
  response.on('close', () => clearTimeout(timeout));
  for (let n = Number(query.get('resourceVersion')) - items.length; n < total; n++) {
    while (pace && clockMs() < pace.startMs + n * pace.gapMs) await sleep(1);
    if (response.writableEnded || response.destroyed) return;
    pace?.sentAtMs.push(clockMs());
    if (!response.write(eventAt(n))) await once(response, 'drain');
  }
}

function handle(request, response) {
  const { pathname, searchParams: query } = new URL(request.url, 'http://localhost');
  const [type = 'application/json', file] = FILES[pathname] ?? [];
  response.setHeader('content-type', type);
  if (file) response.end(readFileSync(new URL(file, import.meta.url)));
  else if (!pathname.startsWith('/api')) response.writeHead(404).end();
  // The gateway asks whether each subscriber may watch.
  else if (request.method === 'POST') response.writeHead(201).end('{"status":{"allowed":true}}');
  else if (query.has('watch')) void watch(query, response);
  else list(query, response);
}

answer({
  /** Returns the origin. Events go as fast as a client reads, unless `hold` is called. */
  serve({ resource, name = resource, count, events = 0 }) {
    const workload = workloads[name](count);
    items = workload.list();
    prepared = workload.events(Math.min(events, PREPARED_EVENTS));
    total = events;
    return listen(createServer({ keepAliveTimeout: 0 }, handle));
  },
  /** Holds events back until `play`. */
  hold() {
    pace = { startMs: Infinity, gapMs: 0, sentAtMs: [] };
  },
  /** Leaves the cores to the client where both want them, as a server on another machine would. */
  giveWay: () => setPriority(19),
  play(perSecond) {
    Object.assign(pace, { startMs: clockMs(), gapMs: 1000 / perSecond });
  },
  sentAtMs: () => pace.sentAtMs,
  bytes: () => ({ list: Buffer.byteLength(items.join()), events: Buffer.byteLength(prepared.join('')) }),
});
