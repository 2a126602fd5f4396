// A Secret's text moves from stringData to data, and a gateway can withhold it. Neither is somebody's change.
import { expect, test } from 'vitest';
import { undoHistory } from '../../src/index.js';
import { secret, status } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';
import { projectedRig, projectedSecret } from '../support/projected-rig.js';

test("a lost write of a Secret's text holds nothing once the same text is saved", () => {
  const { editor, editors, push, answer } = openRig(secret(1, {}), { precondition: 'fields' });
  editor.set(['stringData', 'token'], 'T');
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, secret(1, {}));
  editor.save();
  answer(200, secret(2, { token: 'T' }));
  push(secret(3, {}));
  expect(editors.unsaved).toEqual([]);
});

test.each([
  ['lost', 504],
  ['a conflict with its own first copy', 409],
])("a Secret's text can be undone after an answer that was %s", (_, code) => {
  const { editor, push, answer } = openRig(secret(1, { token: 'old' }));
  const history = undoHistory(editor);
  editor.set(['metadata', 'labels', 'tier'], 'Gold');
  editor.set(['stringData', 'token'], 'new');
  editor.save();
  const stored = secret(2, { token: 'new' });
  push(stored);
  answer(code, status(code));
  if (code === 504) editor.confirm();
  answer(200, stored);
  history.undo();
  expect(editor.state.draft.data).toEqual({ token: btoa('old') });
  expect(editor.state.conflicts).toEqual([]);
});

test("a Secret's new text stands on the value that the draft showed, not on one in conflict", () => {
  const { editor, push } = openRig(secret(1, { token: 'old' }));
  editor.remove(['data', 'token']);
  push(secret(2, { token: 'theirs' }));
  editor.set(['stringData', 'token'], 'mine');
  push(secret(3, {}));
  push(secret(4, { token: 'theirs' }));
  expect(editor.state.conflicts).toMatchObject([{ path: ['stringData', 'token'] }]);
});

test("removing a Secret's data but for one unchanged text does not conflict with itself", () => {
  const { editor, push, answer } = openRig(secret(1, { a: '1', b: '2' }));
  editor.set(['stringData', 'b'], '2');
  editor.remove(['data']);
  editor.save();
  push(secret(2, { b: '2' }));
  answer(504);
  expect(editor.state.changes).toEqual([]);
});

test("a Secret's map that is removed during a save stands on the text that the save stored", () => {
  const { editor, push, answer } = openRig(secret(1, { a: '1', b: '2' }), { lateTyping: 'keep' });
  editor.set(['stringData', 'b'], '3');
  editor.remove(['data', 'b']);
  editor.save();
  editor.set(['stringData', 'b'], '4');
  editor.remove(['data']);
  push(secret(2, { a: '1', b: '3' }));
  answer(200, secret(2, { a: '1', b: '3' }));
  expect(editor.state.conflicts).toEqual([]);
});

test('new text does not conflict at a key that the draft and the server both do without', () => {
  const { editor, push } = openRig(secret(1, { a: '1', b: '2' }));
  editor.remove(['data']);
  push(secret(2, { a: '3' }));
  editor.set(['stringData', 'b'], '4');
  expect(editor.state.conflicts.map(({ path }) => path)).toEqual([['data']]);
});

test("late typing conflicts with a colleague's removal of a key that was withheld at the echo", () => {
  const { object } = projectedSecret(1, {});
  const shown = { object: { ...object, data: { token: 'MQ==' } }, redacted: [] };
  const { editor, accept, push } = projectedRig(shown, { lateTyping: 'keep' });
  editor.set(['data', 'token'], 'Mg==');
  editor.save();
  editor.set(['data', 'token'], 'Mw==');
  accept(2);
  push(projectedSecret(2, { token: 1 }));
  push(projectedSecret(3, {}));
  expect(editor.state.conflicts).toMatchObject([{ base: 'Mg==', mine: 'Mw==', theirs: undefined }]);
});

test('a new key that is withheld may have been stored by the first copy of a rejected write', () => {
  const { editor, answer, push } = projectedRig(projectedSecret(1, {}));
  editor.set(['stringData', 'token'], 'T');
  editor.save();
  push(projectedSecret(2, { token: 1 }));
  answer(409, status(409));
  answer(200, { object: projectedSecret(2, {}).object, redactedPaths: ['/data/token'] });
  expect(editor.state).toMatchObject({ phase: 'idle', lastSave: 'unknown' });
});
