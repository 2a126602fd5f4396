import { firstValueFrom } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { conditionalEditors, consolePolicy, regionPolicy } from '../../src/index.js';
import { secret, status, widget } from '../support/objects.js';
import { thrownBy } from '../support/open-rig.js';
import { projectedRig, projectedSecret } from '../support/projected-rig.js';

const token = ['data', 'token'];
const user = ['data', 'user'];
const tier = ['metadata', 'labels', 'tier'];
const open = (options?) => projectedRig(projectedSecret(1, { token: 1 }), options);

describe.each([
  ['the default policy', undefined],
  ['consolePolicy', consolePolicy],
  ['a policy that allows everything', regionPolicy([[]])],
])('under %s', (_, policy) => {
  test.each([
    [token, 'it is a redacted value'],
    [['stringData', 'token'], 'it is a redacted value'],
    [[...token, 'inner'], 'it is a redacted value'],
    [['data'], 'one key at a time'],
    [['stringData'], 'one key at a time'],
  ])('%j is read-only', (path, reason) => {
    const { editor } = open({ policy });
    const refusal = { code: 'READ_ONLY', message: expect.stringContaining(reason) };
    expect(editor.isEditable(path)).toBe(false);
    expect(thrownBy(() => editor.set(path, 'eA=='))).toMatchObject(refusal);
    expect(thrownBy(() => editor.remove(path))).toMatchObject(refusal);
    expect(editor.state.draft).toBe(editor.state.server);
  });
});

test('a key is renamed neither from a redacted one nor onto it', () => {
  const { editor } = open();
  editor.set(user, 'YQ==');
  expect(thrownBy(() => editor.rename(['data'], 'token', 'other')).code).toBe('READ_ONLY');
  expect(thrownBy(() => editor.rename(['data'], 'user', 'token')).code).toBe('READ_ONLY');
  expect(editor.state.patch).toEqual({ data: { user: 'YQ==' } });
});

test('removing the last visible key does not remove the map around the redacted ones', () => {
  const { editor } = projectedRig({
    object: widget(1, { db: { host: 'a' } }),
    redacted: [{ path: '/spec/db/password', rev: 1 }],
  });
  expect(thrownBy(() => editor.set(['spec'], {})).code).toBe('READ_ONLY');
  editor.remove(['spec', 'db', 'host']);
  expect(editor.state.patch).toEqual({ spec: { db: { host: null } } });
});

test('a list that holds a redacted value is read-only throughout, since it is written whole', () => {
  const { editor } = projectedRig({
    object: widget(1, { users: [{ name: 'a' }, { name: 'b' }] }),
    redacted: [{ path: '/spec/users/0/password', rev: 1 }],
  });
  expect(thrownBy(() => editor.set(['spec', 'users', 1, 'name'], 'c')).code).toBe('READ_ONLY');
});

test('a rotation shows as a revision, with no placeholder and no conflict', () => {
  const { editor, push } = open();
  editor.set(user, 'YQ==');
  push(projectedSecret(2, { token: 2 }));
  expect(editor.state).toMatchObject({ redacted: [{ path: token, rev: 2 }], conflicts: [], canSave: true });
  expect(editor.state.draft.data).toEqual({ user: 'YQ==' });
});

describe.each(['data', 'stringData'])('a new key in %s', (map) => {
  const path = [map, 'user'];

  test.each(['before', 'after'])('is settled by an echo that withholds it, %s the response', (when) => {
    const { editor, requests, push, accept } = open();
    editor.set(path, 'YQ==');
    editor.save();
    expect(requests[0].json).toEqual({ uid: 'u1', resourceVersion: '1', patch: { [map]: { user: 'YQ==' } } });
    if (when === 'after') accept(2);
    push(projectedSecret(2, { token: 1, user: 1 }));
    expect(editor.state.conflicts).toEqual([]);
    if (when === 'before') accept(2);
    expect(editor.state).toMatchObject({ phase: 'idle', changes: [], notKept: [] });
    expect(editor.isEditable(path)).toBe(false);
  });

  test('that somebody else adds first is a conflict that only revert clears, and enters no patch', async () => {
    const { editor, requests, push } = open();
    editor.set(path, 'YQ==');
    editor.set(tier, 'gold');
    push(projectedSecret(2, { token: 1, user: 1 }));
    editor.keepLocal(path);
    expect(editor.state.conflicts).toMatchObject([{ path, mine: 'YQ==' }]);
    expect(editor.state.patch).toEqual({ metadata: { labels: { tier: 'gold' } } });
    expect(await firstValueFrom(editor.save())).toEqual({ type: 'draft-conflict' });
    expect(requests).toEqual([]);
    editor.revert(path);
    expect(editor.state).toMatchObject({ conflicts: [], changes: [{ path: tier }] });
  });

  test.each(['conflict', 'keep'])(
    'that is typed into during its save keeps the typing, as a conflict (%s)',
    (lateTyping) => {
      const { editor, push, accept } = open({ lateTyping });
      editor.set(path, 'YQ==');
      editor.save();
      editor.set(path, 'Yg==');
      accept(2);
      push(projectedSecret(2, { token: 1, user: 1 }));
      expect(editor.state).toMatchObject({
        conflicts: [{ path, mine: 'Yg==' }],
        patch: null,
        canSave: false,
      });
    },
  );
});

describe('the read after a 409', () => {
  function rejected() {
    const rig = projectedRig(projectedSecret(1, { token: 3 }));
    rig.editor.set(user, 'YQ==');
    const outcome = firstValueFrom(rig.editor.save());
    rig.answer(409, status(409));
    return { ...rig, outcome };
  }
  const { object } = projectedSecret(2, {});

  test('goes to the gateway, and keeps the revisions that the stream gave', async () => {
    const { editor, requests, answer, outcome } = rejected();
    expect(requests[1]).toMatchObject({ method: 'GET', url: requests[0].url });
    answer(200, { object, redactedPaths: ['/data/token'] });
    expect(await outcome).toEqual({ type: 'version-stale' });
    expect(editor.state).toMatchObject({ server: object, redacted: [{ path: token, rev: 3 }] });
  });

  test('protects a path that it is the first to withhold', async () => {
    const { answer, outcome } = rejected();
    answer(200, { object, redactedPaths: ['/data/token', '/data/user'] });
    expect(await outcome).toEqual({ type: 'draft-conflict' });
  });

  test('lets no native object into the store', async () => {
    const { store, answer, outcome } = rejected();
    answer(200, secret(2, { token: 'hunter2' }));
    expect(await outcome).toMatchObject({ type: 'read-failed', error: { code: 'UNEXPECTED_RESPONSE' } });
    expect(store.get('u1')).toEqual(projectedSecret(1, {}).object);
  });
});

test('a key that is no longer withheld can be added again', () => {
  const { editor, push } = open();
  push(projectedSecret(2, {}));
  editor.set(token, 'YQ==');
  expect(editor.state.patch).toEqual({ data: { token: 'YQ==' } });
});

test("the 'fields' precondition is refused, since a test would need the withheld values", () => {
  const { store } = open();
  expect(() => conditionalEditors(store, { precondition: 'fields' })).toThrow('needs a native source');
});

describe('a removal whose value the gateway starts to withhold', () => {
  const size = ['spec', 'size'];
  const spec = { size: 1, colour: 'red' };
  function withheld() {
    const rig = projectedRig({ object: widget(1, spec) });
    rig.editor.remove(size);
    rig.push({ object: widget(2, { colour: 'red' }), redacted: [{ path: '/spec/size', rev: 1 }] });
    return rig;
  }

  test('is a conflict, and can be saved once the value shows again', () => {
    const { editor, push } = withheld();
    expect(editor.state.conflicts).toEqual([{ path: size, base: 1, mine: undefined, theirs: undefined }]);
    expect(editor.state.patch).toBeNull();
    push({ object: widget(3, spec) });
    expect(editor.state.conflicts).toEqual([]);
    expect(editor.state.patch).toEqual({ spec: { size: null } });
  });

  test('can be reverted', () => {
    const { editor } = withheld();
    editor.revert(size);
    expect(editor.state.draft).toBe(editor.state.server);
  });

  test('ends when the server has lost the value too', () => {
    const { editor, push } = withheld();
    push({ object: widget(3, { colour: 'red' }) });
    expect(editor.state.changes).toEqual([]);
  });
});

test('a lost write of a value that is withheld once it exists is not reported as not stored', () => {
  const { editor, answer, push } = projectedRig(projectedSecret(1, {}));
  editor.set(['stringData', 'token'], 'T');
  editor.save();
  answer(504, {});
  push(projectedSecret(2, { token: 1 }));
  editor.confirm();
  answer(200, { object: projectedSecret(2, {}).object, redactedPaths: ['/data/token'] });
  expect(editor.state).toMatchObject({ phase: 'idle', lastSave: 'unknown' });
});

test("a saved removal is over, though a colleague's withheld value comes before its echo is seen", () => {
  const { object } = projectedSecret(1, {});
  const { editor, accept, relist } = projectedRig({
    object: { ...object, data: { a: 'YQ==' } },
    redacted: [],
  });
  editor.remove(['data']);
  editor.save();
  accept(2);
  relist(projectedSecret(3, { a: 1 }));
  expect(editor.state).toMatchObject({ changes: [], conflicts: [], lastSave: 'stored' });
});

test('a map that is removed during a save stands on the adjusted echo, though another key is withheld by then', () => {
  const { object } = projectedSecret(1, {});
  const { editor, accept, relist } = projectedRig(
    { object: { ...object, data: { a: 'YQ==', user: 'YQ==' } }, redacted: [] },
    { lateTyping: 'keep' },
  );
  editor.set(user, 'Qg==');
  editor.save();
  editor.remove(['data']);
  accept(2);
  const echo = projectedSecret(2, { a: 1 });
  relist({ ...echo, object: { ...echo.object, data: { user: 'Yg==' } } });
  editor.set(user, 'Yw==');
  expect(editor.state.conflicts.map(({ path }) => path)).toEqual([['data', 'a']]);
});

test('a value that its echo withheld, and that shows before the answer, is stored', () => {
  const object = widget('a', { size: 'S' });
  const { editor, accept, answer, push, relist } = projectedRig({ object, redacted: [] });
  editor.set(['spec', 'token'], 'T');
  editor.save();
  answer(504, {});
  editor.confirm();
  answer(200, { object, redactedPaths: [] });
  editor.save();
  push({ object: widget('b', { size: 'S' }), redacted: [{ path: '/spec/token', rev: 1 }] });
  relist({ object: widget('b', { size: 'S', token: 'T' }), redacted: [] });
  accept('b');
  expect(editor.state).toMatchObject({ changes: [], lastSave: 'stored' });
});

test('typing back stands on an echo that withheld the value and has shown it since', () => {
  const object = widget(1, { size: 'S' });
  const { editor, accept, push, relist } = projectedRig({ object, redacted: [] }, { lateTyping: 'keep' });
  editor.set(['spec', 'token'], 'T');
  editor.save();
  editor.remove(['spec', 'token']);
  push({ object: widget(2, { size: 'S' }), redacted: [{ path: '/spec/token', rev: 1 }] });
  relist({ object: widget(2, { size: 'S', token: 'T' }), redacted: [] });
  accept(2);
  expect(editor.state).toMatchObject({ conflicts: [], changes: [{ kind: 'delete', base: 'T' }] });
});
