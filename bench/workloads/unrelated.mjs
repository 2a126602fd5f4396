// The worst case for structural sharing: custom resources with the spec and status of data/pod.json, in which
// no two objects, and no two versions of one, have an equal map or list.
import { readFileSync } from 'node:fs';

const { spec, status } = JSON.parse(readFileSync(new URL('../data/pod.json', import.meta.url), 'utf8'));

export function unrelatedWorkload(count) {
  // A Lehmer generator, which repeats no number within a run.
  let state = 1;
  const fresh = () => (state = (state * 48271) % 2147483647);

  function scramble(value) {
    if (typeof value === 'string') return fresh().toString(36).padEnd(value.length, 'x');
    if (typeof value !== 'object' || value === null) return fresh();
    if (Array.isArray(value)) return value.map(scramble);
    const members = Object.entries(value).map(([key, member]) => [key, scramble(member)]);
    return members.length > 0 ? Object.fromEntries(members) : { id: fresh() };
  }

  const widget = (index, version) =>
    JSON.stringify({
      kind: 'Widget',
      apiVersion: 'example.com/v1',
      metadata: {
        name: `widget-${index}`,
        namespace: `team-${index >> 7}`,
        uid: `00000000-0000-4000-8000-${String(index).padStart(12, '0')}`,
        resourceVersion: String(version),
      },
      ...scramble({ spec, status }),
    });

  return {
    list: () => Array.from({ length: count }, (_, index) => widget(index, index + 1)),
    events: (total) =>
      Array.from(
        { length: total },
        (_, n) => `{"type":"MODIFIED","object":${widget(fresh() % count, count + n + 1)}}\n`,
      ),
  };
}
