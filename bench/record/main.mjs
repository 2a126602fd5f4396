// Records data/varied-pods.jsonl.br from a real API server: `node bench/record/main.mjs`. A line is a Pod as the
// server sent it, with its defaults and managedFields. Each Pod has three lines, one for each status.
import { writeFileSync } from 'node:fs';
import { brotliCompressSync } from 'node:zlib';
import { httpsFetch } from '../../scripts/cluster/https-fetch.mjs';
import { startCluster } from '../../scripts/cluster/start-cluster.mjs';
import { dice, manifest } from './manifests.mjs';
import { statuses } from './statuses.mjs';

const PODS = 400;

const { info, stop } = await startCluster();
const send = httpsFetch({ ...info, token: info.tokens.admin });

async function write(method, path, body, type = 'application/json') {
  const response = await send(`/api/v1/namespaces/default/${path}`, {
    method,
    headers: { 'content-type': type },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

try {
  const lines = [];
  for (let index = 0; index < PODS; index++) {
    const random = dice(index);
    const { pod, manager } = manifest(random, index);
    const { metadata } = JSON.parse(await write('POST', `pods?fieldManager=${manager}`, pod));
    const path = `pods/${metadata.name}/status?fieldManager=kubelet`;
    for (const status of statuses(random, pod, index)) {
      lines.push(await write('PATCH', path, { status }, 'application/merge-patch+json'));
    }
  }
  writeFileSync(new URL('../data/varied-pods.jsonl.br', import.meta.url), brotliCompressSync(lines.join('')));
} finally {
  await stop();
}
