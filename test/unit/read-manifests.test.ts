import { firstValueFrom } from 'rxjs';
import { expect, test } from 'vitest';
import { createObject } from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { readManifests } from '../../src/yaml/index.js';
import { PASTED, PASTES } from '../support/pasted-manifests.js';

const TWO = PASTES[0][1];
const ONE = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n';

test.each([...PASTES, ['an indented block of a page', TWO.replace(/^/gm, '    ')]])('reads %s', (_, text) => {
  expect(readManifests(text)).toEqual({ objects: PASTED });
});

test('its objects can be created as they are', async () => {
  const cluster = fakeCluster();
  const scope = { version: 'v1', resource: 'configmaps', namespace: 'default' };
  for (const object of readManifests(TWO).objects)
    await firstValueFrom(createObject(cluster.source(scope), object));
  expect(cluster.list(scope)).toMatchObject(PASTED);
});

test('a named object stays one, though its kind ends in List', () => {
  const { objects } = readManifests(`${ONE.replace('Secret', 'AllowList')}items: [yes, 010]`);
  expect(objects).toMatchObject([{ kind: 'AllowList', items: [true, 8] }]);
});

const bomb = [...'bcdef'].map((key, at) => `${key}: &${key} [${`*${'abcde'[at]},`.repeat(10)}]\n`).join('');

test.each([
  ['nothing', '# only a comment\n---\n', 1, /no object/],
  ['a forgotten separator', ONE + ONE, 5, /Put a line of "---" before it/],
  ['a separator that a word processor changed', `${ONE}—\n${ONE}`, 5, /exactly "---"/],
  ['an indented separator', `${ONE} ---\n${ONE}`, 5, /exactly "---"/],
  ['a shell command', `$ kubectl apply -f - <<EOF\n${ONE}EOF\n`, 1, /shell command/],
  ['a code fence', `\`\`\`yaml\n${ONE}\`\`\``, 1, /code fence/],
  ['a template', `${ONE}type: {{ .Values.hunter2 }}`, 5, /template/],
  ['a tab in the second document', `${ONE}---\n${ONE}data:\n\ta: hunter2`, 11, /tabs/],
  ['an object without a kind', `${ONE}---\napiVersion: v1`, 6, /needs kind/],
  ['a name that is a number', ONE.replace('name: a', 'name: 7'), 1, /metadata.name.*as text/],
  [
    'a nameless item',
    'apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Pod',
    4,
    /metadata.name/,
  ],
  ['prose', `${ONE}---\nhunter2`, 6, /must be a map/],
  ['aliases that are too large only together', `${ONE}a: &a hunter2\n${bomb}---\n`.repeat(4), 43, /3 MiB/],
])('%s is a problem, and gives no object', (_, text, line, message) => {
  const result = readManifests(text);
  expect(result).toMatchObject({ objects: [], problem: { line, message: expect.stringMatching(message) } });
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

test("a null stays in a custom resource, and is absent in one of Kubernetes' own kinds", () => {
  const specOf = (apiVersion) => {
    const text = `apiVersion: ${apiVersion}\nkind: A\nmetadata: { name: a }\nspec: { charts: [{ cpuLimit: null }] }\n`;
    return (readManifests(text) as any).objects[0].spec;
  };
  expect(specOf('example.com/v1')).toEqual({ charts: [{ cpuLimit: null }] });
  expect(specOf('apps/v1')).toEqual({ charts: [{}] });
});
