import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { consolePolicy, defaultPolicy } from '../../src/index.js';
import { yamlView } from '../../src/yaml/index.js';
import { printYaml } from '../../src/yaml/print.js';
import { editorRig } from '../support/editor-rig.js';
import { configMap, keyedPolicy } from '../support/objects.js';
import { app, mesh, open, web } from './open-view.js';

/** A pane that moves its caret through replacements as a text area does. */
function paneOf(view, pane = { caret: 0 }) {
  const self = Object.assign(pane, {
    text: view.state.text,
    /** Puts the caret after a piece of the text. */
    after(piece) {
      expect(self.text).toContain(piece);
      self.caret = self.text.indexOf(piece) + piece.length;
    },
    type(keys) {
      self.text = self.text.slice(0, self.caret) + keys + self.text.slice(self.caret);
      self.caret += keys.length;
      view.setText(self.text);
    },
    paste: (text) => view.setText((self.text = text)),
  });
  view.state$.subscribe(({ replacements }) => {
    for (const { from, to, insert } of replacements.toReversed()) {
      self.text = self.text.slice(0, from) + insert + self.text.slice(to);
      if (self.caret > from) self.caret = Math.max(self.caret, to) + insert.length - (to - from);
    }
  });
  return self;
}

describe('typing goes on in its field', () => {
  const sidecar = { name: 'sidecar', image: 'sidecar:1' };
  const env = (...names) => names.map((name) => ({ name, value: name }));

  test.each([
    ['is put behind another', [sidecar, app]],
    ['is reordered', [mesh, app]],
    ['gets neighbours at both ends', [sidecar, app, mesh, { name: 'logs' }]],
  ])('when its item %s', (_, containers) => {
    const { editor, view, push } = open(web(1, { containers: [app, mesh] }), { policy: keyedPolicy });
    const pane = paneOf(view);
    pane.after('mesh:1');
    pane.type(' # theirs');
    pane.after('app:1');
    pane.type(' # mine');
    pane.after('app:1');
    pane.type('2');
    push(web(2, { containers }));
    pane.type('3');
    const typed = containers.map((item) => (item === app ? { ...app, image: 'app:123' } : item));
    expect(editor.state.draft.spec.containers).toEqual(typed);
    expect(pane.text).toContain('app:123 # mine\n');
    expect(pane.text.includes('mesh:1 # theirs\n')).toBe(containers.includes(mesh));
  });

  test('when a list without keys grows at both ends', () => {
    const { view, push } = open(web(1, { containers: [{ ...app, env: env('B') }] }));
    const pane = paneOf(view);
    pane.after('value: B');
    pane.type(' # wh');
    push(web(2, { containers: [{ ...app, env: env('A', 'B', 'C') }] }));
    pane.type('y');
    expect(pane.text).toContain('value: B # why\n    - name: C');
  });

  test('on a line that is still blank', () => {
    const { editor, view, push } = open(web(1, { containers: [app, mesh] }), { policy: keyedPolicy });
    const pane = paneOf(view);
    pane.after('app:1');
    pane.type('\n    ');
    push(web(2, { containers: [mesh, { ...app, stdin: true }, sidecar] }));
    pane.type('tty: true');
    expect(editor.state.draft.spec.containers).toEqual([mesh, { ...app, stdin: true, tty: true }, sidecar]);
  });

  test('in a block whose first and last lines change', () => {
    const position = { caret: 0 };
    const { editor, view, push } = open(
      configMap(1, { file: 'a\nb\nc\n' }),
      {},
      { caret: () => position.caret },
    );
    const pane = paneOf(view, position);
    pane.after('    b');
    push(configMap(2, { file: 'first\nsecond\nb\nlast\n' }));
    pane.type('!');
    expect(editor.state.draft.data.file).toBe('first\nsecond\nb!\nlast\n');
  });
});

const subset = (names) => fc.shuffledSubarray(names);
const word = fc.constantFrom('one', 'three', 'seventeen');
const fields = (record) => fc.record(record, { requiredKeys: [] });
const items = (names, record) =>
  subset(names).chain((chosen) =>
    fc.tuple(...chosen.map((name) => fields(record).map((rest) => ({ ...rest, name })))),
  );
const containers = items(['app', 'mesh', 'logs', 'init'], {
  image: word,
  env: items(['A', 'B', 'C'], { value: word }),
});
const specs = fc.record({ containers, hostname: word, nodeSelector: fields({ disk: word, zone: word }) });
const pod = (version, spec) =>
  JSON.parse(JSON.stringify({ ...configMap(version), kind: 'Pod', data: undefined, spec }));

/** The paths of the text values below a value, with items by name. */
const leaves = (value, path) => {
  if (typeof value === 'string') return [path];
  const segment = (key, item) => (Array.isArray(value) ? { name: item.name } : key);
  return Object.entries(value).flatMap(([key, item]) => leaves(item, [...path, segment(key, item)]));
};

const layouts = {
  printed: (text) => text,
  commented: (text) => text.replace(/^( *)- /gm, '$1# item\n$1- ').replace(/: one$/gm, ': one # why'),
  pasted: (text) => `\ufeff${text.trimEnd().replace(/^/gm, '  ').replaceAll('\n', '\r\n')}`,
  json: (_, object) => JSON.stringify(object, null, 2),
};

test('while its field exists, a caret stays in it at the same offset', () => {
  const runs = fc.record({
    policy: fc.constantFrom(consolePolicy, defaultPolicy),
    layout: fc.constantFrom(...Object.keys(layouts)),
    versions: fc.array(specs, { minLength: 2, maxLength: 4 }),
    field: fc.nat(),
    offset: fc.nat(9),
    inKey: fc.boolean(),
  });
  const play = ({ policy, layout, versions: [first, ...later], field, offset, inKey }) => {
    const { editor, push, store } = editorRig(pod(1, first), { policy });
    const position = { caret: 0 };
    const view = yamlView(editor, { caret: () => position.caret });
    const pane = paneOf(view, position);
    pane.paste(layouts[layout](printYaml(pod(1, first)), pod(1, first)));
    const paths = leaves(first, ['spec']);
    const path = paths[field % paths.length];
    /** Where the caret belongs, found in the text of the field's line. */
    const spot = () => {
      const { from, to } = view.rangeOf(path);
      const [, key, value] = /^"?(\w+)"?: "?(\w+)"?$/d.exec(pane.text.slice(from, to)).indices;
      const [start, end] = inKey ? key : value;
      offset = Math.min(offset, end - start);
      return from + start + offset;
    };
    pane.caret = spot();
    for (const [index, spec] of later.entries()) {
      const { text, caret } = pane;
      const line = text.slice(text.lastIndexOf('\n', caret - 1) + 1, caret) + /.*/.exec(text.slice(caret))[0];
      push(pod(index + 2, spec));
      expect(pane.text).toBe(view.state.text);
      if (!leaves(spec, ['spec']).some((other) => JSON.stringify(other) === JSON.stringify(path))) break;
      expect(pane.caret).toBe(spot());
      if (line.endsWith('# why')) expect(/.*/.exec(pane.text.slice(pane.caret))[0]).toContain('# why');
    }
    expect([editor.state.changes, view.state.problems]).toEqual([[], []]);
    store.close();
  };
  fc.assert(fc.property(runs, play), { seed: 5, numRuns: Number(process.env.YAML_RUNS ?? 300) });
});
