// Pods that differ from their neighbours, from the recording that record/main.mjs makes. To reach any count, the
// recording is copied, and each copy has names, ids, addresses and dates of its own.
import { readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';

const STATES = 3;

export function variedWorkload(count) {
  const recording = readFileSync(new URL('../data/varied-pods.jsonl.br', import.meta.url));
  const lines = brotliDecompressSync(recording).toString().trim().split('\n');
  const recorded = lines.length / STATES;
  // How often each Pod has changed.
  const changes = new Uint32Array(count);

  function pod(index, version) {
    const copy = Math.floor(index / recorded);
    const stamp = copy.toString(16).padStart(4, '0');
    const date = new Date(Date.UTC(2026, 0, 1 + copy)).toISOString().slice(0, 10);
    return lines[(index % recorded) * STATES + (changes[index] % STATES)]
      .replace(/"resourceVersion":"\d+"/, `"resourceVersion":"${version}"`)
      .replace('"namespace":"default"', `"namespace":"team-${index >> 6}"`)
      .replaceAll('copy0', `copy${copy}`)
      .replaceAll('"10.244.', `"10.${copy & 255}.`)
      .replaceAll(/"[\da-f]{4}(?=[\da-f]{4})/g, `"${stamp}`)
      .replaceAll(/(containerd:\/\/|sha256:)[\da-f]{4}/g, `$1${stamp}`)
      .replaceAll(/\d{4}-\d\d-\d\dT/g, `${date}T`);
  }

  // A Lehmer generator picks the Pod that changes next.
  let state = 1;
  function event(n) {
    const index = (state = (state * 48271) % 2147483647) % count;
    changes[index]++;
    return `{"type":"MODIFIED","object":${pod(index, count + n + 1)}}\n`;
  }

  return {
    list: () => Array.from({ length: count }, (_, index) => pod(index, index + 1)),
    events: (total) => Array.from({ length: total }, (_, n) => event(n)),
  };
}
