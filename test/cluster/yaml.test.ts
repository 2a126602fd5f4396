import { expect, test } from 'vitest';
import { printYaml } from '../../src/yaml/print.js';
import { readYaml } from '../../src/yaml/read.js';
import { awkwardStrings, indentedBlocks, plainScalars, structures } from '../yaml/samples.js';
import { sharedCluster } from './support/cluster.js';

const header = 'apiVersion: example.com/v1\nkind: Widget\nmetadata: { name: w }\n';

/** The fields of a text as kubectl reads them, and as we do. */
async function readByBoth(body) {
  const args = ['annotate', '--local', '-f', '-', '-o', 'json', 'read=yes'];
  const fields = ({ apiVersion, kind, metadata, ...rest }) => rest;
  const kubectl = fields(JSON.parse(await sharedCluster().kubectl(args, header + body)));
  return { kubectl, ours: fields((readYaml(header + body) as any).value) };
}

test('scalars read as kubectl reads them', async () => {
  const { kubectl, ours } = await readByBoth(
    `spec:\n${plainScalars.map(([text]) => `- ${text}\n`).join('')}`,
  );
  expect(ours).toEqual(kubectl);
  expect(kubectl.spec).toEqual(plainScalars.map(([, value]) => value));
});

test('every short word of number-like characters reads as kubectl reads it', async () => {
  const letters = [...'019_.-+exbo'];
  const longer = (words) => words.flatMap((word) => letters.map((letter) => word + letter));
  const words = [longer(letters), longer(longer(letters)), longer(longer(longer(letters)))].flat();
  const { kubectl, ours } = await readByBoth(`spec:\n${words.map((word) => `- v: ${word}\n`).join('')}`);
  const differing = words.filter((_, index) => ours.spec[index].v !== kubectl.spec[index].v);
  expect(differing).toEqual([]);
});

test('anchors, merge keys and other keys read as kubectl reads them', async () => {
  expect(await readByBoth(structures.text)).toEqual({ kubectl: structures.value, ours: structures.value });
});

test('kubectl reads what we print as the same values', async () => {
  const keys = Object.fromEntries(awkwardStrings.map((text) => [text, text]));
  const value = {
    spec: { list: awkwardStrings, keys, numbers: [0, -1, 1.5, 1e21, 1e-7], flags: [true, false] },
  };
  expect((await readByBoth(printYaml(value))).kubectl).toEqual(value);
});

test('a value whose first line is empty or indented is printed as kubectl prints it', async () => {
  const args = ['annotate', '--local', '-f', '-', '-o', 'yaml', 'read=yes'];
  const printed = await sharedCluster().kubectl(args, header + printYaml(indentedBlocks.value));
  expect(printed.slice(printed.indexOf('spec:'))).toBe(printYaml(indentedBlocks.value));
});

test.each([
  ['ConfigMap', 'data: { a: , b: null, c: !!binary aGk= }\nbinaryData: { d: }\nimmutable:\n'],
  ['Secret', 'data: { a: , b: !!binary YUdrPQ== }\ntype: Opaque\n'],
])('keys without a value and !!binary in a %s read as the server stores them', async (kind, body) => {
  const cluster = sharedCluster();
  const text = `apiVersion: v1\nkind: ${kind}\nmetadata: { name: a, labels: { l: }, annotations: { m: } }\n${body}`;
  const args = ['create', '--dry-run=server', '-n', await cluster.namespace(), '-f', '-', '-o', 'json'];
  const written = ({ metadata: { labels, annotations }, ...rest }) => ({ labels, annotations, ...rest });
  const stored = JSON.parse(await cluster.kubectl(args, text));
  expect(written((readYaml(text) as any).value)).toEqual(written(stored));
});
