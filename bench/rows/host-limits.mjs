// What a host holds and spends under slow readers, a crowd and the largest bodies. Past the cap it would abort.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withProcesses } from '../child.mjs';
import { atMost, figure, mebibytes, median } from '../measure.mjs';
import { MERGE_PATCHES } from '../workloads/bodies.mjs';

const HEAP_CAP = ['--max-old-space-size=256'];

const kibEach = (before, after, count) =>
  (after.heap + after.buffers - before.heap - before.buffers) / count / 1024;

/** Starts the stand-in with its events held back, and a gateway before it. */
async function startGateway(start, workload) {
  const [api, gateway] = [start('api-server'), start('loaded-gateway', HEAP_CAP)];
  const origin = await gateway('serve', await api('serve', workload));
  await api('hold');
  return { api, gateway, origin };
}

async function stalledJoiners(resource) {
  const [count, joiners] = [10_000, 1000];
  const folder = mkdtempSync(join(tmpdir(), 'krm-rx-bench-'));
  // Loopback TCP would park megabytes for each reader in the kernel, gigabytes in all. A Unix socket takes little.
  const socketPath = join(folder, 'gateway');
  return withProcesses(async (start) => {
    const { api, gateway, origin } = await startGateway(start, { resource, count, events: count });
    const healthy = start('subscribers');
    await healthy('subscribe', { origin, resource, subscribers: 1 });
    await gateway('serveOnSocket', socketPath);
    const before = await gateway('memory', 1);
    await start('stalled-readers')('join', { socketPath, resource, joiners });
    await gateway('memory', 1 + joiners);
    await api('play', 2000);
    await healthy('receive', count);
    const after = await gateway('memory', 1 + joiners);
    return {
      target: atMost(
        `Memory for each stalled joiner of 10,000 ${resource}`,
        [kibEach(before, after, joiners)],
        128,
        'KiB',
      ),
      note: `${resource}: the heap went from ${mebibytes(before.heap)} to ${mebibytes(after.heap)}`,
    };
  }).finally(() => rmSync(folder, { recursive: true }));
}

export async function joiners() {
  const results = [await stalledJoiners('pods'), await stalledJoiners('serviceaccounts')];
  return { targets: results.map(({ target }) => target), notes: results.map(({ note }) => note) };
}

export const crowd = () =>
  withProcesses(async (start) => {
    const [subscribers, events] = [10_000, 20];
    const { api, gateway, origin } = await startGateway(start, { resource: 'pods', count: 5, events });
    const readers = start('subscribers');
    const before = await gateway('memory', 0);
    await readers('subscribe', { origin, subscribers });
    const after = await gateway('memory', subscribers);
    const startedMs = await gateway('cpuMs');
    await api('play', 2);
    await readers('receive', events);
    const eachMs = ((await gateway('cpuMs')) - startedMs) / events;
    return {
      targets: [atMost('Heap with 10,000 subscribers', [after.heap / 2 ** 20], 256, 'MiB')],
      notes: [
        `${figure(kibEach(before, after, subscribers))} KiB each; ${figure(eachMs)} ms of CPU to send an event to all`,
      ],
    };
  });

/** The CPU time of one whole save through a gateway. */
async function saveMs(gateway, origin, members) {
  const startedMs = await gateway('cpuMs');
  const response = await fetch(
    `${origin}/resource-stream/v1/object?version=v1&resource=pods&namespace=app&name=a`,
    {
      method: 'PATCH',
      headers: { 'content-type': 'application/json', 'x-user': 'alice' },
      body: `{"uid":"u","resourceVersion":"1","patch":{${members}}}`,
    },
  );
  if (response.status !== 204) throw new Error(await response.text());
  return (await gateway('cpuMs')) - startedMs;
}

export const body = (rounds) =>
  withProcesses(async (start) => {
    const validator = start('validator', HEAP_CAP);
    const { gateway, origin } = await startGateway(start, { resource: 'pods', count: 1 });
    const [targets, notes] = [[], []];
    for (const shape of [...Object.keys(MERGE_PATCHES), 'JSON Patch']) {
      const results = [];
      while (results.length < rounds) results.push(await validator('compare', shape));
      const ratios = results.map(({ ratio }) => ratio);
      targets.push(atMost(`Validating 3 MiB (${shape}), of JSON.parse`, ratios, 5));
      const members = MERGE_PATCHES[shape]?.();
      const save = members ? `; a whole save ${figure(await saveMs(gateway, origin, members))} ms` : '';
      notes.push(`${shape}: ${figure(median(results, ({ validateMs }) => validateMs))} ms of CPU${save}`);
    }
    return { targets, notes };
  });
