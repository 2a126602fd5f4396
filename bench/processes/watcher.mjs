// Lists and watches with one client, and reports what that cost.
import { answer } from '../child.mjs';
import { clients } from '../clients.mjs';
import { cpuMs, retainedBytes } from '../measure.mjs';

answer({
  /** With `sampleEvery`, it also reads the heap after every so many events. */
  async watch({ client, origin, resource, count, events, sampleEvery }) {
    const start = await clients[client]();
    // Node loads its `fetch` on first use, and loading code is counted for no client.
    await (await fetch(origin)).text();
    const emptyBytes = retainedBytes();
    const samples = [];
    const startedMs = cpuMs();
    let read, syncedMs;
    await new Promise((resolve) => {
      let seen = 0;
      const changed = () => {
        if (++seen % sampleEvery === 0) samples.push(retainedBytes() - emptyBytes);
        if (seen === events) resolve();
      };
      read = start({ origin, resource, count, synced: () => (syncedMs ??= cpuMs()), changed });
    });
    const endedMs = cpuMs();
    const heapBytes = retainedBytes() - emptyBytes;

    const versions = read().map(({ metadata }) => Number(metadata.resourceVersion));
    if (versions.length !== count || !versions.includes(count + events)) {
      throw new Error(`${client} does not hold what the server sent.`);
    }
    return { cpuMs: endedMs - startedMs, eventsCpuMs: endedMs - syncedMs, heapBytes, samples };
  },
});
