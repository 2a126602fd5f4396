import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { keyedPolicy, secret, status, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

const spec = {
  containers: [{ name: 'app', limits: { 'ex.io/gpu': '1' } }],
  m: { a: 1, 'a.b/c': 1 },
  template: { metadata: {} },
};

function refusedWith(causes, message = '') {
  const { editor, answer } = openRig(widget(1, spec), { policy: keyedPolicy });
  editor.set(['spec', 'typed'], 1);
  editor.save();
  answer(422, status(422, message, causes));
  return editor;
}

test.each([
  ['spec', ['spec']],
  ['spec.m.a', ['spec', 'm', 'a']],
  ['spec.m.a.b/c', ['spec', 'm', 'a.b/c']],
  ['spec.m[a.b/c]', ['spec', 'm', 'a.b/c']],
  ['spec.containers[0].limits[ex.io/gpu]', ['spec', 'containers', { name: 'app' }, 'limits', 'ex.io/gpu']],
  ['spec.template.labels', undefined],
  ['spec.containers[4]', undefined],
  ['[]', undefined],
  ['patch', undefined],
])('the field %s is the path %j', (field, path) => {
  const { state } = refusedWith([{ field, reason: 'FieldValueInvalid', message: 'Forbidden: no' }]);
  expect(state.causes).toEqual([{ field, path, message: 'Forbidden: no' }]);
});

test('a required field has a path although it is absent, and setting it clears its cause alone', () => {
  const editor = refusedWith([
    { field: 'spec.containers[0].image', reason: 'FieldValueRequired', message: 'Required value' },
    ...Array(4).fill({ field: 'spec.m', message: 'Too many: 2: must have at most 1 item' }),
  ]);
  expect(editor.state.causes).toHaveLength(2);
  editor.set(['spec', 'containers', 0, 'image'], 'app:1');
  expect(editor.state.causes).toMatchObject([{ field: 'spec.m' }]);
});

test.each([
  ['Invalid value: "hunter2 \\"x\\": y": must be lower case', 'Invalid value: must be lower case'],
  ['Invalid value: -1: must be at least 0', 'Invalid value: must be at least 0'],
  ['Invalid value: map[string]string{"a":"hunter2"}: does not match', 'Invalid value: does not match'],
  ['Invalid value: {"a":{"b":"hunter2"}}: field is immutable', 'Invalid value: field is immutable'],
  [
    'Unsupported value: "hunter2": supported values: "A", "B"',
    'Unsupported value: supported values: "A", "B"',
  ],
  ['Duplicate value: "hunter2"', 'Duplicate value'],
  ['Required value: needs an image', 'Required value: needs an image'],
])('the cause %s is reported without the value', (message, expected) => {
  const { state } = refusedWith([{ field: 'spec', message }], message);
  expect(state.causes[0].message).toBe(expected);
  expect(inspect(state.outcome, { depth: null })).not.toContain('hunter2');
});

test('a message that embeds the object is cut where the object begins', () => {
  const { state } = refusedWith(undefined, 'cannot convert {"spec":{"typed":"hunter2"}}');
  expect((state.outcome as any).error.message).toMatch(/\(HTTP 422\): cannot convert …$/);
});

test.each([
  [422, [{ field: 'patch', message: 'Invalid value: "map[data:map[token:hunter2]]": bad hunter2' }]],
  [422, [{ field: 'data[token]', message: 'hunter2 is too short' }]],
  [400, undefined],
  [403, undefined],
  [500, undefined],
])('a %i about a Secret repeats none of the free text', (code, causes) => {
  const { editor, answer } = openRig(secret(1, { token: 'old' }));
  editor.set(['stringData', 'token'], 'hunter2');
  editor.save();
  answer(code, status(code, 'webhook denied: hunter2 is too short', causes));
  const { error } = editor.state.outcome as any;
  expect(`${inspect(error, { depth: null })}${JSON.stringify(error)}`).not.toContain('hunter2');
  expect(error).toMatchObject({ httpStatus: code });
  expect(error.status.message).toContain('hunter2');
});

test("a cause about a Secret's data points at the stringData that was typed", () => {
  const { editor, answer } = openRig(secret(1, { token: 'old' }));
  editor.set(['stringData', 'bad key'], 'x');
  editor.save();
  answer(422, status(422, '', [{ field: 'data[bad key]', message: 'Invalid value: "bad key": no spaces' }]));
  expect(editor.state.causes).toMatchObject([{ path: ['stringData', 'bad key'], message: 'Invalid value' }]);
});

test.each([null, 'text', [null, 7, { field: 3, message: {} }]])(
  'causes of the wrong shape (%j) are still a refusal',
  (causes) => {
    expect(refusedWith(causes).state).toMatchObject({ phase: 'idle', outcome: { type: 'refused' } });
  },
);

test('a rule on the root has no field, and the aside about unchecked rules is no cause', () => {
  const { state } = refusedWith([
    { field: '<nil>', message: 'Invalid value: "object": names must differ' },
    { field: '<nil>', message: 'Invalid value: null: some validation rules were not checked because…' },
  ]);
  expect(state.causes).toEqual([{ field: '', message: 'Invalid value: names must differ' }]);
});

const denial = (text) => `admission webhook "policy.example.com" denied the request: ${text}`;
const messageFor = (text) => (refusedWith(undefined, text).state.outcome as any).error.message;

test.each([
  'add labels: {"owner"}',
  'add labels: {"owner": "team"}',
  'Invalid value: "x"',
  'word '.repeat(180).trim(),
])('a denial is passed on whole: %#', (text) =>
  expect(messageFor(denial(text))).toBe(`The server found the request invalid (HTTP 422): ${denial(text)}`),
);

test('a denial of over 4,000 characters ends with a whole word', () => {
  const message = messageFor(denial('sesquipedalian '.repeat(1000)));
  expect(message).toMatch(/ sesquipedalian …$/);
  expect(message.length).toBeGreaterThan(3950);
  expect(message.length).toBeLessThan(4050);
});

test.each([
  [
    denial('hunter2 is short'),
    [{ field: 'hunter2', message: 'no' }],
    /"policy.example.com" denied the request$/,
  ],
  [denial('User "hunter2" cannot be resource "secrets"'), undefined, /denied the request$/],
  ['', [{ field: 'data', message: 'hunter2 value: no' }], /data: Invalid value$/],
  ['', [{ field: 'patch', message: 'Invalid value: "{}": cannot parse hunter2' }], /: Invalid value$/],
])('a refusal of a Secret says who refused, in fixed words: %#', (message, causes, expected) => {
  const { editor, answer } = openRig(secret(1, { token: 'old' }));
  editor.set(['stringData', 'token'], 'hunter2');
  editor.save();
  answer(403, status(403, message, causes));
  const { error } = editor.state.outcome as any;
  expect(error.message).toMatch(expected);
  expect(inspect(error, { depth: null })).not.toContain('hunter2');
});

// A pattern that backtracks would take minutes over these, far past the test's time limit.
test.each([
  'Invalid value: ',
  'Invalid value: [',
  'Invalid value: a',
  '{"',
  '[',
  '\\',
  'a.',
  'unknown field "',
  'User "',
])('a megabyte of %j is explained', (piece) => {
  const text = piece.repeat(2 ** 20 / piece.length);
  const patch = { field: 'patch', message: `Invalid value: "": strict decoding error: ${text}` };
  for (const causes of [undefined, [{ field: text, message: `Invalid value: ${text}` }], [patch]]) {
    expect((refusedWith(causes, text).state.outcome as any).error.message.length).toBeLessThan(4100);
  }
});
