import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  LiveResourceStore,
  conditionalEditors,
  isKrmError,
  machineryPaths,
  preview,
  readPath,
} from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';

const scope = { group: 'example.com', version: 'v1', resource: 'widgets', namespace: 'app' };
const ref = { ...scope, name: 'a' };
const APPLIED = ['metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration'];
const HIDDEN = ['spec', 'outer', 'inner', 'hidden'];
const hiding = (hidden) => ({ outer: { inner: { hidden } } });

function editing(precondition, spec) {
  const metadata = { name: 'a', namespace: 'app', annotations: { [APPLIED[2]]: '{}' } };
  const cluster = fakeCluster({
    resources: [{ ...scope, namespace: undefined, kind: 'Widget' } as any],
    objects: [{ apiVersion: 'example.com/v1', kind: 'Widget', metadata, spec }],
  });
  const store = new LiveResourceStore(cluster.source(scope, { omit: [...machineryPaths, HIDDEN] }));
  const editor = conditionalEditors(store, { precondition }).open(store.snapshot.objects[0]);
  return { cluster, store, editor };
}

test.each<[string[], string]>([
  [HIDDEN, 'it is a field that the source omits'],
  [[...HIDDEN, 'below'], 'it is a field that the source omits'],
  [['spec', 'outer', 'inner'], 'it holds a field that the source omits, so edit it one key at a time'],
  [['spec'], 'it holds a field that the source omits'],
])('%j cannot be set or removed', (path, why) => {
  const { store, editor } = editing('version', hiding('kept'));
  expect(editor.isEditable(path)).toBe(false);
  expect(() => editor.set(path, {})).toThrow(why);
  expect(() => editor.remove(path)).toThrow(why);
  store.close();
});

test("a Secret's omitted key cannot be written through stringData", () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { key: 'eA==' } };
  const source = fakeCluster({ objects: [secret] }).source(
    { version: 'v1', resource: 'secrets' },
    { omit: [['data', 'key']] },
  );
  const store = new LiveResourceStore(source);
  const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
  expect(() => editor.set(['stringData', 'key'], 'y')).toThrow('the source omits');
  expect(editor.isEditable(['stringData', 'other'])).toBe(true);
  store.close();
});

describe.each(['version', 'fields'])("with precondition '%s'", (precondition) => {
  test('a key can be added beside an omitted one, and be removed as the last that shows', () => {
    const { cluster, store, editor } = editing(precondition, hiding('kept'));
    const paths = [APPLIED, HIDDEN].map((path) => path.with(-1, 'shown'));
    for (const value of ['x', null]) {
      for (const path of paths) editor.set(path, value);
      editor.save();
      const stored = cluster.get(ref);
      expect(paths.map((path) => readPath(stored, path) ?? null)).toEqual([value, value]);
      expect([readPath(stored, APPLIED), readPath(stored, HIDDEN)]).toEqual(['{}', 'kept']);
    }
    store.close();
  });

  test('no edits, saves or dry runs remove an omitted value, also one that the watch has yet to tell of', () => {
    const parents = [1, 2, 3].map((length) => HIDDEN.slice(0, length));
    const path = fc.constantFrom(HIDDEN, ...parents, ...parents.map((parent) => [...parent, 'shown']));
    const value = fc.constantFrom<unknown>(null, 'x', {}, [], { shown: 1 }, { inner: {} });
    const step = fc.oneof(
      { weight: 4, arbitrary: fc.record({ path, value }) },
      fc.constantFrom('save', 'preview', 'hide', 'hold', 'release'),
    );
    const spec = fc.constantFrom<unknown>(undefined, { outer: {} }, { outer: 'text' }, hiding('kept'));
    let writes = 0;

    fc.assert(
      fc.property(spec, fc.array(step, { minLength: 6, maxLength: 14 }), (spec, steps) => {
        const { cluster, store, editor } = editing(precondition, spec);
        const hidden = () => readPath(cluster.get(ref), HIDDEN);
        const admitted = [];
        cluster.setAdmission(({ object }) => void admitted.push([readPath(object, HIDDEN), hidden()]));
        const actions = {
          save: () => editor.save(),
          preview: () => preview(editor).subscribe(),
          hide: () => cluster.patch(ref, { spec: hiding('theirs') }),
          hold: () => cluster.holdEvents(),
          release: () => cluster.clearFaults(),
        };
        for (const step of [...steps, 'save']) {
          try {
            if (typeof step === 'string') actions[step]();
            else editor.set(step.path, step.value);
          } catch (error) {
            if (typeof step === 'string' || !isKrmError(error)) throw error;
          }
        }
        store.close();
        for (const [sent, stored] of admitted) expect(sent).toBe(stored);
        writes += admitted.length;
      }),
      { seed: 20_240_101, numRuns: 100 },
    );
    expect(writes).toBeGreaterThan(25);
  });
});
