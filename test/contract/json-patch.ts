import { expect } from 'vitest';
import { type ContractTest, refusal } from './client.js';

const op = (op, path, value?) => ({ op, path, value });

export function jsonPatches(it: ContractTest) {
  it('tests, adds, replaces, removes, copies and moves', async ({ api: { widgets } }) => {
    const { metadata } = await widgets.create('a', {
      spec: { 'a/b~': 1, gone: true, list: [{ x: 1, y: 2 }, 'b'] },
    });
    const { body } = await widgets.jsonPatch('a', [
      op('test', '/metadata/uid', metadata.uid),
      op('test', '/spec/list', [{ y: 2, x: 1 }, 'b']),
      op('replace', '/spec/a~1b~0', 2),
      op('remove', '/spec/gone'),
      op('add', '/spec/list/1', 'inserted'),
      op('add', '/spec/list/-', 'last'),
      op('replace', '/spec/list/0/x', 3),
      op('remove', '/spec/list/2'),
      { op: 'copy', from: '/spec/list/0', path: '/spec/copied' },
      { op: 'move', from: '/spec/copied/y', path: '/spec/moved' },
    ]);
    expect(body.spec).toEqual({
      'a/b~': 2,
      list: [{ x: 3, y: 2 }, 'inserted', 'last'],
      copied: { x: 3 },
      moved: 2,
    });
  });

  it('gives one answer for every failed operation, and applies none', async ({ api: { widgets } }) => {
    const a = await widgets.create('a', { spec: { size: 1, list: ['a'] } });
    const message = 'the server rejected our request due to an error in our request';
    for (const failing of [
      op('test', '/metadata/uid', 'other'),
      op('test', '/spec/size', '1'),
      op('test', '/spec/size', null),
      op('test', '/spec/absent', 1),
      op('test', '/spec/absent/key', null),
      op('test', '/spec/list/1', null),
      op('add', '/spec/absent/key', 1),
      op('add', '/spec/list/2', 1),
      op('replace', '/spec/list/1', 1),
      op('remove', '/spec/absent'),
      op('shuffle', '/spec'),
    ]) {
      const { body } = await widgets.jsonPatch('a', [op('add', '/spec/first', 1), failing]);
      expect
        .soft(body, JSON.stringify(failing))
        .toEqual(refusal(422, 'Invalid', { metadata: {}, message, details: {} }).body);
    }
    expect((await widgets.get('a')).body).toEqual(a);
  });

  it('passes a test for null on an absent key, and replaces one', async ({ api: { configMaps } }) => {
    await configMaps.create('a');
    const { body } = await configMaps.jsonPatch('a', [
      op('test', '/data/size', null),
      op('replace', '/data/size', '1'),
    ]);
    expect(body.data).toEqual({ colour: 'red', size: '1' });
  });

  it('compares strings in the spelling of Go', async ({ api }) => {
    const values = { html: 'a<b&c>', line: '\u2028', plain: 'é😀\n"\\\b\u0001\u007f/' };
    for (const objects of [api.configMaps, api.widgets]) {
      await objects.create('a', { data: values });
      const statusOf = async (key, spelled) =>
        (await objects.jsonPatch('a', `[{"op":"test","path":"/data/${key}","value":${spelled}}]`)).status;
      expect(await statusOf('html', JSON.stringify(values.html))).toBe(422);
      expect(await statusOf('html', '"a\\u003cb\\u0026c\\u003e"')).toBe(200);
      expect(await statusOf('line', JSON.stringify(values.line))).toBe(422);
      expect(await statusOf('line', '"\\u2028"')).toBe(200);
      expect(await statusOf('plain', JSON.stringify(values.plain))).toBe(200);
      expect(await statusOf('plain', JSON.stringify(values.plain).replace('é', '\\u00e9'))).toBe(422);
    }
  });

  it('takes a replaced version as a precondition, and refuses what is not a list', async ({
    api: { configMaps },
  }) => {
    await configMaps.create('a');
    expect((await configMaps.jsonPatch('a', [op('replace', '/metadata/resourceVersion', '1')])).status).toBe(
      409,
    );
    expect(await configMaps.jsonPatch('a', { data: {} })).toMatchObject(refusal(400, 'BadRequest'));
  });
}
