import { firstValueFrom } from 'rxjs';
import { expect, test } from 'vitest';
import { configMap, keyedPolicy, status, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

test('the default policy opens spec, labels, annotations, data and stringData, and nothing else', () => {
  const { editor } = openRig(widget(1, {}));
  const open = ['spec', 'metadata.labels', 'metadata.annotations', 'data', 'stringData'];
  const closed = ['status', 'binaryData', 'rules', 'metadata.finalizers', 'metadata.ownerReferences'];
  expect([...open, ...closed].filter((root) => editor.isEditable([...root.split('.'), 'a']))).toEqual(open);
});

test('a read-only status follows the server in an edited draft, and enters no patch', () => {
  const { editor, push } = openRig(widget(1, { size: 1 }, { status: { ready: 0 } }));
  editor.set(['spec', 'size'], 2);
  push(widget(2, { size: 1 }, { status: { ready: 1 } }));
  expect([editor.state.draft.status, editor.state.patch]).toEqual([{ ready: 1 }, { spec: { size: 2 } }]);
});

test("an editor's state cannot be changed by a caller", () => {
  const { editor, push } = openRig(widget(1, { size: 1 }));
  editor.set(['spec', 'size'], [2]);
  push(widget(2, { size: 3 }));
  const { draft, changes, conflicts, patch } = editor.state;
  const parts = [
    editor.state,
    draft.spec,
    draft.spec.size,
    changes,
    changes[0].path,
    conflicts[0],
    patch.spec,
  ];
  expect(parts.map((part) => typeof part === 'object' && Object.isFrozen(part))).not.toContain(false);
});

test("a refusal's Status can be read, but is not serialised with its error", async () => {
  const { editor, answer } = openRig(configMap(1, { colour: 'red' }));
  editor.set(['data', 'colour'], 'blue');
  const outcome$ = editor.save();
  answer(422, { ...status(422, 'no'), extra: 'hunter2' });
  const { error } = (await firstValueFrom(outcome$)) as any;
  expect(error.status.extra).toBe('hunter2');
  expect(JSON.stringify({ ...error })).not.toContain('hunter2');
});

test('a keyed list is merged by key however long it is', () => {
  const containers = Array.from({ length: 5000 }, (_, index) => ({ name: `c${index}` }));
  const path = ['spec', 'containers', { name: 'c4999' }, 'image'];
  const { editor, push } = openRig(widget(1, { containers }), { policy: keyedPolicy });
  editor.set(path, 'app:2');
  push(widget(2, { containers: containers.slice(1) }));
  expect(editor.state).toMatchObject({ changes: [{ path }], conflicts: [] });
});
