/** ServiceAccounts of about 150 bytes. The smaller the objects, the more frames a buffer of fixed size holds. */
export function smallWorkload(count) {
  const object = (index, version) => ({
    kind: 'ServiceAccount',
    apiVersion: 'v1',
    metadata: {
      name: `app${index}`,
      uid: `uid-${index}`,
      resourceVersion: `${version}`,
      labels: { rev: `${version}` },
    },
  });
  return {
    list: () => Array.from({ length: count }, (_, index) => JSON.stringify(object(index, index + 1))),
    events: (total) =>
      Array.from(
        { length: total },
        (_, n) => `${JSON.stringify({ type: 'MODIFIED', object: object(n % count, count + n + 1) })}\n`,
      ),
  };
}
