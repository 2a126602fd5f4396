import { expect, test } from 'vitest';
import { printYaml } from '../../src/yaml/print.js';
import { configMap, secret } from '../support/objects.js';
import { projectedRig, projectedSecret } from '../support/projected-rig.js';
import { open, withView } from './open-view.js';

const options = { decodeSecrets: true };
const base64 = (text) => Buffer.from(text).toString('base64');
const stored = (version, data = {}) => ({
  ...secret(version, {}),
  data: { user: base64('süß'), file: base64('a\nb\n'), wrapped: 'YW\nJj', key: '/wA=', ...data },
});
const body = (view) => view.state.text.slice(view.state.text.indexOf('\ndata:') + 1);

test('text values are shown as text, and binary ones as base64', () => {
  const { view } = open(stored(1), {}, options);
  expect(body(view)).toBe(
    'data:\n  key: /wA=\nstringData:\n  user: süß\n  file: |\n    a\n    b\n  wrapped: abc\n',
  );
  expect(view.rangeOf(['data', 'user'])).toMatchObject({ from: view.state.text.indexOf('user:') });
});

test('only the keys that were typed in are written', () => {
  const { editor, view, type, push, answer, requests } = open(stored(1), {}, options);
  type('süß', 'süßer # why\n  added: x');
  type('  wrapped: abc\n', '');
  const data = { user: base64('süßer'), added: base64('x'), wrapped: null };
  editor.save();
  expect([requests[0].json.data, requests[0].json.stringData]).toEqual([data, undefined]);
  const { text } = view.state;
  answer(200, stored(2, { ...data, wrapped: undefined }));
  push(stored(2, { ...data, wrapped: undefined }));
  expect([view.state.text, editor.state.changes]).toEqual([text, []]);
});

test('a value that is typed back is no change, and a changed one follows or conflicts', () => {
  const { editor, view, type, push } = open(stored(1), {}, options);
  type('süß', 'x');
  type('user: x', 'user: süß');
  expect(editor.state.changes).toEqual([]);
  type('abc', 'mine');
  push(stored(2, { user: base64('new'), wrapped: base64('theirs') }));
  expect(view.state.text).toContain('user: new\n');
  expect(editor.state.conflicts).toMatchObject([{ path: ['data', 'wrapped'] }]);
});

test('a pasted Secret in base64 changes nothing, and stays in base64', () => {
  const { editor, view, push } = open(stored(1), {}, options);
  view.setText(printYaml(stored(1)));
  expect([editor.state.changes, view.state.problems]).toEqual([[], []]);
  push(stored(2, { user: base64('new') }));
  expect(view.state.text).toContain(`user: ${base64('new')}\n`);
  expect(view.state.text).not.toContain('stringData');
});

test("a form's stringData is shown, and left alone by typing elsewhere", () => {
  const { editor, view, type } = open(stored(1), {}, options);
  editor.set(['stringData', 'user'], 'form');
  expect(view.state.text.match(/user: .*/g)).toEqual(['user: form']);
  type('abc', 'x');
  expect(editor.state.patch).toEqual({ data: { wrapped: base64('x') }, stringData: { user: 'form' } });
});

test('a number on the way to a text leaves nothing behind', () => {
  const { editor, type } = open(stored(1), {}, options);
  type('süß', '12');
  expect(editor.state.patch).toEqual({ stringData: { user: 12 } });
  type('user: 12', 'user: 12a');
  expect(editor.state.patch).toEqual({ data: { user: base64('12a') } });
});

test('a number in conflict stays in conflict when it becomes a text', () => {
  const { editor, type, push } = open(stored(1), {}, options);
  type('süß', '12');
  push(stored(2, { user: base64('theirs') }));
  type('user: 12', 'user: "12"');
  expect(editor.state.conflicts).toEqual([
    { path: ['data', 'user'], base: base64('süß'), mine: base64('12'), theirs: base64('theirs') },
  ]);
});

test('a redacted key is a problem on its line', () => {
  const { editor, view, type } = withView(projectedRig(projectedSecret(1, { token: 1 })), options);
  type('u1\n', 'u1\nstringData:\n  token: hunter2\n');
  const message = 'data.token cannot be changed: it is a redacted value.';
  expect([editor.state.patch, view.state.problems]).toMatchObject([null, [{ message, line: 8 }]]);
});

test('another kind is not decoded', () => {
  expect(body(open(configMap(1, { a: 'YQ==' }), {}, options).view)).toBe('data:\n  a: YQ==\n');
});
