// A read can show a version that the watch has yet to bring. What the watch brings before it is not news.
import { expect, onTestFinished, test, vi } from 'vitest';
import { configMap, status } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';
import { projectedRig } from '../support/projected-rig.js';

const at = (version) => configMap(version, { colour: `shade ${version}` });
const projected = (version) => ({ object: { ...at(version), kind: 'Secret' }, redacted: [] });

test('an object whose time outside a selector is replayed comes back as it was read', () => {
  const { editor, push, answer } = openRig(at(1));
  editor.confirm();
  answer(200, at(4));
  push(at(2), 'DELETED');
  push(at(3), 'ADDED');
  expect([editor.state.server, editor.state.removed]).toEqual([at(4), undefined]);
  push(at(5));
  expect(editor.state.server).toEqual(at(5));
});

test.each([
  ['that was on its way leaves the read alone', 59_000, '3'],
  ['of a restored server wins over an earlier read', 60_000, '2'],
])("a gateway's snapshot %s", (_, afterMs, version) => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const { editor, store, answer, relist } = projectedRig(projected(1));
  editor.confirm();
  answer(200, { object: projected(3).object, redactedPaths: [] });
  vi.advanceTimersByTime(afterMs);
  relist(projected(2));
  expect(store.snapshot.objects.map(({ metadata }) => metadata.resourceVersion)).toEqual([version]);
});

test('with opaque versions, the replay of a write that was sent twice does not undo later typing', () => {
  const [before, after] = [configMap('b', { a: '1' }), configMap('c', { a: '1', b: '2' })];
  const { editor, push, answer } = openRig(configMap('a', { a: '1' }));
  editor.set(['data', 'b'], '2');
  editor.save();
  editor.remove(['data', 'b']);
  answer(409, status(409));
  answer(200, after);
  push(before);
  push(after);
  expect(editor.state.draft.data).toEqual({ a: '1' });
});
