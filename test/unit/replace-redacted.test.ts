import { inspect } from 'node:util';
import { Subject, startWith } from 'rxjs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sessionOf } from '../../src/editor/editor.js';
import {
  LiveResourceStore,
  autosave,
  commit,
  conditionalEditors,
  exportDraft,
  gatewaySource,
  persistDrafts,
  regionPolicy,
  restoreDraft,
  secretValue,
  undoHistory,
} from '../../src/index.js';
import { head } from '../support/editor-rig.js';

const PASSWORD = ['stringData', 'password'];
const VALUE = 'correct horse';

const secret = (version) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'db', namespace: 'app', uid: 'u', resourceVersion: `${version}` },
});

/** An editor of a Secret at version 1, behind a gateway that the test plays by hand. `revs` are by key. */
function rig(options = {}) {
  let frames$: Subject<string>, seq: number;
  const requests = [];
  const transport = (request) => {
    if (request.kind !== 'read' && request.kind !== 'write') {
      [frames$, seq] = [new Subject(), 0];
      return frames$.pipe(startWith(head(200, { 'content-type': 'text/event-stream' })));
    }
    const response$ = new Subject<any>();
    requests.push({ patch: request.body && JSON.parse(request.body).patch, response$ });
    return response$;
  };
  const send = (event) => frames$.next(`data: ${JSON.stringify({ seq: ++seq, ...event })}\n\n`);
  const push = (version, revs, type = 'modified') => {
    const redacted = Object.entries(revs).map(([key, rev]) => ({ path: `/data/${key}`, rev }));
    send({ type, object: secret(version), redacted });
  };
  const snapshot = (version, revs) => {
    send({ type: 'reset' });
    push(version, revs, 'added');
    send({ type: 'synced' });
  };
  const answer = (code, body?, headers = {}) => {
    const { response$ } = requests.at(-1);
    response$.next(head(code, headers));
    if (body) response$.next(JSON.stringify(body));
    response$.complete();
  };
  const scope = { version: 'v1', resource: 'secrets', namespace: 'app' };
  const store = new LiveResourceStore<any>(gatewaySource({ url: '/gateway', scope, transport }));
  onTestFinished(() => store.close());
  snapshot(1, { password: 1, user: 1 });
  const editors = conditionalEditors(store, options);
  const editor = editors.open(secret(1));
  return {
    store,
    editors,
    editor,
    push,
    snapshot,
    answer,
    leave: () => send({ type: 'deleted', identity: { uid: 'u' } }),
    accept: (version) => answer(204, undefined, { 'x-krm-resource-version': `${version}` }),
    read: (version) =>
      answer(200, { object: secret(version), redactedPaths: ['/data/password', '/data/user'] }),
    patches: () => requests.flatMap(({ patch }) => patch ?? []),
    conflicts: () => editor.state.conflicts.map(({ path }) => path.join('.')),
  };
}

function replacing(options = {}) {
  const pin = rig(options);
  pin.editor.replaceRedacted(PASSWORD, VALUE);
  return pin;
}

describe('a replacement', () => {
  test('is a change like any other, until it is reverted', () => {
    const { editor, editors } = replacing();
    editor.replaceRedacted(['stringData', 'user'], null);
    editor.set(['stringData', 'new'], 'n');
    expect(editor.state).toMatchObject({ canSave: true, conflicts: [] });
    expect(editor.state.changes).toEqual([
      { path: ['stringData', 'new'], kind: 'add', value: 'n' },
      { path: PASSWORD, kind: 'update', value: VALUE },
      { path: ['data', 'user'], kind: 'delete' },
    ]);
    expect(editor.state.patch).toEqual({ stringData: { new: 'n', password: VALUE }, data: { user: null } });
    expect(secretValue(editor.state.draft, 'password')).toEqual({ type: 'text', text: VALUE });
    expect(editor.isEditable(PASSWORD)).toBe(false);

    editor.revert(['stringData', 'new']);
    editor.revert(['data', 'password']);
    expect([editor.state.patch, editors.unsaved]).toEqual([{ data: { user: null } }, ['u']]);
    editor.discard();
    expect([editor.state.patch, editors.unsaved]).toEqual([null, []]);
    expect(editor.state.draft).toBe(editor.state.server);
  });

  test('takes the place of an earlier one, and the same one again changes nothing', () => {
    const { editor } = replacing();
    const { state } = editor;
    editor.replaceRedacted(PASSWORD, VALUE);
    expect(editor.state).toBe(state);
    editor.replaceRedacted(['data', 'password'], '');
    expect(editor.state.patch).toEqual({ data: { password: '' } });
  });

  test('takes the place of a new key that somebody else added first', () => {
    const { editor, push, conflicts } = rig();
    editor.set(['stringData', 'token'], 'mine');
    push(2, { password: 1, token: 1, user: 1 });
    expect(conflicts()).toEqual(['stringData.token']);
    editor.replaceRedacted(['stringData', 'token'], 'mine');
    expect(editor.state).toMatchObject({ conflicts: [], changes: [{ kind: 'update' }] });
  });

  test.for([
    [['stringData', 'absent'], VALUE, /not a withheld key/],
    [['data'], VALUE, /not a withheld key/],
    [[...PASSWORD, 'x'], VALUE, /not a withheld key/],
    [PASSWORD, undefined, /text, or null/],
    [PASSWORD, { text: VALUE }, /text, or null/],
    [PASSWORD, `${VALUE}\ud83d`, /well-formed/],
    ['password', VALUE, /A path is an array/],
  ] as any[])('is refused at %j for %j, without quoting the value', ([path, value, message]) => {
    const { editor } = rig();
    expect(() => editor.replaceRedacted(path, value)).toThrow(message);
    expect(() => editor.replaceRedacted(path, value)).not.toThrow(VALUE);
    expect(editor.state.changes).toEqual([]);
  });

  test('obeys the edit policy', () => {
    const { editor } = rig({ policy: regionPolicy([['metadata', 'labels']]) });
    expect(() => editor.replaceRedacted(PASSWORD, VALUE)).toThrow(/edit policy/);
  });
});

describe('a new version', () => {
  const same = { password: 1, user: 1 };

  test.for([
    ['the stream shows its rev unchanged', ({ push }) => push(2, { password: 1, user: 2 })],
    ['a snapshot has the same version', ({ snapshot }) => snapshot(1, { password: 7, user: 7 })],
    ['a read has the same version', ({ editor, read }) => [editor.confirm(), read(1)]],
    [
      'a new stream starts at the same version',
      (pin) => [pin.snapshot(1, { password: 7 }), pin.push(2, { password: 7 })],
    ],
  ] as any[])('is followed when %s', ([, play]) => {
    const pin = replacing();
    play(pin);
    expect(pin.editor.state).toMatchObject({ conflicts: [], canSave: true });
  });

  test.for([
    ['its rev rises', ({ push }) => push(2, { password: 2, user: 1 })],
    ['the key goes', ({ push }) => push(2, { user: 1 })],
    ['a snapshot brings it, with the same rev', ({ snapshot }) => snapshot(2, same)],
    ['a read brings it', ({ editor, read }) => [editor.confirm(), read(2)]],
    ['the Secret returns to a selector', ({ leave, push }) => [leave(), push(3, same, 'added')]],
    ['the stream goes on quietly after a snapshot', (pin) => [pin.snapshot(2, same), pin.push(3, same)]],
  ] as any[])('is a conflict when %s, which only the person ends', ([, play]) => {
    const pin = replacing();
    play(pin);
    pin.editor.replaceRedacted(PASSWORD, 'retyped');
    pin.editor.save();
    expect(pin.editor.state.conflicts).toEqual([{ path: PASSWORD, mine: 'retyped' }]);
    expect(pin.patches()).toEqual([]);
    pin.editor.keepLocal(PASSWORD);
    pin.editor.save();
    expect(pin.patches()).toEqual([{ stringData: { password: 'retyped' } }]);
  });

  test('contests a removal if the key was rotated, and ends it if the key has gone', () => {
    const { editor, push, conflicts } = rig();
    editor.replaceRedacted(PASSWORD, null);
    push(2, { password: 2 });
    expect(conflicts()).toEqual(['data.password']);
    push(3, {});
    expect(editor.state.changes).toEqual([]);
  });
});

describe('saving', () => {
  test.for(['before', 'after'])('forgets the value at an echo that comes %s the answer', (order) => {
    const { editor, editors, push, accept } = rig();
    const history = undoHistory(editor);
    editor.replaceRedacted(PASSWORD, VALUE);
    editor.set(['stringData', 'new'], 'n');
    editor.revert(['stringData', 'new']);
    const conflicts = [];
    editor.state$.subscribe((state) => conflicts.push(...state.conflicts));
    editor.save();
    const steps = [() => push(2, { password: 2, user: 1 }), () => accept(2)];
    for (const step of order === 'before' ? steps : steps.reverse()) step();

    expect(editor.state).toMatchObject({ changes: [], notKept: [], lastSave: 'stored', phase: 'idle' });
    expect([conflicts, editors.unsaved]).toEqual([[], []]);
    for (const move of ['undo', 'undo', 'undo', 'redo', 'redo'] as const) {
      expect(inspect([editor.state, sessionOf(editor).current], { depth: null })).not.toContain(VALUE);
      history[move]();
    }
  });

  test('keeps a stored value out of the recovery copy', () => {
    const { editor, accept, leave } = replacing();
    editor.save();
    accept(2);
    leave();
    expect(editor.state).toMatchObject({ removed: {}, changes: [] });
  });

  test.for([
    ['conflict', [2], ['stringData.password']],
    ['keep', [2], []],
    ['keep', [2, 3], ['stringData.password']],
  ] as any[])(
    'under lateTyping %s, later typing after the rotations %j conflicts at %j',
    ([lateTyping, versions, paths]) => {
      const { editor, push, accept, conflicts } = replacing({ lateTyping });
      editor.save();
      editor.replaceRedacted(PASSWORD, 'later');
      for (const version of versions) push(version, { password: version });
      accept(2);
      expect([editor.state.patch, conflicts()]).toEqual([{ stringData: { password: 'later' } }, paths]);
    },
  );

  test('a commit does not send again over a version that only a read has shown', () => {
    const { editor, answer, read, patches } = replacing();
    const outcomes = [];
    commit(editor).subscribe(({ type }) => outcomes.push(type));
    answer(409, { kind: 'Status', code: 409, reason: 'Conflict' });
    read(2);
    expect([outcomes, patches().length]).toEqual([['draft-conflict'], 1]);
  });

  test('a waiting commit sends the value of its call, and none that was reverted', () => {
    const { editor, push, accept, patches } = rig();
    editor.set(['metadata', 'labels', 'a'], 'b');
    editor.save();
    editor.replaceRedacted(PASSWORD, VALUE);
    editor.replaceRedacted(['data', 'user'], null);
    commit(editor);
    editor.replaceRedacted(PASSWORD, 'later');
    editor.revert(['data', 'user']);
    editor.revert(['metadata']);
    accept(2);
    push(2, { password: 1, user: 1 });
    expect(patches()[1]).toEqual({ stringData: { password: VALUE } });
  });

  test.for([
    [1, 'not-stored', []],
    [2, 'unknown', ['stringData.password']],
  ] as any[])('after a lost answer, a read of version %i says %s', ([version, lastSave, paths]) => {
    const { editor, answer, read, conflicts } = replacing();
    editor.save();
    answer(502);
    editor.confirm();
    read(version);
    expect([editor.state.lastSave, conflicts(), editor.state.changes.length]).toEqual([lastSave, paths, 1]);
  });

  test('a refusal keeps the value, and its cause goes with the next typing', () => {
    const { editor, answer } = replacing();
    editor.save();
    const causes = [{ field: 'data[password]', message: `Invalid value: "${VALUE}"` }];
    answer(422, { kind: 'Status', code: 422, reason: 'Invalid', message: VALUE, details: { causes } });
    expect(editor.state).toMatchObject({
      changes: [{ value: VALUE }],
      causes: [{ message: 'Invalid value' }],
    });
    expect((editor.state.outcome as any).error.message).not.toContain(VALUE);
    editor.replaceRedacted(PASSWORD, 'another');
    expect(editor.state.causes).toEqual([]);
  });

  test('autosave sends one that was there before it started', () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const { editor, patches } = replacing();
    autosave(editor).subscribe();
    vi.advanceTimersByTime(500);
    expect(patches()).toEqual([{ stringData: { password: VALUE } }]);
  });
});

describe('a saved draft', () => {
  test('says that a replacement was left out, and never holds it, even in flight', () => {
    const { editor, editors } = replacing();
    const items = new Map<string, string>();
    const storage = {
      get length() {
        return items.size;
      },
      key: (index) => [...items.keys()][index] ?? null,
      getItem: (key) => items.get(key) ?? null,
      setItem: (key, text) => void items.set(key, text),
      removeItem: (key) => void items.delete(key),
    };
    persistDrafts(editors, { storage, key: 'test' });
    editor.set(['metadata', 'labels', 'tier'], 'gold');
    const unsent = exportDraft(editor);
    editor.save();
    for (const text of [
      JSON.stringify(unsent),
      JSON.stringify(exportDraft(editor)),
      [...items.values()].join(),
    ]) {
      expect(text).toContain('gold');
      expect(text).not.toContain(VALUE);
      expect(text).not.toContain(btoa(VALUE));
    }
    expect(unsent.omitted).toEqual([['data']]);
  });

  test("has a write that settles without taking the editor's own replacement along", () => {
    const earlier = rig();
    earlier.editor.set(['metadata', 'labels', 'tier'], 'gold');
    earlier.editor.save();
    earlier.accept(2);
    const { editor, push } = replacing();
    expect(restoreDraft(editor, exportDraft(earlier.editor)).type).toBe('restored');
    push(2, { password: 1, user: 1 });
    expect(editor.state).toMatchObject({ phase: 'idle', patch: { stringData: { password: VALUE } } });
  });
});
