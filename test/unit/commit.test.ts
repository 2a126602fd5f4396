import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LiveResourceStore, autosave, commit, conditionalEditors } from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { inVirtualTime } from '../kit/support.js';
import { editorRig, scope } from '../support/editor-rig.js';
import { configMap, keyedPolicy, status, widget } from '../support/objects.js';

const colour = ['data', 'colour'];
const red = configMap(1, { colour: 'red' });

function outcomesOf(outcome$) {
  const outcomes = [];
  outcome$.subscribe((outcome) => outcomes.push(outcome));
  return outcomes;
}

describe('commit', () => {
  test('gives the stored object, what was not kept and the warnings, though the next save starts first', () => {
    const { editor, push, answer } = editorRig(red);
    const stored = configMap(2, { colour: 'BLUE' });
    editor.set(colour, 'blue');
    editor.set(['spec', 'nope'], 1);
    const outcomes = outcomesOf(commit(editor));
    push(stored);
    editor.state$.subscribe(({ canSave }) => canSave && editor.save());
    answer(200, stored, { warning: '299 - "unknown field"' });
    expect(editor.state).toMatchObject({ phase: 'writing', notKept: [] });
    expect(outcomes).toEqual([
      { type: 'committed', object: stored, notKept: [['spec', 'nope']], warnings: ['unknown field'] },
    ]);
  });

  const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name, image: '1' }));
  const list = ['spec', 'containers'];
  const image = (name) => [...list, { name }, 'image'];

  test.for([
    ['another item', [image('a'), '2'], [image('b'), '2'], [{ ...a, image: '2' }, b]],
    ['the order', [image('a'), '2'], [list, [b, { ...a, image: '2' }]], [{ ...a, image: '2' }, b]],
    ['an item after a reorder', [list, [b, a]], [image('a'), '2'], [b, a]],
    ['the item that was added', [[...list, 2], c], [image('c'), '2'], [a, b, c]],
    ['the whole list', [image('a'), '2'], [list, null], [{ ...a, image: '2' }, b]],
  ])('leaves a later edit of %s out of the list that it sends again', ([, first, later, containers]: any) => {
    const { editor, answer, requests } = editorRig(widget(1, { containers: [a, b] }), {
      policy: keyedPolicy,
    });
    editor.set(first[0], first[1]);
    commit(editor);
    editor.set(later[0], later[1]);
    const { draft } = editor.state;
    answer(409, status(409));
    answer(200, widget(2, { containers: [a, b] }));
    expect(requests.map(({ json }) => json?.spec)).toEqual([{ containers }, undefined, { containers }]);
    expect(editor.state.draft.spec).toEqual(draft.spec);
  });

  test.for([{ waitMs: -1 }, { staleRetries: NaN }, { waitMs: '5' }])(
    'refuses the option %o',
    (options: any) => {
      const { editor, requests } = editorRig(red);
      editor.set(colour, 'blue');
      for (const start of [commit, autosave])
        expect(() => start(editor, options)).toThrow(/must be a number/);
      expect(requests).toEqual([]);
    },
  );

  test('refuses what is not an editor', () => {
    for (const start of [commit, autosave]) expect(() => start({} as any)).toThrow(/Expected an editor/);
  });
});

const FAULTS = [
  { type: 'lost-request', verb: 'patch' },
  { type: 'lost-response', verb: 'patch' },
  { type: 'lost-response', verb: 'patch', silent: true },
  { type: 'late-write', delayMs: 300 },
  { type: 'late-write', delayMs: 9000 },
  { type: 'slow-response', delayMs: 700 },
  { type: 'held-echo', delayMs: 8000 },
  { type: 'status', verb: 'patch', status: 429 },
  { type: 'status', verb: 'get', status: 503 },
];

// Under 'fields' a delayed write lands whenever its fields are back at their old values, even after newer ones.
const faultsUnder = (precondition) =>
  FAULTS.filter(({ type }) => precondition === 'version' || type !== 'late-write');

const step = (precondition) =>
  fc.oneof(
    {
      weight: 4,
      arbitrary: fc.record({
        key: fc.constantFrom('colour', 'size'),
        value: fc.constantFrom('red', 'a', 'b', 'c', null),
      }),
    },
    fc.record({ fault: fc.constantFrom(...faultsUnder(precondition)) }),
    fc.record({ other: fc.constantFrom('write', 'dropWatches', 'expireHistory') }),
  );

test.for(['version', 'fields'] as const)(
  "under '%s', autosave stores the last typing through faults, and keeps what others write elsewhere",
  (precondition) => {
    const steps = fc.array(fc.tuple(fc.constantFrom(1, 30, 120, 600, 6000), step(precondition)), {
      maxLength: 15,
    });
    const property = fc.property(steps, (script) => {
      const cluster = fakeCluster({ objects: [red], latencyMs: 20 });
      const wanted = { colour: 'red' };
      let editor;
      inVirtualTime(({ at }) => {
        const store = new LiveResourceStore(cluster.source(scope));
        let time = 1000;
        at(time, () => {
          editor = conditionalEditors(store, { precondition }).open(store.snapshot.objects[0]);
          autosave(editor, { debounceMs: 100 }).subscribe();
        });
        for (const [afterMs, { key, value, fault, other }] of script as any) {
          const theirs = String((time += afterMs));
          at(time, () => {
            if (fault) cluster.inject(fault);
            else if (key) editor.set(['data', key], (wanted[key] = value));
            else if (other === 'write') cluster.patch(red, { data: { theirs: (wanted['theirs'] = theirs) } });
            else cluster[other]();
          });
        }
        at(time + 600_000, () => store.close());
      });
      const kept = Object.fromEntries(Object.entries(wanted).filter(([, value]) => value !== null));
      expect([cluster.get(red).data ?? {}, editor.state.changes]).toEqual([kept, []]);
    });
    fc.assert(property, { numRuns: 150, seed: 1 });
  },
);

test('the manual shows the rollout recipe that the cluster test runs', () => {
  const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8').replaceAll('\r\n', '\n');
  const recipe = read('../support/rollout-recipe.ts').replace('../../src/index.js', 'krm-rx');
  expect(read('../../docs/guides/save.md')).toContain(recipe);
});
