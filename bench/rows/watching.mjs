// The rows that list and watch in Node.
import { runAlone, withProcesses } from '../child.mjs';
import { clients } from '../clients.mjs';
import { atMost, figure, mebibytes, median, pairedRounds } from '../measure.mjs';

/** Starts a server, and returns a function that runs one client against it. */
async function served(start, workload) {
  const origin = await start('api-server')('serve', workload);
  return (client, options) => runAlone('watcher', 'watch', { client, origin, ...workload, ...options });
}

function besideInformer(name, resource, cpuLimit, heapLimit) {
  return (rounds) =>
    withProcesses(async (start) => {
      const watch = await served(start, { resource, count: 10_000, events: 20_000 });
      const sides = Object.keys(clients).map((client) => [client, () => watch(client)]);
      const results = await pairedRounds(rounds, Object.fromEntries(sides));
      const ratios = (key) => results.map((round) => round['krm-rx'][key] / round.informer[key]);
      const costs = sides.map(([client]) => {
        const of = (key) => median(results, (round) => round[client][key]);
        return { client, cpuMs: of('cpuMs'), eventsCpuMs: of('eventsCpuMs'), heapBytes: of('heapBytes') };
      });
      return {
        targets: [
          atMost(`${name}: CPU, of the informer's`, ratios('cpuMs'), cpuLimit),
          atMost(`${name}: heap, of the informer's`, ratios('heapBytes'), heapLimit),
        ],
        notes: costs.map(
          ({ client, cpuMs, eventsCpuMs, heapBytes }) =>
            `${client}: ${figure(cpuMs)} ms of CPU (${figure(eventsCpuMs)} for the events), ${mebibytes(heapBytes)}`,
        ),
        chart: { name, costs },
      };
    });
}

export const pods = besideInformer('Pods', 'pods', 0.8, 0.25);

export const unrelated = besideInformer('Nothing in common', 'widgets', 1.3, 1.15);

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
