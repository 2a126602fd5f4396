import { expect, onTestFinished, test } from 'vitest';
import { autosave } from '../../src/index.js';
import { configMap, keyedPolicy, status, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

test('an order is not reported as stored because the item around its list has gone', () => {
  const [a, b] = [{ name: 'a' }, { name: 'b' }];
  const object = widget(1, { containers: [{ name: 'app', env: [a] }] });
  const { editor, answer } = openRig(object, { policy: keyedPolicy });
  editor.set(['spec', 'containers', { name: 'app' }, 'env'], [b, a]);
  editor.save();
  answer(409, status(409));
  answer(200, widget(2, { containers: [] }));
  expect(editor.state.lastSave).toBe('not-stored');
});

test("under autosave, a conflict that comes apart leaves out the keys that hold one's own values", () => {
  const { editor, push, answer } = openRig(configMap(1, { colour: 'red', size: 'small' }));
  const saving = autosave(editor).subscribe();
  onTestFinished(() => saving.unsubscribe());
  editor.set(['data'], { colour: 'blue', size: 'large' });
  editor.save();
  editor.remove(['data']);
  answer(504);
  push(configMap(3, { colour: 'green', size: 'large' }));
  expect(editor.state.conflicts).toMatchObject([{ path: ['data'] }]);

  editor.set(['data', 'shape'], 'round');
  expect(editor.state.conflicts).toMatchObject([{ path: ['data', 'colour'], theirs: 'green' }]);
});
