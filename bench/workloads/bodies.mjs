// Request bodies just under the limit of 3 MiB.
import { readFileSync } from 'node:fs';

const ROOM = 3 * 2 ** 20 - 200;

const pod = JSON.parse(readFileSync(new URL('../data/pod.json', import.meta.url), 'utf8'));

/** As many parts as there is room for, with commas between them. */
function fill(partAt) {
  const parts = [];
  for (let size = 0, part; (size += (part = partAt(parts.length)).length + 1) < ROOM;) parts.push(part);
  return parts.join();
}

/** The members of a merge patch, by what they hold. */
export const MERGE_PATCHES = {
  'files of 4 kB': () => `"data":{${fill((n) => `"file-${n}":${JSON.stringify('a = "b"\n'.repeat(370))}`)}}`,
  'Pod specs': () => `"spec":{${fill((n) => `"pod-${n}":${JSON.stringify(pod.spec)}`)}}`,
  'short keys': () => `"data":{${fill((n) => `"key-${n}":"v"`)}}`,
  'empty maps': () => `"spec":[${fill(() => '{}')}]`,
  'large numbers': () => `"spec":[${fill(() => '1e99')}]`,
};

/** A JSON Patch with nearly the 10,000 operations that Kubernetes takes. */
export function jsonPatch() {
  const operation = (op, n) => JSON.stringify({ op, path: `/data/key-${n}`, value: 'v'.repeat(268) });
  const each = (op) => Array.from({ length: 4900 }, (_, n) => operation(op, n));
  return `[{"op":"test","path":"/metadata/uid","value":"u"},${each('test')},${each('replace')}]`;
}
