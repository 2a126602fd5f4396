import { afterEach, describe, expect, test, vi } from 'vitest';
import { commit, setSecretValue, undoHistory } from '../../src/index.js';
import { configMap, keyedPolicy, status, widget } from '../support/objects.js';
import { openRig, thrownBy } from '../support/open-rig.js';

const colour = ['data', 'colour'];
const list = ['spec', 'containers'];
const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name, image: `${name}:1` }));
const secret = (version, data) => ({ ...configMap(version, data), kind: 'Secret' });

function rigWith(object, options = {}, undoOptions = { burstMs: 0 } as any) {
  const rig = openRig(object, { policy: keyedPolicy, ...options });
  const saveAs = (echo) => {
    rig.editor.save();
    rig.answer(200, echo);
    rig.push(echo);
  };
  return { ...rig, saveAs, history: undoHistory(rig.editor, undoOptions) };
}
const red = (undoOptions?) => rigWith(configMap(1, { colour: 'red', size: 'S' }), {}, undoOptions);

afterEach(() => vi.useRealTimers());

describe('an unsaved step', () => {
  test("is undone and redone without touching a colleague's field", () => {
    const { editor, push, history } = red();
    editor.set(colour, 'blue');
    push(configMap(2, { colour: 'red', size: 'L' }));
    history.undo();
    expect(editor.state.draft).toBe(editor.state.server);
    history.redo();
    expect(editor.state.patch).toEqual({ data: { colour: 'blue' } });
    expect(editor.state.conflicts).toEqual([]);
  });

  test("in conflict gives way to the colleague's value, and its redo is a conflict again", () => {
    const { editor, push, history } = red();
    editor.set(colour, 'blue');
    push(configMap(2, { colour: 'green' }));
    history.undo();
    expect(editor.state.draft.data).toEqual({ colour: 'green' });
    history.redo();
    expect(editor.state.conflicts).toEqual([{ path: colour, base: 'red', mine: 'blue', theirs: 'green' }]);
  });

  test.each(['revert', 'keepLocal'])('%s is a step, whose undo brings the conflict back', (resolve) => {
    const { editor, push, history } = red();
    editor.set(colour, 'blue');
    push(configMap(2, { colour: 'green' }));
    const { conflicts } = editor.state;
    editor[resolve](colour);
    const { changes } = editor.state;
    history.undo();
    expect(editor.state.conflicts).toEqual(conflicts);
    history.redo();
    expect(editor.state).toMatchObject({ changes, conflicts: [] });
  });

  test('a discarded edit comes back as a conflict if the field has changed since', () => {
    const { editor, push, history } = red();
    editor.set(colour, 'blue');
    editor.discard();
    push(configMap(2, { colour: 'green' }));
    history.undo();
    expect(editor.state.conflicts).toEqual([{ path: colour, base: 'red', mine: 'blue', theirs: 'green' }]);
  });

  test("the first label goes without a colleague's labels", () => {
    const { editor, push, history } = red();
    editor.set(['metadata', 'labels', 'mine'], 'x');
    history.undo();
    expect(editor.state.changes).toEqual([]);
    history.redo();
    push(configMap(2, {}, { labels: { theirs: 'y' } }));
    history.undo();
    expect(editor.state.draft).toBe(editor.state.server);
  });
});

describe('in a keyed list', () => {
  const three = () => rigWith(widget(1, { containers: [a, b, c] }));

  test('undo finds its item after another was inserted', () => {
    const { editor, push, history } = rigWith(widget(1, { containers: [b] }));
    editor.set([...list, 0, 'image'], 'b:2');
    editor.set([...list, 0, 'image'], 'b:3');
    push(widget(2, { containers: [a, b] }));
    history.undo();
    expect(editor.state.draft.spec.containers).toEqual([a, { ...b, image: 'b:2' }]);
  });

  test.each([
    ['nothing', [a, b, c]],
    ['reordered the list', [c, b, a]],
    ['changed the item', [a, { ...b, image: 'b:2' }, c]],
    ['removed another', [b, c]],
  ])('undoing a removal leaves no change when the server has done %s', (_, containers) => {
    const { editor, push, history } = three();
    editor.remove([...list, 1]);
    push(widget(2, { containers }));
    history.undo();
    expect(editor.state.changes).toEqual([]);
  });

  test('an item whose removal was saved returns to its place', () => {
    const { editor, saveAs, history } = three();
    editor.remove([...list, 1]);
    saveAs(widget(2, { containers: [a, c] }));
    history.undo();
    expect(editor.state).toMatchObject({ patch: { spec: { containers: [a, b, c] } }, conflicts: [] });
  });

  test('undoing the edit of an item that a colleague removed lets it go', () => {
    const { editor, push, history } = three();
    editor.set([...list, 1, 'image'], 'b:2');
    push(widget(2, { containers: [a, c] }));
    history.undo();
    expect(editor.state.changes).toEqual([]);
  });

  test('a reorder is undone before and after its save', () => {
    const { editor, saveAs, history } = three();
    editor.set(list, [c, a, b]);
    history.undo();
    expect(editor.state.changes).toEqual([]);
    history.redo();
    saveAs(widget(2, { containers: [c, a, b] }));
    history.undo();
    expect(editor.state).toMatchObject({ patch: { spec: { containers: [a, b, c] } }, conflicts: [] });
  });
});

describe('a saved step', () => {
  test.each([
    ['as it was sent', 'blue'],
    ['in another form', 'BLUE'],
  ])('stored %s is undone by a new edit', (_, stored) => {
    const { editor, saveAs, history } = red();
    editor.set(colour, 'blue');
    saveAs(configMap(2, { colour: stored }));
    history.undo();
    expect(editor.state.changes).toEqual([{ path: colour, kind: 'update', base: stored, value: 'red' }]);
    expect(editor.state.conflicts).toEqual([]);
  });

  test('is undone as a conflict if somebody has changed the field since', () => {
    const { editor, push, saveAs, history } = red();
    editor.set(colour, 'blue');
    saveAs(configMap(2, { colour: 'blue' }));
    push(configMap(3, { colour: 'green' }));
    history.undo();
    expect(editor.state.conflicts).toEqual([{ path: colour, base: 'blue', mine: 'red', theirs: 'green' }]);
  });

  test('that added an item removes it with the defaults that it was given', () => {
    const { editor, saveAs, history } = rigWith(widget(1, { containers: [a] }));
    editor.set([...list, 1], b);
    saveAs(widget(2, { containers: [a, { ...b, pull: 'Always' }] }));
    history.undo();
    expect(editor.state).toMatchObject({ patch: { spec: { containers: [a] } }, conflicts: [] });
  });

  test("in a Secret's stringData is undone in data", () => {
    const { editor, saveAs, history } = rigWith(secret(1, { token: btoa('old') }));
    editor.set(['stringData', 'token'], 'new');
    saveAs(secret(2, { token: btoa('new') }));
    history.undo();
    expect(editor.state.patch).toEqual({ data: { token: btoa('old') } });
    expect(editor.state.conflicts).toEqual([]);
  });

  test('that the server has taken back is passed over', () => {
    const { editor, push, saveAs, history } = red();
    editor.set(['data', 'size'], 'L');
    editor.set(colour, 'blue');
    saveAs(configMap(2, { colour: 'blue', size: 'L' }));
    push(configMap(3, { colour: 'red', size: 'L' }));
    history.undo();
    expect(editor.state.patch).toEqual({ data: { size: 'S' } });
  });
});

test.each([
  [200, 'blue', { data: { colour: 'red' } }],
  [422, 'red', null],
])('an undo during a save outlasts its answer of %i', (code, stored, patch) => {
  const { editor, push, answer, history } = rigWith(configMap(1, { colour: 'red' }), { lateTyping: 'keep' });
  editor.set(colour, 'blue');
  editor.save();
  history.undo();
  answer(code, code === 200 ? configMap(2, {}) : status(code));
  push(configMap(2, { colour: stored }));
  expect(editor.state).toMatchObject({ patch, conflicts: [] });
});

test.each([
  [1, [{ size: 'L' }, { colour: null }]],
  [2, [{ size: 'L' }, { colour: 'blue' }]],
  [3, [{ size: 'L' }]],
])('a waiting commit gives up the steps that are undone, and no others: %i undos', (undos, sent) => {
  const { editor, push, answer, requests, history } = red();
  editor.set(['data', 'size'], 'L');
  editor.save();
  editor.set(colour, 'blue');
  editor.remove(colour);
  commit(editor).subscribe();
  editor.set(colour, 'pink');
  for (let count = 0; count < undos; count++) history.undo();
  answer(200, configMap(2, {}));
  push(configMap(2, { colour: 'red', size: 'L' }));
  expect(requests.map(({ json }) => json.data)).toEqual(sent);
});

describe('one step', () => {
  test('is a burst of typing in one field, without what the server did meanwhile', () => {
    vi.useFakeTimers();
    const { editor, push, history } = red({});
    editor.set(colour, 'b');
    vi.advanceTimersByTime(999);
    push(configMap(2, { colour: 'red', size: 'L' }));
    editor.set(colour, 'bl');
    vi.advanceTimersByTime(1000);
    editor.set(colour, 'blue');
    editor.set(['data', 'size'], 'XL');
    const seen = [1, 2, 3].map(() => (history.undo(), Object.values(editor.state.draft.data).join()));
    expect(seen).toEqual(['blue,L', 'bl,L', 'red,L']);
    expect(history.state).toEqual({ canUndo: false, canRedo: true });
  });

  test.each([
    ['a rename', (editor) => editor.rename(['data'], 'colour', 'color')],
    ['a batch', (editor) => editor.batch(() => [editor.set(colour, 'x'), editor.remove(['data', 'size'])])],
    ['typing a Secret value', (editor) => ['a', 'ab'].map((text) => setSecretValue(editor, 'size', text))],
  ])('is %s', (_, act) => {
    const { editor, history } = rigWith(secret(1, { colour: 'cmVk', size: 'Uw==' }), {}, {});
    act(editor);
    history.undo();
    expect([editor.state.changes, history.state.canUndo]).toEqual([[], false]);
  });

  test('is never typing together with its deletion, so that undo stays in that field', () => {
    const { editor, history } = red({});
    editor.set(['data', 'size'], 'L');
    editor.set(colour, 'reddish');
    editor.set(colour, 'red');
    history.undo();
    expect(editor.state.draft.data).toEqual({ colour: 'reddish', size: 'L' });
  });

  test('is never typing together with its revert', () => {
    const { editor, history } = red({});
    editor.set(colour, 'blue');
    editor.revert(colour);
    history.undo();
    expect(editor.state.draft.data.colour).toBe('blue');
  });
});

test('state$ follows the steps, a new edit ends the redo, and closing completes it', () => {
  const { editor, editors, history } = red({ burstMs: 0, maxSteps: 1 });
  const seen = [];
  history.state$.subscribe({
    next: ({ canUndo, canRedo }) => seen.push(`${canUndo} ${canRedo}`),
    complete: () => seen.push('end'),
  });
  editor.set(colour, 'a');
  editor.set(colour, 'b');
  history.undo();
  history.undo();
  expect(editor.state.draft.data.colour).toBe('a');
  editor.set(colour, 'c');
  editors.close();
  expect(seen).toEqual(['false false', 'true false', 'false true', 'true false', 'false false', 'end']);
});

test('misuse throws', () => {
  const { editor, history } = red();
  expect(thrownBy(() => editor.batch(() => history.undo())).message).toMatch(/after batch/);
  expect(thrownBy(() => undoHistory(editor, { burstMS: 1 } as any)).message).toMatch(/"burstMs"/);
  expect(thrownBy(() => undoHistory(editor, { maxSteps: 0 })).code).toBe('INVALID_ARGUMENT');
});
