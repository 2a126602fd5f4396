import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { LiveResourceStore, autosave, commit, conditionalEditors, nativeSource } from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { scope } from '../support/editor-rig.js';
import { configMap, keyedPolicy, secret, status, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

const text = ['data', 'text'];
const wait = (ms) => vi.advanceTimersByTime(ms);

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** One ConfigMap in a fake cluster, under autosave. */
function autosaving(initial, options?) {
  const object = configMap(1, { text: initial });
  const cluster = fakeCluster({ objects: [object], latencyMs: 20 });
  const store = new LiveResourceStore<any>(cluster.source(scope));
  onTestFinished(() => store.close());
  wait(200);
  const editors = conditionalEditors(store, options);
  const editor = editors.open(store.snapshot.objects[0]);
  const [outcomes, conflicts] = [[], []];
  editor.state$.subscribe((state) => conflicts.push(...state.conflicts));
  const subscription = autosave(editor, { debounceMs: 100 }).subscribe(({ type }) => outcomes.push(type));
  const stored = () => (cluster.get(object) as any).data.text;
  return { object, cluster, editors, editor, outcomes, conflicts, subscription, stored };
}

describe('a write of its own that lands late', () => {
  test.each(['version', 'fields'])("does not stop autosave, under '%s'", (precondition) => {
    const { cluster, editor, conflicts, stored } = autosaving('', { precondition });
    cluster.inject({ type: 'late-write', delayMs: 700 });
    editor.set(text, 'hel');
    wait(150);
    cluster.inject({ type: 'late-write', delayMs: 2000 });
    editor.set(text, 'hello');
    wait(400);
    editor.set(text, 'hello world');
    wait(60_000);
    expect([stored(), conflicts, editor.state.changes]).toEqual(['hello world', [], []]);
  });

  function typedBack() {
    const rig = autosaving('off', { precondition: 'fields' });
    rig.cluster.inject({ type: 'late-write', delayMs: 20_000 });
    rig.editor.set(text, 'on');
    wait(150);
    rig.editor.set(text, 'off');
    wait(10_000);
    rig.cluster.patch(rig.object, { metadata: { labels: { a: 'b' } } });
    wait(20_000);
    return rig;
  }

  test('is undone when the old value has been typed back', () => {
    const { editor, stored, outcomes, conflicts } = typedBack();
    expect([stored(), editor.state.draft.data.text, conflicts]).toEqual(['off', 'off', []]);
    expect(outcomes).toEqual(['unknown', 'unchanged', 'committed']);
  });

  test('lands only once, so that the same value from a colleague is not undone', () => {
    const { cluster, object, stored } = typedBack();
    cluster.patch(object, { data: { text: 'on' } });
    wait(10_000);
    expect(stored()).toBe('on');
  });

  test('is still its own after a later write has stored the same value', () => {
    const { cluster, editor, stored, conflicts } = autosaving('off', { precondition: 'fields' });
    cluster.inject({ type: 'late-write', delayMs: 20_000 });
    editor.set(text, 'on');
    wait(5000);
    expect(stored()).toBe('on');
    editor.set(text, 'off');
    wait(30_000);
    expect([stored(), conflicts]).toEqual(['off', []]);
  });
});

test('each outcome is reported, though typing comes in the middle of starting a write', () => {
  const cluster = fakeCluster({ objects: [configMap(1, { text: '' })], latencyMs: 20 });
  const keystrokes = ['abc', 'ab'];
  const transport = (request) => {
    if (request.kind === 'write' && keystrokes.length > 0) editor.set(text, keystrokes.pop());
    return cluster.transport(request);
  };
  const store = new LiveResourceStore<any>(nativeSource({ proxy: '', scope, transport }));
  onTestFinished(() => store.close());
  wait(200);
  const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
  const outcomes = [];
  autosave(editor, { debounceMs: 0 }).subscribe(({ type }) => outcomes.push(type));
  editor.set(text, 'a');
  wait(5000);
  expect([editor.state.server.data.text, outcomes]).toEqual(['abc', ['committed', 'committed', 'committed']]);
});

describe('a refusal that may not last', () => {
  test.each([
    [403, 'version'],
    [422, 'fields'],
  ])("%i under '%s' is tried again", (code, precondition) => {
    const { cluster, editor, stored, outcomes } = autosaving('', { precondition });
    cluster.inject({ type: 'status', verb: 'patch', status: code });
    editor.set(text, 'a');
    wait(2000);
    expect([stored(), outcomes]).toEqual(['a', ['refused', 'committed']]);
  });

  test('is tried again three times, and no more', () => {
    const { cluster, editor, outcomes } = autosaving('');
    cluster.setAuthorization(({ verb }) => verb !== 'patch');
    editor.set(text, 'a');
    wait(600_000);
    expect(outcomes).toEqual(['refused', 'refused', 'refused', 'refused']);
  });
});

describe('the last write of an autosave that has ended', () => {
  function left(failures) {
    const rig = autosaving('');
    for (let n = 0; n < failures; n++) rig.cluster.inject({ type: 'lost-request', verb: 'patch' });
    rig.editor.set(text, 'last');
    rig.subscription.unsubscribe();
    return rig;
  }

  test('is tried again', () => {
    const { stored, editors } = left(2);
    wait(10_000);
    expect([stored(), editors.unsaved]).toEqual(['last', []]);
  });

  test('is given up after two minutes, and stays unsaved', () => {
    const { stored, editors } = left(10);
    wait(1_000_000);
    expect([stored(), editors.unsaved.length]).toEqual(['', 1]);
  });

  test('is not tried again with later typing', () => {
    const { stored, editor } = left(1);
    wait(100);
    editor.set(text, 'later');
    wait(60_000);
    expect(stored()).toBe('');
  });
});

describe('a commit that waits', () => {
  const [a, b] = [
    ['data', 'a'],
    ['data', 'b'],
  ];

  test.each([
    ['one after the other', (_, work) => work()],
    ['in one batch', (editor, work) => editor.batch(work)],
  ])("writes nothing over a colleague's value after a revert and new typing, %s", (_, run) => {
    const { editor, push, answer, requests } = openRig(configMap(1, { a: '0', b: '0' }));
    const outcomes = [];
    editor.set(a, '1');
    commit(editor);
    editor.set(b, 'mine');
    commit(editor).subscribe(({ type }) => outcomes.push(type));
    push(configMap(2, { a: '1', b: '0' }));
    push(configMap(3, { a: '1', b: 'theirs' }));
    run(editor, () => (editor.revert(b), editor.set(b, 'unsent')));
    answer(200, configMap(2));
    expect([outcomes, requests.length, editor.state.draft.data.b]).toEqual([['unchanged'], 1, 'unsent']);
  });

  test('still removes the rest of a list of which one item is reverted', () => {
    const containers = [{ name: 'app' }, { name: 'log' }];
    const { editor, answer, requests } = openRig(widget(1, { containers }), { policy: keyedPolicy });
    editor.remove(['spec', 'containers']);
    commit(editor);
    editor.revert(['spec', 'containers', { name: 'app' }]);
    answer(409, status(409));
    answer(200, widget(2, { containers }));
    expect(requests[2].json.spec).toEqual({ containers: [{ name: 'app' }] });
  });

  test('still removes the other keys of a map that has been typed into, when a colleague removes one', () => {
    const { editor, answer, requests } = openRig(configMap(1, { a: '0', b: '0' }));
    editor.remove(['data']);
    commit(editor);
    editor.set(['data', 'c'], 'later');
    answer(409, status(409));
    answer(200, configMap(2, { b: '0' }));
    expect(requests[2].json.data).toEqual({ b: null });
  });
});

test.each([200, 502])('autosave does not delete the text that replaced all data, after a %i', (code) => {
  const { editor, push, answer, requests } = openRig(secret(1, { a: 'old', b: 'old' }));
  const echo = secret(2, { a: 'new' });
  autosave(editor, { debounceMs: 1 }).subscribe();
  editor.remove(['data']);
  editor.set(['stringData', 'a'], 'new');
  wait(1);
  answer(code, echo);
  push(echo);
  expect([editor.state.changes, requests.length]).toEqual([[], 1]);
});

test('autosave sends a value again that a lost write has undone before its echo was seen', () => {
  const { editor, answer, requests } = openRig(configMap(1, { text: 'off' }), {
    precondition: 'fields',
    autoConfirm: false,
  });
  editor.set(text, 'on');
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, configMap(2, { text: 'on' }));
  editor.set(text, 'off');
  autosave(editor).subscribe();
  wait(500);
  answer(200, configMap(3, { text: 'off' }));
  editor.confirm();
  answer(200, configMap(4, { text: 'on' }));
  expect(requests).toHaveLength(4);
  wait(500);
  expect(requests.at(-1).json.at(-1)).toEqual({ op: 'add', path: '/data/text', value: 'off' });
});

test('autosave adds an item again that a lost write removes, though its edits were not kept before', () => {
  const list = ['spec', 'containers'];
  const [app, db] = ['app', 'db'].map((name) => ({ name, image: 'lower' }));
  const pod = (version, ...containers) => widget(version, { containers });
  const { editor, push, answer, requests } = openRig(pod(1, app, db), { policy: keyedPolicy });
  editor.set(list, [app]);
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, pod(1, app, db));
  editor.set(list, [app, { ...db, image: 'LOWER' }]);
  autosave(editor).subscribe();
  wait(500);
  answer(200, pod(1, app, db));
  wait(1000);
  push(pod(2, app));
  wait(500);
  expect(requests.at(-1).json).toMatchObject({ metadata: { resourceVersion: '2' } });
});

test('autosave sends a value again that a lost write has undone before its answer came', () => {
  const { editor, push, answer, requests } = openRig(configMap(1, { text: 'off' }), {
    precondition: 'fields',
  });
  editor.set(text, 'on');
  editor.save();
  answer(504);
  editor.confirm();
  answer(200, configMap(2, { text: 'on' }));
  editor.set(text, 'off');
  autosave(editor).subscribe();
  wait(500);
  push(configMap(4, { text: 'on' }));
  answer(200, configMap(3, { text: 'off' }));
  expect(requests).toHaveLength(3);
  wait(500);
  expect(requests.slice(3).map(({ json }) => json.at(-1).value)).toEqual(['off']);
});

test('autosave empties a map again that a lost write fills, though the empty map was not kept', () => {
  const bare = configMap(1, undefined);
  const { editor, push, answer, requests } = openRig(bare);
  autosave(editor).subscribe();
  editor.set(text, 'on');
  wait(500);
  editor.set(['data'], {});
  answer(504);
  wait(500);
  answer(200, bare);
  answer(200, bare);
  expect(editor.state.notKept).toEqual([['data']]);
  push(configMap(2, { text: 'on' }));
  wait(500);
  expect(requests.at(-1).json.data).toEqual({ text: null });
});
