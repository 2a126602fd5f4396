import { expect, onTestFinished, test, vi } from 'vitest';
import { keyedPolicy, secret, status, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

test('text typed into a recovery copy after its save was answered survives a new object of that name', () => {
  const password = ['stringData', 'password'];
  const { editor, editors, push, answer } = openRig(secret(1, { password: 'old' }));
  const normalised = secret(2, { password: 'new' });
  editor.set(password, 'NEW');
  editor.save();
  push(normalised);
  editor.set(password, 'old');
  push(normalised, 'DELETED');
  answer(200, normalised);
  editor.set(password, 'NEW');

  const replacement = secret(4, { password: 'other' });
  push({ ...replacement, metadata: { ...replacement.metadata, uid: 'u2' } }, 'ADDED');

  expect(editor.state.removed).toEqual({ replacedBy: 'u2' });
  expect(editor.state.draft.stringData).toEqual({ password: 'NEW' });
  expect(editors.unsaved).toEqual(['u1']);
});

test.each(['conflict', 'keep'])(
  'with opaque versions, events from before a read are not the echo of a later write (%s)',
  (lateTyping) => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const { editor, push, answer } = openRig(widget('a', { size: 1 }), { autoConfirm: false, lateTyping });
    const [saved, colleagues] = [widget('b', { size: 2 }), widget('c', { size: 2, colour: 'red' })];
    const limited = widget('d', { ...colleagues.spec, limits: { cpu: '1' } });

    // The watch is silent, so a read confirms the first write and gets ahead of it.
    editor.set(['spec', 'size'], 2);
    editor.save();
    answer(200, saved);
    editor.confirm();
    answer(200, colleagues);

    editor.set(['spec', 'limits', 'cpu'], '1');
    editor.save();
    editor.remove(['spec', 'limits']);
    answer(200, limited);
    vi.advanceTimersByTime(6000);
    expect(editor.state.phase).toBe('unconfirmed');

    for (const event of [saved, colleagues, limited]) push(event);

    expect(editor.state.server).toEqual(limited);
    expect(editor.state.draft.spec).toEqual(colleagues.spec);
    expect(editor.state.phase).toBe('idle');
  },
);

test('a field taken out of an item that is retyped during the removal of its list stays out after a 409', () => {
  const containers = ['spec', 'containers'];
  const cpu = [...containers, { name: 'app' }, 'cpu'];
  const withApp = (version, fields) =>
    widget(version, { containers: [{ name: 'app', image: 'app:1', ...fields }, { name: 'log' }] });
  const { editor, push, answer } = openRig(withApp(1, {}), { policy: keyedPolicy, lateTyping: 'keep' });
  editor.remove(containers);
  editor.save();
  push(withApp(2, { cpu: '1' }));
  editor.set(cpu, '2');
  editor.remove(cpu);

  answer(409, status(409));
  answer(200, withApp(2, { cpu: '1' }));

  expect(editor.state.draft.spec.containers).toEqual([{ name: 'app' }]);
  // The person has never been shown that value, so removing it needs their decision.
  expect(editor.state.conflicts).not.toEqual([]);
});
