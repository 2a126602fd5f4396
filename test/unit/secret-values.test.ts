import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readOnlyPolicy, secretValue, secretValues, setSecretValue } from '../../src/index.js';
import { editorRig } from '../support/editor-rig.js';
import { configMap, secret } from '../support/objects.js';

const withData = (data) => ({ ...secret(1, {}), data });
const text = (value) => ({ type: 'text', text: value });
const binary = (...bytes) => ({ type: 'binary', bytes: Uint8Array.from(bytes) });

test.for([
  ['UTF-8', 'w6nwn5iA', text('é😀')],
  ['a byte order mark and CRLF', '77u/YQ0K', text('\ufeffa\r\n')],
  ['nothing', '', text('')],
  ['null', null, text('')],
  ['wrapped base64', 'YWJj\r\nZA==\n', text('abcd')],
  ['FF FE 00', '//4A', binary(0xff, 0xfe, 0)],
  ['Latin-1', '6Q==', binary(0xe9)],
  ['UTF-16 without a mark', 'YQA=', binary(0x61, 0)],
  ['missing padding', 'YQ', { type: 'invalid' }],
  ['padding in the middle', 'YQ==YQ==', { type: 'invalid' }],
  ['plain text', 'not this', { type: 'invalid' }],
  ['a number', 1234, { type: 'invalid' }],
])('a value that holds %s is read as what it is', ([, stored, value]) => {
  expect(secretValue(withData({ key: stored }), 'key')).toEqual(value);
});

test('stringData wins, and every name is an ordinary key', () => {
  const draft = {
    ...withData(JSON.parse('{"a":"MQ==","__proto__":"Mg=="}')),
    stringData: { a: 'x', b: 'y' },
  };
  expect([...secretValues(draft)]).toEqual([
    ['a', text('x')],
    ['__proto__', text('2')],
    ['b', text('y')],
  ]);
  expect(secretValue(draft, 'constructor')).toBeUndefined();
  expect(secretValues(withData(undefined)).size).toBe(0);
});

test('the patch holds only the key that was set', () => {
  const { editor } = editorRig(withData({ binary: '//4A' }));
  setSecretValue(editor, 'text', 'é');
  expect(editor.state.patch).toEqual({ data: { text: 'w6k=' } });
});

test('setting a key takes it out of stringData, which would win', () => {
  const { editor } = editorRig(secret(1, { a: 'old' }));
  editor.set(['stringData', 'a'], 'earlier');
  setSecretValue(editor, 'a', '1');
  expect(editor.state.patch).toEqual({ data: { a: 'MQ==' } });
});

test.for([
  ['text', 'old'],
  ['bytes', new TextEncoder().encode('old')],
])('the old value, set as %s while stringData is being saved, outlives that write', ([, value]) => {
  const { editor, push, answer } = editorRig(secret(1, { a: 'old' }), { lateTyping: 'keep' });
  editor.set(['stringData', 'a'], 'new');
  editor.save();
  setSecretValue(editor, 'a', value);
  push(secret(2, { a: 'new' }));
  answer(200, secret(2, { a: 'new' }));
  expect(secretValue(editor.state.draft, 'a')).toEqual(text('old'));
  expect(editor.state).toMatchObject({ conflicts: [], canSave: true });
});

test('the old bytes, which stringData cannot carry, outlive a write of text too', () => {
  const { editor, push, answer } = editorRig(secret(1, { a: '\0' }), { lateTyping: 'keep' });
  editor.set(['stringData', 'a'], 'new');
  editor.save();
  setSecretValue(editor, 'a', Uint8Array.of(0));
  push(secret(2, { a: 'new' }));
  answer(200, secret(2, { a: 'new' }));
  expect(editor.state).toMatchObject({ conflicts: [], patch: { data: { a: 'AA==' } } });
});

test('any bytes are stored as they are, and writing back what was read changes nothing', () => {
  const texts = fc.string({ unit: 'binary' }).map((value) => Buffer.from(value));
  fc.assert(
    fc.property(fc.oneof(fc.uint8Array(), texts), (bytes) => {
      const stored = Buffer.from(bytes).toString('base64');
      const { editor } = editorRig(withData({ a: stored }));
      const value: any = secretValue(editor.state.draft, 'a');
      setSecretValue(editor, 'a', value.text ?? value.bytes);
      setSecretValue(editor, 'b', bytes);
      expect(editor.state.patch).toEqual({ data: { b: stored } });
    }),
  );
});

test('a value as large as a Secret can be is read and written', () => {
  const { editor } = editorRig(secret(1, {}));
  const large = 'é'.repeat(2 ** 19);
  setSecretValue(editor, 'a', large);
  expect(secretValue(editor.state.draft, 'a')).toEqual(text(large));
});

test.for([
  ['half a surrogate pair', secret(1, {}), {}, 'hunter2\ud800', /surrogate/],
  ['a value of another type', secret(1, {}), {}, ['hunter2'], /text or a Uint8Array/],
  ['no value', secret(1, {}), {}, undefined, /text or a Uint8Array/],
  ['another kind', configMap(1), {}, 'hunter2', /Expected a Secret/],
  ['a read-only Secret', secret(1, {}), { policy: readOnlyPolicy }, 'hunter2', /read-only/],
])('%s is refused, without quoting the value', ([, object, options, value, message]: any) => {
  const { editor } = editorRig(object, options);
  expect(() => setSecretValue(editor, 'a', value)).toThrow(message);
  expect(() => setSecretValue(editor, 'a', value)).not.toThrow(/hunter2/);
  expect(editor.state.changes).toEqual([]);
});
