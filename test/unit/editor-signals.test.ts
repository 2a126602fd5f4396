import { config } from 'rxjs';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  autosave,
  commit,
  conditionalEditors,
  defaultPolicy,
  readOnlyPolicy,
  withKeyedLists,
} from '../../src/index.js';
import { configMap, keyedPolicy, status, widget } from '../support/objects.js';
import { openRig, thrownBy } from '../support/open-rig.js';

const colour = ['data', 'colour'];
const size = ['data', 'size'];
const red = configMap(1, { colour: 'red' });
const blue = configMap(2, { colour: 'blue' });

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function saving(options?, object = red) {
  const rig = openRig(object, options);
  rig.editor.set(colour, 'blue');
  rig.editor.save();
  return rig;
}

test('blockedBy is what save() would answer at once', () => {
  const { editor, editors, push, answer } = openRig(red);
  const seen = [];
  const look = () => {
    const { blockedBy, canSave } = editor.state;
    seen.push(blockedBy);
    expect(canSave).toBe(!blockedBy);
    if (blockedBy) editor.save().subscribe(({ type }) => expect(type).toBe(blockedBy));
  };
  for (const step of [
    () => undefined,
    () => editor.set(colour, 'blue'),
    () => editor.save(),
    () => answer(403),
    () => push(configMap(2, { colour: 'green' })),
    () => push(red, 'DELETED'),
    () => (push(configMap(3, { colour: 'red' }), 'ADDED'), editors.close()),
  ]) {
    step();
    look();
  }
  expect(seen).toEqual([
    'unchanged',
    undefined,
    'busy',
    undefined,
    'draft-conflict',
    'unavailable',
    'recovering',
  ]);
});

describe('lastSave', () => {
  test('is known at the echo, and goes with the next action', () => {
    const { editor, push, answer } = saving();
    answer(200, blue);
    expect(editor.state.lastSave).toBeUndefined();
    push(blue);
    push(configMap(3, { colour: 'green' }));
    expect(editor.state.lastSave).toBe('stored');
    editor.set(colour, 'black');
    expect(editor.state.lastSave).toBeUndefined();
  });

  test.each([
    ['partly-stored', blue],
    ['not-stored', configMap(2, { colour: 'red' })],
  ])('is %s when the server ignores fields', (lastSave, echo) => {
    const { editor, push, answer } = openRig(red);
    editor.set(colour, 'blue');
    editor.set(['spec', 'nope'], 1);
    editor.save();
    answer(200, echo);
    push(echo);
    expect(editor.state.lastSave).toBe(lastSave);
  });

  test('is not-stored after a refusal', () => {
    const { editor, answer } = saving();
    answer(403);
    expect(editor.state.lastSave).toBe('not-stored');
  });

  test.each([
    ['stored', blue],
    ['not-stored', red],
    ['unknown', configMap(3, { colour: 'green' })],
  ])('is unknown after a lost answer, whatever is typed, until a read shows %s', (lastSave, read) => {
    const { editor, answer } = saving();
    answer(502);
    editor.set(size, 'large');
    expect(editor.state.lastSave).toBe('unknown');
    editor.confirm();
    answer(200, read);
    expect(editor.state.lastSave).toBe(lastSave);
  });

  test('follows a write that lands after the read', () => {
    const { editor, push, answer } = saving();
    answer(502);
    editor.confirm();
    answer(200, red);
    push(blue);
    expect(editor.state).toMatchObject({ lastSave: 'stored', changes: [] });
  });
});

describe('a write that the browser sends twice', () => {
  test.each([
    ['version', 409],
    ['fields', 422],
  ])("is confirmed as stored, under '%s'", (precondition, code) => {
    const { editor, answer } = saving({ precondition });
    answer(code, status(code));
    answer(200, blue);
    expect(editor.state).toMatchObject({ outcome: { type: 'confirmed' }, lastSave: 'stored', changes: [] });
  });

  test.each([3, 0])('ends a commit with unchanged, with %i retries', (staleRetries) => {
    const { editor, answer, requests } = openRig(red);
    const outcomes = [];
    editor.set(colour, 'blue');
    commit(editor, { staleRetries }).subscribe(({ type }) => outcomes.push(type));
    answer(409, status(409));
    answer(200, blue);
    expect([outcomes, requests.length]).toEqual([['unchanged'], 2]);
  });

  test('does not undo typing back, even when the first read fails', () => {
    const { editor, push, answer } = saving();
    editor.set(colour, 'red');
    answer(409, status(409));
    answer(503);
    expect(editor.state.lastSave).toBe('unknown');
    push(blue);
    expect(editor.state.conflicts).toEqual([{ path: colour, base: 'red', mine: 'red', theirs: 'blue' }]);
  });

  test('was stored, though the object is deleted before its second copy arrives', () => {
    const { editor, push, answer } = saving();
    push(blue);
    push(blue, 'DELETED');
    answer(404, status(404));
    expect(editor.state).toMatchObject({ outcome: { type: 'unavailable' }, lastSave: 'stored' });
  });
});

describe('unsaved, after a lost answer and a read', () => {
  function doubting() {
    const rig = saving();
    rig.answer(502);
    rig.editor.confirm();
    rig.answer(200, red);
    return rig;
  }

  test('is empty after discard', () => {
    const { editor, editors } = doubting();
    editor.discard();
    expect(editors.unsaved).toEqual([]);
  });

  test('lists a field that was typed back for two minutes, and the field then follows the server', () => {
    const { editor, editors, push } = doubting();
    editor.set(colour, 'red');
    vi.advanceTimersByTime(119_000);
    expect(editors.unsaved).toEqual(['u1']);
    // The silent watch is renewed meanwhile, and the time without it does not count.
    vi.advanceTimersByTime(11_000);
    expect(editors.unsaved).toEqual([]);
    push(blue);
    expect(editor.state.draft.data.colour).toBe('blue');
  });
});

describe('batch', () => {
  test('is one emission, shows its edits inside, and returns what its function does', () => {
    const { editor } = openRig(red);
    const patches = [];
    editor.state$.subscribe(({ patch }) => patches.push(patch));
    const result = editor.batch(() => {
      editor.set(colour, 'blue');
      editor.batch(() => editor.set(size, `${editor.state.draft.data.colour}ish`));
      return 7;
    });
    expect([result, patches]).toEqual([7, [null, { data: { colour: 'blue', size: 'blueish' } }]]);
  });

  test.each([
    ['a read-only path', (editor) => editor.set(['status'], 1), 'read-only'],
    ['save()', (editor) => editor.save(), 'Call save() after batch()'],
    ['commit()', (editor) => commit(editor), 'Call commit() after batch()'],
  ])('changes nothing when %s throws', (_, misuse, message) => {
    const { editor, requests } = openRig(red);
    const before = editor.state;
    const error = thrownBy(() => editor.batch(() => (editor.set(colour, 'blue'), misuse(editor))));
    expect(error.message).toContain(message);
    expect(editor.state).toBe(before);
    expect(requests).toEqual([]);
  });

  test('takes back only the inner one that threw', () => {
    const { editor } = openRig(red);
    editor.batch(() => {
      editor.set(colour, 'blue');
      thrownBy(() => editor.batch(() => (editor.set(size, 'large'), editor.set(['status'], 1))));
    });
    expect(editor.state.patch).toEqual({ data: { colour: 'blue' } });
  });

  test('keeps what the store takes in meanwhile', () => {
    const { editor, push } = openRig(red);
    editor.batch(() => {
      editor.set(colour, 'blue');
      push(configMap(2, { colour: 'red', size: 'm' }));
    });
    expect(editor.state.draft.data).toEqual({ colour: 'blue', size: 'm' });
  });

  test('that ends an autosave still has its edits sent', () => {
    const { editor, requests } = openRig(red);
    const autosaving = autosave(editor).subscribe();
    editor.batch(() => {
      editor.set(colour, 'blue');
      autosaving.unsubscribe();
    });
    expect(requests.map(({ json }) => json.data)).toEqual([{ colour: 'blue' }]);
  });
});

describe('notKept', () => {
  const list = ['spec', 'containers'];
  const app = { name: 'app', image: 'app:1' };
  function saved(options, item, stored) {
    const rig = openRig(widget(1, { containers: [app] }), options);
    const echo = widget(2, { containers: [app, stored] });
    rig.editor.set([...list, 1], item);
    rig.editor.save();
    rig.answer(200, echo);
    rig.push(echo);
    return rig.editor.state;
  }

  describe.each([
    ['with keys', keyedPolicy, { name: 'log' }],
    ['without keys', defaultPolicy, 1],
  ])('in a new item of a list %s', (_, policy, segment) => {
    const [typed, stored] = [
      { name: 'log', imge: 'log:1' },
      { name: 'log', pull: 'always' },
    ];

    test('names a misspelt key, which stays in the draft', () => {
      const { notKept, draft, conflicts, lastSave } = saved({ policy }, typed, stored);
      expect([notKept, conflicts, lastSave]).toEqual([[[...list, segment, 'imge']], [], 'partly-stored']);
      expect(draft.spec.containers[1]).toEqual({ ...typed, ...stored });
    });

    test('names it under dropNotKept too, where it leaves the draft', () => {
      const state = saved({ policy, dropNotKept: true }, typed, stored);
      expect(state).toMatchObject({ notKept: [[...list, segment, 'imge']], changes: [] });
    });

    test('does not name the empty values that a server leaves out', () => {
      const state = saved({ policy }, { name: 'log', image: '', tty: false, env: [], resources: {} }, stored);
      expect(state).toMatchObject({ notKept: [], changes: [], lastSave: 'stored' });
    });
  });

  test.each([
    ['typed into', (editor) => editor.set(colour, 'black')],
    ['discarded', (editor) => editor.discard()],
  ])('under dropNotKept lasts until the field is %s', (_, act) => {
    const { editor, editors, push, answer } = saving({ dropNotKept: true });
    answer(200, red);
    push(configMap(2, { colour: 'red', size: 'm' }));
    expect(editor.state).toMatchObject({ notKept: [colour], changes: [], lastSave: 'not-stored' });
    expect(editors.unsaved).toEqual([]);
    act(editor);
    expect([editor.state.notKept, editor.state.lastSave]).toEqual([[], undefined]);
  });

  test.each(['before', 'after'])(
    'is empty when the last finalizer goes, with the response %s the event',
    (when) => {
      const terminating = configMap(
        1,
        {},
        { deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: ['a/b'] },
      );
      const { editor, push, answer } = openRig(terminating, { policy: { isEditable: () => true } });
      const reported = [];
      editor.state$.subscribe(({ notKept }) => reported.push(...notKept));
      editor.remove(['metadata', 'finalizers']);
      commit(editor).subscribe((outcome) => reported.push(outcome));
      if (when === 'before') answer(200, terminating);
      push(terminating, 'DELETED');
      if (when === 'after') answer(200, terminating);
      expect(reported).toEqual([{ type: 'committed', notKept: [], warnings: [] }]);
      expect(editor.state).toMatchObject({ changes: [], lastSave: 'stored' });
    },
  );
});

describe('a cause', () => {
  function refused(...fields) {
    const rig = openRig(widget(1, { tier: 'dev', replicas: 1, note: '' }));
    rig.editor.set(['spec', 'tier'], 'prod');
    rig.editor.set(['spec', 'note'], 'bad');
    rig.editor.save();
    const causes = fields.map((field) => ({ field: `spec.${field}`, message: 'Invalid value' }));
    rig.answer(422, { ...status(422), details: { causes } });
    return { ...rig, fields: () => rig.editor.state.causes.map(({ path }) => path[1]) };
  }

  test('on another field goes once the draft no longer holds what was refused', () => {
    const { editor, fields } = refused('replicas', 'note');
    editor.set(['spec', 'other'], 1);
    expect(fields()).toEqual(['replicas', 'note']);
    editor.set(['spec', 'tier'], 'dev');
    expect(fields()).toEqual(['note']);
    editor.discard();
    expect(fields()).toEqual([]);
  });

  test('goes when somebody else changes its field', () => {
    const { push, fields } = refused('replicas');
    push(widget(2, { tier: 'dev', replicas: 3, note: '' }));
    expect(fields()).toEqual([]);
  });
});

test.each(['isEditable', 'listKeys'])(
  'a policy whose %s throws is reported, and affects only its editor',
  (which) => {
    const reported = [];
    config.onUnhandledError = (error) => reported.push(error.message);
    onTestFinished(() => void (config.onUnhandledError = null));
    let broken = false;
    const answer = (name, value) => {
      if (broken && name === which) throw new Error('bug');
      return value;
    };
    const policy = withKeyedLists({ isEditable: () => answer('isEditable', true) }, () =>
      answer('listKeys', ['name']),
    );
    const items = (version, b) => widget(version, { items: [{ name: 'a' }, { name: 'b', value: b }] });
    const { store, editor, push } = openRig(items(1, 1), { policy });
    const other = conditionalEditors(store).open(items(1, 1));
    editor.set(['spec', 'items', 0, 'value'], 'mine');

    broken = true;
    push(items(2, 2));
    vi.advanceTimersByTime(1);
    expect([reported, other.state.server, editor.state.blockedBy]).toEqual([
      ['bug'],
      items(2, 2),
      'draft-conflict',
    ]);

    broken = false;
    push(items(3, 3));
    expect(editor.state.conflicts).toEqual([]);
    expect(editor.state.draft.spec.items.map(({ value }) => value)).toEqual(['mine', 3]);
  },
);

test.each([
  [({ store }) => conditionalEditors(store, readOnlyPolicy as any), 'Did you mean { policy }?'],
  [({ store }) => conditionalEditors(store, { policy: 'console' } as any), 'such as consolePolicy'],
  [
    ({ store }) => conditionalEditors(store, { precondtion: 'fields' } as any),
    'Did you mean "precondition"?',
  ],
  [({ editor }) => commit(editor, { waitMS: 1 } as any), 'Did you mean "waitMs"?'],
  [({ editor }) => autosave(editor, { debouncems: 1 } as any), 'Did you mean "debounceMs"?'],
])('near miss %# is refused with what was meant', (call, message) => {
  const error = thrownBy(() => call(openRig(red)));
  expect(error).toMatchObject({ code: 'INVALID_ARGUMENT', message: expect.stringContaining(message) });
});
