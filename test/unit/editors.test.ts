import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { LiveResourceStore, conditionalEditors } from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { scope } from '../support/editor-rig.js';
import { configMap } from '../support/objects.js';
import { openRig, thrownBy } from '../support/open-rig.js';

const colour = ['data', 'colour'];
const red = configMap(1, { colour: 'red' });
const replacement = configMap(5, { colour: 'white' }, { uid: 'u2' });
const MINUTE_MS = 60_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const recorded = (values$, project = (value) => value) => {
  const values = [];
  values$.subscribe({ next: (value) => values.push(project(value)), complete: () => values.push('|') });
  return values;
};

describe('editors', () => {
  test('of one UID share a draft and an owed read; those of other editors do not', () => {
    const { store, editors, editor, answer, requests } = openRig(red);
    editor.set(colour, 'blue');
    editor.save();
    answer(502);
    editors.open(red).save();
    expect(editors.open(red).state).toBe(editor.state);
    expect(requests.map(({ method }) => method)).toEqual(['PATCH', 'GET']);
    expect(conditionalEditors(store).open(red).state.changes).toEqual([]);
  });

  test('an edit and a save inside a subscriber send that edit, and all subscribers see one order', () => {
    const { store, editor, push, requests } = openRig(red);
    store.objectEvents$.subscribe(() => {
      editor.set(colour, `${editor.state.server.data.colour}ish`);
      editor.save();
    });
    const describeState = ({ draft, phase }) => `${draft.data.colour} ${phase}`;
    const [first, second] = [recorded(editor.state$, describeState), recorded(editor.state$, describeState)];
    push(configMap(2, { colour: 'green' }));
    expect(requests[0].json).toEqual({
      data: { colour: 'greenish' },
      metadata: { uid: 'u1', resourceVersion: '2' },
    });
    expect(first).toEqual(['red idle', 'green idle', 'greenish idle', 'greenish writing']);
    expect(second).toEqual(first);
  });

  test('unsaved lists a UID from its first edit until its write is settled', () => {
    const { editors, editor, answer, push } = openRig(red);
    const unsaved = recorded(editors.unsaved$);
    editor.set(colour, 'blue');
    editor.save();
    editor.set(colour, 'red');
    answer(502);
    editor.confirm();
    answer(200, red);
    expect(editors.unsaved).toEqual(['u1']);
    push(configMap(2, { colour: 'red', size: 'm' }));
    editors.close();
    expect(unsaved).toEqual([[], ['u1'], [], '|']);
  });

  test('closing leaves no timer, and typing is still taken', () => {
    const { store, editors, editor, answer, push } = openRig(red);
    editors.open(replacement).set(colour, 'black');
    editor.set(colour, 'blue');
    editor.save();
    answer(502);
    push(configMap(2, { colour: 'red' }));
    store.close();
    editor.set(colour, 'blue!');
    expect(vi.getTimerCount()).toBe(0);
    expect(editor.state).toMatchObject({ canSave: false, draft: { data: { colour: 'blue!' } } });
    expect(recorded(editor.state$, () => 'state')).toEqual(['state', '|']);
  });

  test.each([
    [{ echoWaitMs: -1 }, 'echoWaitMs must be a number'],
    [{ timeoutMs: NaN }, 'timeoutMs must be a number'],
    [{ lateTyping: 'drop' }, 'lateTyping must be'],
    [{ dropNotKept: 'false' }, 'dropNotKept must be'],
    [{ precondition: 'none' }, 'precondition must be'],
  ])('refuse the options %o', (options: any, message) => {
    expect(thrownBy(() => conditionalEditors(openRig(red).store, options)).message).toContain(message);
  });

  test('refuse what is not a store or not an object', () => {
    expect(thrownBy(() => conditionalEditors({} as any)).message).toContain('LiveResourceStore');
    expect(thrownBy(() => openRig(red).editors.open('u1')).message).toContain('an object from the store');
  });
});

describe('the recovery copy', () => {
  const deleted = () => {
    const rig = openRig(red);
    rig.editor.set(colour, 'blue');
    rig.push(red, 'DELETED');
    return rig;
  };

  test('stays with its UID, and names the replacement', () => {
    const { editors, editor, push } = deleted();
    expect(editor.state).toMatchObject({ removed: {}, canSave: false, changes: [{ value: 'blue' }] });
    push(replacement, 'ADDED');
    expect(editor.state).toMatchObject({
      removed: { replacedBy: 'u2' },
      draft: { data: { colour: 'blue' } },
    });
    expect(editors.get('u2').state).toMatchObject({ changes: [], draft: { data: { colour: 'white' } } });
  });

  test('reconciles with the same UID when that returns', () => {
    const { editor, push } = deleted();
    push(configMap(3, { colour: 'green' }), 'ADDED');
    expect(editor.state.removed).toBeUndefined();
    expect(editor.state.conflicts).toEqual([{ path: colour, base: 'red', mine: 'blue', theirs: 'green' }]);
  });

  test('expires after 15 minutes without a subscriber', () => {
    const { editors, editor } = deleted();
    const subscription = editor.state$.subscribe();
    vi.advanceTimersByTime(60 * MINUTE_MS);
    subscription.unsubscribe();
    vi.advanceTimersByTime(15 * MINUTE_MS - 1);
    expect(editors.get('u1').state.changes).toHaveLength(1);
    vi.advanceTimersByTime(1);
    expect(editors.unsaved).toEqual([]);
    expect(editors.get('u1')).toBeUndefined();
    expect(editor.state).toMatchObject({ removed: {}, changes: [] });
  });

  test('goes with discard', () => {
    const { editors, editor } = deleted();
    editor.discard();
    expect(editors.unsaved).toEqual([]);
    expect(editor.state.draft).toBe(editor.state.server);
  });

  test('holds nothing of the write that removed the last finalizer', () => {
    const terminating = configMap(1, { colour: 'red' }, { deletionTimestamp: '2026-01-01T00:00:00Z' });
    const { editor, answer, push } = openRig(terminating);
    editor.set(colour, 'blue');
    editor.save();
    answer(200, terminating);
    push(terminating, 'DELETED');
    expect(editor.state).toMatchObject({ removed: {}, changes: [], notKept: [] });
  });

  test('an object that has just left opens as removed', () => {
    const { editors } = openRig(red);
    expect(editors.open(replacement).state).toMatchObject({
      removed: { replacedBy: 'u1' },
      server: replacement,
    });
    expect(Object.isFrozen(replacement)).toBe(false);
  });
});

describe('byName$', () => {
  const manifest = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'app' } };
  const start = (options) => {
    const cluster = fakeCluster({ namespaces: ['app'], latencyMs: 5, ...options });
    const store = new LiveResourceStore(cluster.source(scope));
    return { cluster, store, editors: conditionalEditors(store) };
  };

  test('goes from loading through not-found to ready, and stays on that UID', () => {
    const { cluster, store, editors } = start({});
    const found = recorded(editors.byName$({ name: 'settings' }));
    vi.advanceTimersByTime(100);
    const { uid } = cluster.create(manifest).metadata;
    vi.advanceTimersByTime(100);
    const next = cluster.recreate({ ...scope, name: 'settings' });
    vi.advanceTimersByTime(100);
    expect(found.map(({ status }) => status)).toEqual(['loading', 'not-found', 'ready']);
    expect(found[2].editor.state).toMatchObject({
      server: { metadata: { uid } },
      removed: { replacedBy: next.metadata.uid },
    });
    store.close();
    expect(found.at(-1)).toBe('|');
  });

  test('tells forbidden from not found', () => {
    const { cluster, store, editors } = start({});
    cluster.setAuthorization(() => false);
    store.reconnect();
    const found = recorded(editors.byName$({ name: 'settings' }));
    vi.advanceTimersByTime(100);
    expect(found).toMatchObject([{ status: 'loading' }, { status: 'failed', error: { code: 'FORBIDDEN' } }]);
    store.close();
  });

  test('finds the recovery copy of an object that was deleted while nobody looked', () => {
    const { editors, editor, push } = openRig(red);
    editor.set(colour, 'blue');
    push(red, 'DELETED');
    const [found] = recorded(editors.byName$({ name: 'settings' }));
    vi.advanceTimersByTime(60 * MINUTE_MS);
    expect(found.editor.state).toMatchObject({ removed: {}, changes: [{ value: 'blue' }] });
  });
});
