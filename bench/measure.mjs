// Readings and their statistics.

/** The CPU time of this process so far: user and system, on all threads. */
export function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The bytes of heap that survive a full collection. */
export function retainedBytes() {
  globalThis.gc();
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

/** A clock that all processes on the machine share. */
export const clockMs = () => Number(process.hrtime.bigint()) / 1e6;

/** The value that this share of the values does not exceed. */
export function percentile(values, share) {
  return Float64Array.from(values).sort()[Math.ceil(values.length * share) - 1];
}

/** The median of what `read` takes from each sample. */
export function median(samples, read = (value) => value) {
  const sorted = Float64Array.from(samples, read).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Runs every side once in each round, one at a time. The side that goes first rotates. */
export async function pairedRounds(rounds, sides) {
  const entries = Object.entries(sides);
  const results = [];
  for (let round = 0; round < rounds; round++) {
    const result = {};
    for (let turn = 0; turn < entries.length; turn++) {
      const [name, run] = entries[(round + turn) % entries.length];
      result[name] = await run();
    }
    results.push(result);
  }
  return results;
}

/** A target that holds when the median of `values` is at most `limit`. */
export function atMost(label, values, limit, unit = '×') {
  const value = median(values);
  const range = [Math.min(...values), Math.max(...values)];
  return { label, value, range, limit, unit, holds: value <= limit };
}

/** Three significant digits. */
export const figure = (value) =>
  Number(value.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 4 });

/** Bytes as MiB. */
export const mebibytes = (bytes) => `${figure(bytes / 2 ** 20)} MiB`;
