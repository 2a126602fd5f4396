import { setTimeout as sleep } from 'node:timers/promises';
import { withProcesses } from '../child.mjs';
import { atMost, figure, median, percentile } from '../measure.mjs';

const WORKLOAD = { resource: 'pods', count: 20, events: 100 };

/** Starts a server and its subscribers, and returns both once all are synced and no event has been sent. */
async function connect(start, api, kind, options, subscribers) {
  await api('hold');
  const [server, readers] = [start('broadcaster'), start('subscribers')];
  await readers('subscribe', { origin: await server(kind, options), subscribers });
  return { server, readers };
}

function broadcast(api, kind, options) {
  return withProcesses(async (start) => {
    const { server, readers } = await connect(start, api, kind, options, 1000);
    const startedMs = await server('cpuMs');
    await api('play', 10);
    const { arrivalsMs, ...sent } = await readers('receive', WORKLOAD.events);
    const cpuMs = (await server('cpuMs')) - startedMs;
    const sentAtMs = await api('sentAtMs');
    const delaysMs = arrivalsMs.flatMap((times) => times.map((atMs, n) => atMs - sentAtMs[n]));
    return { cpuMs, p99Ms: percentile(delaysMs, 0.99), sent };
  });
}

function bytesSaved(api, origin, projection) {
  return withProcesses(async (start) => {
    const { readers } = await connect(start, api, 'gateway', { origin, projection }, 1);
    await api('play', 1000);
    // A projection may send none of the events, so there is no count to wait for.
    await sleep(2000);
    const { snapshot, frames } = await readers('receive', 0);
    const upstream = await api('bytes');
    const saved = (text, bytes) => `${Math.round(100 - (100 * Buffer.byteLength(text)) / bytes)}%`;
    const events = `${saved(frames.join(''), upstream.events)} of the events (${frames.length} sent)`;
    return `${projection} saves ${saved(snapshot, upstream.list)} of the list and ${events}`;
  });
}

export const gateway = (rounds) =>
  withProcesses(async (start) => {
    const api = start('api-server');
    const origin = await api('serve', WORKLOAD);
    const results = [];
    while (results.length < rounds) {
      const gateway = await broadcast(api, 'gateway', { origin });
      const bare = await broadcast(api, 'bare', { origin, count: WORKLOAD.count, ...gateway.sent });
      results.push({ gateway, bare });
    }
    const notes = ['gateway', 'bare'].map((side) => {
      const of = (key) => figure(median(results, (round) => round[side][key]));
      return `${side}: ${of('cpuMs')} ms of CPU, p99 delay ${of('p99Ms')} ms`;
    });
    for (const projection of ['krm-raw/v1', 'krm-full/v1', 'krm-spec/v1']) {
      notes.push(await bytesSaved(api, origin, projection));
    }
    const ratios = results.map(({ gateway, bare }) => gateway.cpuMs / bare.cpuMs);
    return { targets: [atMost("Gateway: CPU, of a bare broadcast's", ratios, 1.5)], notes };
  });
