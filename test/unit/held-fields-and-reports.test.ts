import { expect, onTestFinished, test, vi } from 'vitest';
import { autosave } from '../../src/index.js';
import { app, colour, coloured, db, list, log, pod } from '../support/edited-objects.js';
import { configMap, keyedPolicy } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

const size = ['data', 'size'];

test("an order that is typed back outlasts a lost write, though the server's list has a key twice for a while", () => {
  const { editor, push, answer } = openRig(pod(1, app, log), { policy: keyedPolicy });
  editor.set(list, [log, app]);
  editor.save();
  editor.set(list, [app, log]);
  answer(504);
  push(pod(3, log, app, db, db));
  push(pod(4, log, app, db));
  expect(editor.state.draft.spec.containers).toEqual([app, log, db]);
});

test('fields that are typed back during a save become changes in the order of typing', () => {
  const saved = configMap(2, { colour: 'blue', size: 'm' });
  const { editor, push, answer } = openRig(configMap(1, { colour: 'red', size: 's' }), {
    lateTyping: 'keep',
  });
  editor.set(['data'], saved.data);
  editor.save();
  editor.set(size, 's');
  editor.set(colour, 'red');
  answer(200, saved);
  push(saved);
  expect(editor.state.changes.map(({ path }) => path)).toEqual([size, colour]);
});

test("putting a removed item back conflicts with a colleague's move past it, though the rest of that move was shown", () => {
  const { editor, push } = openRig(pod(1, app, log, db), { policy: keyedPolicy });
  editor.set(list, [app, db]);
  push(pod(2, db, app, log));
  expect(editor.state).toMatchObject({ conflicts: [], draft: { spec: { containers: [db, app] } } });
  editor.set(list, [log, db, app]);
  expect(editor.state.conflicts).toMatchObject([{ path: list }]);
});

test("a removed field stays removed when a lost write brings it back after the echo has shown the server's default", () => {
  const [never, defaulted] = ['Never', 'Always'].map((pull) => ({ ...db, pull }));
  const { editor, push, answer } = openRig(pod(1, app), { policy: keyedPolicy, precondition: 'fields' });
  editor.set(list, [app, never]);
  editor.save();
  answer(504);
  editor.set(list, [app, db]);
  editor.confirm();
  answer(200, pod(1, app));
  editor.save();
  push(pod(2, app, defaulted));
  // A colleague removes the item, so the lost write can land.
  push(pod(3, app));
  push(pod(4, app, never));
  answer(200, pod(2, app, defaulted));
  expect(editor.state.draft.spec.containers).toEqual([app, db]);
});

test('with opaque versions, a late echo ends the report that a field was not kept, also under dropNotKept', () => {
  const { editor, push, answer } = openRig(coloured('a', 'red'), { dropNotKept: true });
  editor.set(colour, 'blue');
  editor.save();
  // Without a body, only the echo can tell an ignored value from one that a colleague has put back.
  answer(204);
  editor.confirm();
  answer(200, coloured('c', 'red'));
  expect(editor.state.notKept).toEqual([colour]);
  push(coloured('b', 'blue'));
  expect(editor.state).toMatchObject({ lastSave: 'stored', notKept: [] });
});

test('autosave does not send an ignored field again because an earlier write is lost', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const stored = configMap(2, { colour: 'red', size: 'm' });
  const { editor, push, answer, requests } = openRig(coloured(1, 'red'), { precondition: 'fields' });
  editor.set(colour, 'blue');
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, coloured(1, 'red'));
  autosave(editor, { debounceMs: 100 }).subscribe();
  editor.set(size, 'm');
  vi.advanceTimersByTime(100);
  answer(200, stored);
  push(stored);
  const sent = requests.length;
  vi.advanceTimersByTime(60_000);
  expect(requests.slice(sent)).toEqual([]);
  expect(editor.state.notKept).toEqual([colour]);
});
