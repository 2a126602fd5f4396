import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defaultPolicy, readPath } from '../../src/index.js';
import { applyMergePatch } from '../../src/json/merge-patch.js';
import { editorRig } from '../support/editor-rig.js';
import { keyedPolicy, widget } from '../support/objects.js';

const runs = { seed: 20261225, numRuns: Number(process.env.PROPERTY_RUNS ?? 1500) };

// Few keys and few values, so that the two sides collide often.
const key = fc.constantFrom('a', 'b', '__proto__');
const scalar = fc.constantFrom('', 'x', 'y', 0, true);
const mapOf = (value) => fc.array(fc.tuple(key, value), { maxLength: 3 }).map(Object.fromEntries);
const tree = fc.oneof(scalar, fc.array(scalar, { maxLength: 2 }), mapOf(fc.oneof(scalar, mapOf(scalar))));
const name = fc.constantFrom('p', 'q', 'r');
const listOf = (item) =>
  fc.oneof(
    { weight: 8, arbitrary: fc.uniqueArray(item, { selector: (entry: any) => entry.name, maxLength: 3 }) },
    { weight: 1, arbitrary: fc.array(item, { maxLength: 3 }) },
  );
const env = listOf(fc.record({ name, value: scalar }, { requiredKeys: ['name'], noNullPrototype: true }));
const container = fc.record({ name, image: scalar, env }, { requiredKeys: ['name'], noNullPrototype: true });
const spec = fc.record(
  { a: tree, b: tree, containers: listOf(container) },
  { requiredKeys: [], noNullPrototype: true },
);

const item = fc.oneof(fc.nat(2), fc.record({ name }, { noNullPrototype: true }));
const at = (value, ...segments) =>
  fc.record({
    path: fc.tuple(...['spec', ...segments].map((s) => (typeof s === 'string' ? fc.constant(s) : s))),
    value: fc.option(value, { freq: 4 }),
  });
const field = fc.constantFrom('a', 'b');
const placement = fc.oneof(
  at(spec),
  at(tree, field),
  at(tree, field, key),
  at(scalar, field, key, key),
  at(listOf(container), 'containers'),
  at(container, 'containers', fc.nat(2)),
  at(scalar, 'containers', item, 'image'),
  at(name, 'containers', fc.nat(2), 'name'),
  at(env, 'containers', item, 'env'),
  at(scalar, 'containers', item, 'env', item, 'value'),
);
const step = fc.oneof(
  { weight: 4, arbitrary: placement.map((it) => ({ type: 'set', ...it })) },
  { weight: 2, arbitrary: spec.map((value) => ({ type: 'server', value })) },
  { weight: 1, arbitrary: placement.map((it) => ({ type: 'revert', ...it })) },
  { weight: 1, arbitrary: placement.map((it) => ({ type: 'keepLocal', ...it })) },
  { weight: 1, arbitrary: fc.constant({ type: 'save' }) },
  { weight: 1, arbitrary: fc.constantFrom(200, 403, 500).map((code) => ({ type: 'answer', code })) },
);
const options = fc.record({
  keyed: fc.constantFrom(true, true, false),
  lateTyping: fc.constantFrom('conflict', 'keep'),
});
const sorted = (_, it) =>
  typeof it === 'object' && !Array.isArray(it)
    ? Object.fromEntries(Object.entries(it).sort(([a], [b]) => (a < b ? -1 : 1)))
    : it;
const text = (value) => JSON.stringify(value, sorted);

/** Plays random steps, and calls `check` with the states around each. */
function forAllHistories(check) {
  fc.assert(
    fc.property(
      spec,
      options,
      fc.array(step, { maxLength: 12, size: 'max' }),
      (initial, options, steps: any[]) => {
        const { editor, store, push, answer, requests } = editorRig(widget(1, initial), {
          ...options,
          policy: options.keyed ? keyedPolicy : defaultPolicy,
        });
        let version = 1;
        try {
          for (const step of steps) {
            const before = editor.state;
            if (step.type === 'server') push(widget(++version, step.value));
            else if (step.type === 'save') editor.save();
            else if (step.type === 'answer') respond(step.code, before);
            else if (!attempt(() => editor[step.type](step.path, step.value))) continue;
            check(before, editor.state, step);
          }
        } finally {
          store.close();
        }

        function respond(code, { phase, server }) {
          if (phase === 'reading') answer(200, server);
          if (phase !== 'writing') return;
          const patch = requests.at(-1).json;
          if (code !== 200) return answer(code);
          if (patch.metadata.resourceVersion !== String(version)) return answer(409);
          const written = widget(++version, (applyMergePatch(server, patch) as any).spec);
          answer(200, written);
          push(written);
        }
      },
    ),
    runs,
  );
}

/** False when the step asked for something that the draft's shape rules out. */
function attempt(action) {
  try {
    action();
    return true;
  } catch (error) {
    if (!/is not a (map|list)|past the end/.test(error.message)) throw error;
    return false;
  }
}

test('applying the patch to the server object gives the draft', () => {
  forAllHistories((_, { server, patch, draft, changes }) => {
    expect(text(applyMergePatch(server, patch ?? {}))).toBe(text(draft));
    expect(changes.length === 0).toBe(text(server) === text(draft));
  });
});

test('a field reads back as it was set', () => {
  const lacksKeys = (list) => new Set(list.map((it) => it.name).filter(Boolean)).size < list.length;
  forAllHistories((before, { draft }, { type, path, value }) => {
    // A list whose keys are mended takes in what the server has changed while it was one value.
    const wasOneValue = ({ path, value }) =>
      path[1] === 'containers' && Array.isArray(value) && lacksKeys(value);
    const isOutdated = ({ path, base }) => text(base) !== text(readPath(before.server, path));
    if (before.changes.filter(wasOneValue).some(isOutdated)) return;
    if (type === 'set' && value !== null) expect(text(readPath(draft, path))).toBe(text(value));
  });
});

test('a draft is frozen throughout, and made of ordinary maps and lists', () => {
  const isSound = (value) =>
    typeof value !== 'object' ||
    value === null ||
    (Object.isFrozen(value) && value instanceof Object && Object.values(value).every(isSound));
  forAllHistories((_, { draft }) => expect(isSound(draft)).toBe(true));
});

test('nothing that the server does takes a typed value out of the draft', () => {
  forAllHistories((before, after, { type }) => {
    if (!['server', 'answer', 'keepLocal', 'save'].includes(type)) return;
    for (const { path, value } of before.changes) {
      if (typeof value === 'object') continue;
      // Where the keys of a list have become ambiguous, a selector may find another item.
      const kept = readPath(after.draft, path) === value;
      expect(kept || text(after.draft.spec) === text(before.draft.spec)).toBe(true);
    }
  });
});

test('a draft without conflicts replaces no value that arrived after it was edited', () => {
  const leaves = (value, path): any[] =>
    typeof value !== 'object'
      ? [path]
      : Array.isArray(value)
        ? value.flatMap((it, index) => leaves(it, [...path, it.name ? { name: it.name } : index]))
        : Object.keys(value).flatMap((it) => leaves(value[it], [...path, it]));
  forAllHistories((before, after, { type }) => {
    if (type !== 'server' || before.conflicts.length + after.conflicts.length > 0 || after.phase !== 'idle')
      return;
    for (const path of [
      ...leaves(after.server.spec, ['spec']),
      ...leaves(before.server.spec ?? {}, ['spec']),
    ]) {
      const [was, is] = [readPath(before.server, path), readPath(after.server, path)];
      const mine = readPath(after.draft, path);
      // A map of the person's in the place of a value that has gone replaces nothing.
      if (was === is || typeof is === 'object' || (is === undefined && typeof mine === 'object')) continue;
      expect(mine).toBe(is);
    }
  });
});
