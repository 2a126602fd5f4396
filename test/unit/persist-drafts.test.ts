import { readFileSync } from 'node:fs';
import { NEVER } from 'rxjs';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  LiveResourceStore,
  autosave,
  clearDrafts,
  conditionalEditors,
  nativeSource,
  persistDrafts,
} from '../../src/index.js';
import { yamlView } from '../../src/yaml/index.js';
import { editorRig, scope } from '../support/editor-rig.js';
import { manualSource } from '../support/manual-source.js';
import { memoryStorage } from '../support/memory-storage.js';
import { configMap, keyedPolicy, secret } from '../support/objects.js';
import { openRig, thrownBy } from '../support/open-rig.js';

const colour = ['data', 'colour'];
const red = configMap(1, { colour: 'red' });
const DAY_MS = 86_400_000;
let storage;
let page;

beforeEach(() => {
  vi.useFakeTimers();
  storage = memoryStorage();
  page = new EventTarget();
  for (const name of ['addEventListener', 'removeEventListener']) vi.stubGlobal(name, page[name].bind(page));
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());
});

function tab(object = red, options = {}) {
  vi.advanceTimersByTime(1);
  const rig = openRig(object, { policy: keyedPolicy });
  return { ...rig, drafts: persistDrafts(rig.editors, { storage, key: 'ada', ...options }) };
}

/** Leaves the storage as a page that crashed after these edits would. */
function crashedAfter(edit, object = red) {
  const { editor, store } = tab(object);
  edit(editor);
  const left = Object.fromEntries<string>(storage.items);
  store.close();
  storage = memoryStorage(left);
}
const crashedWithBlue = () => crashedAfter((editor) => editor.set(colour, 'blue'));
const storedValues = () => [...storage.items.values()].map((text) => JSON.parse(text).fields[0].mine).sort();

test('a draft outlasts a crash, and is gone for good once discarded', () => {
  crashedWithBlue();
  const { editor, drafts } = tab(configMap(2, { colour: 'green' }));
  expect(editor.state.conflicts).toEqual([{ path: colour, base: 'red', mine: 'blue', theirs: 'green' }]);
  expect(drafts.state).toEqual({ restored: ['u1'], problems: [] });
  expect(storedValues()).toEqual(['blue']);
  editor.discard();
  expect([storage.length, drafts.state.restored]).toEqual([0, []]);
});

test('a draft waits for the list, and is there before any subscriber hears of the object', () => {
  crashedWithBlue();
  const { source, send } = manualSource(scope);
  const store = new LiveResourceStore<any>(source);
  onTestFinished(() => store.close());
  const editors = conditionalEditors(store);
  persistDrafts(editors, { storage, key: 'ada' });
  expect([editors.unsaved, storage.length]).toEqual([[], 1]);
  const seen = [];
  store.objectEvents$.subscribe(() => seen.push(editors.get('u1').state.patch));
  send({ type: 'added', object: red, redacted: [] });
  expect(seen).toEqual([{ data: { colour: 'blue' } }]);
});

test('a write is stored before it is sent, also from inside a subscriber, and its echo removes the item', () => {
  const { editor, requests, push, answer } = tab();
  let storedAtSending;
  const send = requests.push.bind(requests);
  requests.push = (request) => ((storedAtSending = [...storage.items.values()].join()), send(request));
  editor.state$.subscribe(
    () => editor.state.changes.length + requests.length === 0 && (editor.set(colour, 'blue'), editor.save()),
  );
  expect(JSON.parse(storedAtSending)).toMatchObject({
    owesRead: true,
    writes: [{ fields: [{ sent: 'blue' }] }],
  });
  answer(200, configMap(2, {}));
  push(configMap(2, { colour: 'blue' }));
  expect(storage.length).toBe(0);
});

test('a running autosave sends a draft that is restored', () => {
  crashedWithBlue();
  const { editor, editors, requests } = openRig(red);
  autosave(editor).subscribe();
  persistDrafts(editors, { storage, key: 'ada' });
  vi.advanceTimersByTime(500);
  expect(requests).toMatchObject([{ json: { data: { colour: 'blue' } } }]);
});

test('the draft of an object that has been replaced is a recovery copy, also after another reload', () => {
  crashedWithBlue();
  const successor = configMap(5, { colour: 'red' }, { uid: 'u2' });
  tab(successor).store.close();
  const { editor, editors } = tab(successor);
  expect(editor.state.changes).toEqual([]);
  expect(editors.get('u1').state).toMatchObject({
    removed: { replacedBy: 'u2' },
    draft: { data: { colour: 'blue' } },
  });
  vi.advanceTimersByTime(900_000);
  expect([editors.unsaved, storage.length]).toEqual([[], 0]);
});

test('editors that are linked to the storage again do not take their own item for an earlier draft', () => {
  const { editor, editors, drafts } = tab();
  editor.set(colour, 'blue');
  drafts.close();
  editor.set(colour, 'pink');
  const again = persistDrafts(editors, { storage, key: 'ada' });
  expect([again.state, storedValues()]).toEqual([{ restored: [], problems: [] }, ['pink']]);
  editor.discard();
  expect(storage.length).toBe(0);
});

test('another key or scope neither gets a draft nor touches it', () => {
  crashedWithBlue();
  const other = new LiveResourceStore(
    nativeSource({ proxy: '/k8s', scope: { ...scope, namespace: 'other' }, transport: () => NEVER }),
  );
  persistDrafts(conditionalEditors(other), { storage, key: 'ada' });
  other.close();
  expect(tab(red, { key: 'ad' }).editors.unsaved).toEqual([]);
  expect(tab().editors.unsaved).toEqual(['u1']);
});

test("a Secret's values are reported as omitted, and as lost after the reload", () => {
  const object = secret(1, { token: 'old' });
  const { editor, drafts, store } = tab(object);
  editor.set(['stringData', 'token'], 'hunter2');
  expect(drafts.state.problems).toEqual([{ type: 'omitted', uid: 'u1', paths: [['stringData']] }]);
  expect([...storage.items.values()].join()).not.toMatch(/hunter2|token/);
  store.close();
  expect(tab(object).drafts.state).toEqual({
    restored: [],
    problems: [{ type: 'lost', uid: 'u1', paths: [['stringData']] }],
  });
  expect(storage.length).toBe(0);
});

test.each([
  ['a misspelt stringData', 'stringData:', 'stringDat:'],
  ['a lost indent', '  token:', 'token:'],
  ['a lost line', 'stringData:\n', ''],
])("%s in a YAML pane does not get a Secret's values stored", (_, text, slip) => {
  const { editor, editors } = openRig(secret(1, { token: 'hunter2' }), {
    policy: { isEditable: () => true },
  });
  persistDrafts(editors, { storage, key: 'ada' });
  const view = yamlView(editor, { decodeSecrets: true });
  editor.set(['metadata', 'labels', 'tier'], 'gold');
  view.setText(view.state.text.replace(text, slip));
  vi.advanceTimersByTime(5000);
  expect(JSON.stringify(editor.state.patch)).toContain('hunter2');
  expect([...storage.items.values()].join()).toContain('gold');
  expect([...storage.items.values()].join()).not.toContain('hunter2');
});

describe('a storage that', () => {
  test('is full is reported until an edit fits, and keeps the item that a draft came from', () => {
    crashedWithBlue();
    storage.failure = new DOMException('', 'QuotaExceededError');
    const { editor, drafts } = tab();
    editor.set(colour, 'pink');
    expect(drafts.state.problems).toEqual([{ type: 'full', uid: 'u1' }]);
    expect([editor.state.draft.data.colour, storedValues()]).toEqual(['pink', ['blue']]);
    storage.failure = undefined;
    editor.set(colour, 'rose');
    expect([drafts.state.problems, storedValues()]).toEqual([[], ['rose']]);
  });

  test('is blocked is reported, and saving works', () => {
    const blocked = () => {
      throw new DOMException('', 'SecurityError');
    };
    const { editor, drafts, requests } = tab(red, { storage: blocked });
    editor.set(colour, 'blue');
    editor.save();
    expect(drafts.state.problems).toEqual([{ type: 'blocked' }, { type: 'blocked', uid: 'u1' }]);
    expect(requests).toHaveLength(1);
    expect(clearDrafts({ storage: blocked, key: 'ada' })).toBe(false);
  });

  test.each([
    ['damaged', (text) => text.slice(0, -9)],
    ['newer-format', (text) => text.replace('"format":1', '"format":2')],
  ])('holds a %s item keeps it, however old', (type, change) => {
    crashedWithBlue();
    const [[name, text]] = storage.items;
    storage.setItem(name, change(text));
    vi.advanceTimersByTime(30 * DAY_MS);
    const { editor, drafts } = tab();
    editor.set(colour, 'pink');
    editor.discard();
    expect(drafts.state.problems).toEqual([{ type, uid: 'u1' }]);
    expect([...storage.items]).toEqual([[name, change(text)]]);
  });
});

test('a draft expires after a week', () => {
  crashedWithBlue();
  vi.advanceTimersByTime(7 * DAY_MS);
  expect(tab().drafts.state).toEqual({ restored: [], problems: [{ type: 'expired', uid: 'u1' }] });
  expect(storage.length).toBe(0);
});

describe('of two tabs', () => {
  const tellOfRemoval = (key) =>
    page.dispatchEvent(Object.assign(new Event('storage'), { key, newValue: null }));

  const tellOfWrite = (key) =>
    page.dispatchEvent(Object.assign(new Event('storage'), { key, newValue: '{}' }));

  /** Opens a second tab while the first has a draft, with the events that a browser would send them. */
  function secondTab() {
    const first = tab();
    first.editor.set(colour, 'blue');
    const key = storage.key(0);
    const second = tab();
    tellOfRemoval(key);
    tellOfWrite(key);
    return { first, second };
  }

  test('each keeps its own draft of one object, and gets it back after a reload', () => {
    const [first, second] = [tab(), tab()];
    first.editor.set(colour, 'blue');
    vi.advanceTimersByTime(1);
    second.editor.set(colour, 'pink');
    vi.advanceTimersByTime(1);
    first.store.close();
    const again = tab();
    expect(again.editor.state.draft.data.colour).toBe('blue');
    expect(again.drafts.state.problems).toEqual([{ type: 'waiting', uid: 'u1' }]);
    again.editor.discard();
    expect(storedValues()).toEqual(['pink']);
  });

  test("a new one that discards its copy does not erase the other's draft", () => {
    tab().editor.set(colour, 'blue');
    const name = storage.key(0);
    const second = tab();
    tellOfRemoval(name);
    second.editor.discard();
    expect(storedValues()).toEqual(['blue']);
  });

  test('a copy that nobody has touched does not bring back what the first has discarded', () => {
    const { first, second } = secondTab();
    expect([second.editor.state.draft.data.colour, storedValues()]).toEqual(['blue', ['blue']]);
    first.editor.discard();
    second.push(configMap(2, { colour: 'green' }));
    second.store.close();
    expect(storage.length).toBe(0);
  });

  test.each([
    ['edited', (editor) => editor.set(['data', 'size'], 'L')],
    ['saved', (editor) => editor.save()],
  ])('a copy is stored once it is %s', (_, touch) => {
    const { first, second } = secondTab();
    touch(second.editor);
    first.editor.discard();
    expect(storedValues()).toEqual(['blue']);
  });

  test('a copy stays stored when the last write of a tab that has gone is told late', () => {
    crashedWithBlue();
    const name = storage.key(0);
    tab();
    tellOfWrite(name);
    expect(storedValues()).toEqual(['blue']);
  });

  test('a new one does not expire the draft of one that is still open', () => {
    tab(red, { maxAgeMs: 1000 }).editor.set(colour, 'blue');
    const name = storage.key(0);
    vi.advanceTimersByTime(1000);
    tab(red, { maxAgeMs: 1000 });
    expect(storage.length).toBe(0);
    tellOfRemoval(name);
    expect(storedValues()).toEqual(['blue']);
  });

  test('one that signs out clears the drafts of both, and no other item', () => {
    const { editor, store } = tab();
    editor.set(colour, 'blue');
    const name = storage.key(0);
    tab(red, { key: 'ada2' }).editor.set(colour, 'pink');
    expect(clearDrafts({ storage, key: 'ada' })).toBe(true);
    tellOfRemoval(name);
    page.dispatchEvent(new Event('pagehide'));
    store.close();
    expect(storedValues()).toEqual(['pink']);
  });
});

test('drafts stored in format 1 open whole', () => {
  const { objects, items } = JSON.parse(
    readFileSync(new URL('../fixtures/drafts-format-1.json', import.meta.url), 'utf8'),
  );
  storage = memoryStorage(
    Object.fromEntries(Object.entries(items).map(([name, item]) => [name, JSON.stringify(item)])),
  );
  const { editors, store } = editorRig(objects.now, { policy: keyedPolicy, precondition: 'fields' });
  onTestFinished(() => store.close());
  const drafts = persistDrafts(editors, { storage, key: 'production/ada', maxAgeMs: Infinity });
  expect(editors.get('u1').state).toMatchObject({
    phase: 'unconfirmed',
    conflicts: [{ path: ['spec', 'replicas'], base: 1, mine: 3, theirs: 2 }],
  });
  expect(editors.get('u1').state.draft.spec).toEqual(objects.restoredSpec);
  expect(editors.get('gone').state).toMatchObject({
    removed: {},
    patch: { metadata: { labels: { team: 'shop' } } },
  });
  expect(drafts.state.problems).toEqual([{ type: 'lost', uid: 'gone', paths: [['data']] }]);
});

test.each([
  [{ key: '' }, /key must/],
  [{ storage: {} }, /storage must/],
  [{ maxAgeMs: 0 }, /maxAgeMs must/],
  [{ maxAgeMS: 1 }, /"maxAgeMs"/],
])('the options %j are refused', (options, message) => {
  expect(thrownBy(() => tab(red, options)).message).toMatch(message);
});
