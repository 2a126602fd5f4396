/**
 * Pods cut down to what a table shows, so that a query's cost is not hidden behind that of large objects. Each
 * change gives a Pod a new `startTime`, and one in ten makes it the newest of all. Deterministic.
 */
export function podRows(count, namespaces = 1) {
  let seed = 1;
  const pick = (below) => (seed = (seed * 48_271) % (2 ** 31 - 1)) % below;
  const SPREAD_MS = 2e9;
  let version = 0;
  const pod = (index, newest) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      uid: `uid-${index}`,
      name: `app-${index}`,
      namespace: `team-${index % namespaces}`,
      resourceVersion: `${++version}`,
    },
    spec: { nodeName: `node-${index % 250}` },
    status: {
      phase: pick(10) === 0 ? 'Pending' : 'Running',
      startTime: new Date(1.79e12 + (newest ? SPREAD_MS + version : pick(SPREAD_MS))).toISOString(),
    },
  });
  // As from the network: one flat string for each value.
  const parsed = (pods) => JSON.parse(JSON.stringify(pods));
  return {
    list: () => parsed(Array.from({ length: count }, (_, index) => pod(index, false))),
    changes: (total) => parsed(Array.from({ length: total }, (_, n) => pod(pick(count), n % 10 === 0))),
  };
}
