// The rows that list and watch in Node.
import { runAlone, withProcesses } from '../child.mjs';
import { atMost, figure, mebibytes, median, pairedRounds } from '../measure.mjs';

/** Starts a server, and returns a function that runs one client against it. */
async function served(start, workload) {
  const origin = await start('api-server')('serve', workload);
  return (client, options) => runAlone('watcher', 'watch', { client, origin, ...workload, ...options });
}

const PEERS = ['informer', 'fluent client', 'JSON.parse'];

/** `limits` has the krm-rx clients to run, each with the most that it may take of the informer's CPU and heap. */
function besidePeers(name, workload, limits) {
  return (rounds) =>
    withProcesses(async (start) => {
      const watch = await served(start, { ...workload, count: 10_000, events: 20_000 });
      const clients = [...Object.keys(limits), ...PEERS];
      const sides = clients.map((client) => [client, () => watch(client)]);
      const results = await pairedRounds(rounds, Object.fromEntries(sides));
      const ratios = (client, key) => results.map((round) => round[client][key] / round.informer[key]);
      const costs = clients.map((client) => {
        const of = (key) => median(results, (round) => round[client][key]);
        return { client, cpuMs: of('cpuMs'), eventsCpuMs: of('eventsCpuMs'), heapBytes: of('heapBytes') };
      });
      const target = (client, measure, key, limit) =>
        limit
          ? [atMost(`${name}, ${client}: ${measure}, of the informer's`, ratios(client, key), limit)]
          : [];
      const note = ({ client, cpuMs, eventsCpuMs, heapBytes }) => {
        const share = (key) => `${figure(median(ratios(client, key)))} ×`;
        const cpu = `${figure(cpuMs)} ms of CPU (${share('cpuMs')}; ${figure(eventsCpuMs)} for the events)`;
        return `${client}: ${cpu}, ${mebibytes(heapBytes)} (${share('heapBytes')})`;
      };
      return {
        targets: Object.entries(limits).flatMap(([client, { cpu, heap }]) => [
          ...target(client, 'CPU', 'cpuMs', cpu),
          ...target(client, 'heap', 'heapBytes', heap),
        ]),
        notes: costs.map(note),
        chart: { name, costs },
      };
    });
}

export const pods = besidePeers(
  'Pods',
  { resource: 'pods' },
  { 'krm-rx': { cpu: 0.8, heap: 0.23 }, 'krm-rx, omit': { cpu: 0.6, heap: 0.16 } },
);

export const varied = besidePeers(
  'Varied Pods',
  { resource: 'pods', name: 'varied' },
  { 'krm-rx': {}, 'krm-rx, omit': { cpu: 0.8, heap: 0.23 } },
);

export const unrelated = besidePeers(
  'Nothing in common',
  { resource: 'widgets' },
  { 'krm-rx': { cpu: 1.4, heap: 1.15 } },
);

export const scale = (rounds) =>
  withProcesses(async (start) => {
    const events = 20_000;
    const sized = async (count) => {
      const watch = await served(start, { resource: 'pods', count, events });
      return async () => {
        const { eventsCpuMs, heapBytes } = await watch('krm-rx');
        return { eventMs: eventsCpuMs / events, objectBytes: heapBytes / count };
      };
    };
    const [small, large] = await Promise.all([sized(10_000), sized(100_000)]);
    const results = await pairedRounds(rounds, { small, large });
    const ratios = (key) => results.map((round) => round.large[key] / round.small[key]);
    const note = (label, side) => {
      const of = (key) => median(results, (round) => round[side][key]);
      return `${label} Pods: ${figure(of('eventMs') * 1000)} µs an event, ${figure(of('objectBytes'))} bytes an object`;
    };
    return {
      targets: [
        atMost('100,000 Pods: CPU per event, of that at 10,000', ratios('eventMs'), 1.5),
        atMost('100,000 Pods: heap per object, of that at 10,000', ratios('objectBytes'), 1.5),
      ],
      notes: [note('10,000', 'small'), note('100,000', 'large')],
    };
  });

export const soak = () =>
  withProcesses(async (start) => {
    const watch = await served(start, { resource: 'pods', count: 1000, events: 1_000_000 });
    const { samples } = await watch('krm-rx', { sampleEvery: 100_000 });
    // The heap is about 5 MiB, so a leak of two bytes an event would miss this limit.
    const growth = median(samples.slice(5)) / median(samples.slice(0, 5));
    return {
      targets: [atMost("1,000,000 events: the second half's heap, of the first's", [growth], 1.1)],
      notes: [`1,000 Pods, after each 100,000 events: ${samples.map(mebibytes).join(', ')}`],
    };
  });
