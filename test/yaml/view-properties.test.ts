import fc from 'fast-check';
import { expect, test } from 'vitest';
import { consolePolicy, defaultPolicy } from '../../src/index.js';
import { yamlView } from '../../src/yaml/index.js';
import { printYaml } from '../../src/yaml/print.js';
import { readYaml } from '../../src/yaml/read.js';
import { editorRig } from '../support/editor-rig.js';
import { configMap } from '../support/objects.js';
import { replaced } from './samples.js';

// Every value that is written is a word of its own, so that it can be followed wherever it goes.
const MAPS = ['labels', 'annotations'];
const ITEMS = ['a', 'b', 'c'];
const BREAK = 'broken: [\n';

const pod = (version, { labels, annotations, containers }) => ({
  ...configMap(version, undefined, { labels, annotations }),
  kind: 'Pod',
  spec: { containers },
  status: { version },
});
const partsOf = ({ metadata: { labels, annotations }, spec }: any) =>
  structuredClone({ labels, annotations, containers: spec.containers });

/** The words of an object, by their place. */
function wordsOf(object): Map<string, string> {
  const parts = partsOf(object);
  const maps = [
    ...MAPS.map((map) => [map, parts[map]]),
    ...parts.containers.map(({ name, ...rest }) => [name, rest]),
  ];
  return new Map(
    maps.flatMap(([name, map]) => Object.entries(map ?? {}).map(([key, word]) => [`${name}.${key}`, word])),
  );
}

/** Makes a change in the parts, and returns the map or item that it is about. */
function change(parts, { op, owner, key }, word) {
  const { containers } = parts;
  const index = containers.findIndex(({ name }) => name === owner);
  if (op === 'reverse') containers.reverse();
  else if (op === 'drop' && MAPS.includes(owner)) parts[owner] = undefined;
  else if (op === 'drop') containers.splice(index, index < 0 ? 0 : 1);
  else {
    if (index < 0 && ITEMS.includes(owner)) containers.unshift({ name: owner });
    const map = containers.find(({ name }) => name === owner) ?? (parts[owner] ??= {});
    const keys = op === 'paste' ? [...'klmnopqrst'] : [key];
    for (const one of keys) map[one] = op === 'clear' ? undefined : word + one;
  }
  return JSON.parse(JSON.stringify(parts));
}

const step = fc.record({
  who: fc.constantFrom(...'text text text form form server server save answer'.split(' ')),
  op: fc.constantFrom(...'set set set set clear drop reverse paste'.split(' ')),
  owner: fc.constantFrom(...MAPS, ...ITEMS),
  key: fc.constantFrom('x', 'z'),
});

// The three sides can only miss each other's changes while the text is broken, so every round has such a time.
const some = (maxLength) => fc.array(step, { maxLength, size: 'max' });
const round = fc
  .tuple(some(2), some(6))
  .map(([before, during]) => [...before, { who: 'break' }, ...during, { who: 'mend' }]);

function play(policy, lateTyping, steps) {
  let server = pod(1, {
    labels: { x: 's0' },
    annotations: undefined,
    containers: [
      { name: 'a', x: 's1' },
      { name: 'b', x: 's2' },
    ],
  });
  const { editor, push, answer, store } = editorRig(server, { policy, lateTyping });
  const view = yamlView(editor);
  const write = (parts) => push((server = pod(server.status.version + 1, parts)));
  const read = (text) => (readYaml(text.replace(BREAK, '')) as any).value;
  const seen = new Set<string>();
  const see = (object) => wordsOf(object).forEach((word) => seen.add(word));
  const waiting = new Map<string, string>();
  const touched: string[] = [];
  let pane = view.state.text;
  let sent;
  view.state$.subscribe(({ replacements }) => (pane = replaced(pane, replacements)));
  const type = (text) => view.setText((pane = text));

  for (const [index, { who, ...what }] of steps.entries()) {
    const [shown, before] = [read(pane), wordsOf(editor.state.draft)];
    const broken = pane.endsWith(BREAK);
    see(shown);
    if (who === 'text') {
      if (what.op !== 'reverse')
        touched.push(`${what.owner}.${['drop', 'paste'].includes(what.op) ? '' : what.key}`);
      const parts = change(partsOf(shown), what, `t${index}`);
      const { labels, annotations, containers } = parts;
      const next = JSON.parse(
        JSON.stringify({
          ...shown,
          metadata: { ...shown.metadata, labels, annotations },
          spec: { containers },
        }),
      );
      const typed = wordsOf(next);
      for (const [place, word] of typed)
        if (word.startsWith(`t${index}`) && !seen.has(word)) waiting.set(place, word);
      for (const [place, word] of waiting) if (typed.get(place) !== word) waiting.delete(place);
      type(printYaml(next) + (broken ? BREAK : ''));
    } else if (who === 'form' && what.op !== 'paste') {
      const parts = change(partsOf(editor.state.draft), what, `f${index}`);
      if (what.op === 'reverse' || ITEMS.includes(what.owner))
        editor.set(['spec', 'containers'], parts.containers);
      else editor.set(['metadata', what.owner, what.key], parts[what.owner]?.[what.key] ?? null);
      // A form shows what it replaces.
      const left = wordsOf(editor.state.draft);
      for (const [place, word] of before) if (left.get(place) !== word) seen.add(word);
    } else if (who === 'server' && !sent) write(change(partsOf(server), what, `s${index}`));
    else if (who === 'break') type(pane + BREAK);
    else if (who === 'mend') type(pane.replace(BREAK, ''));
    else if (who === 'save' && editor.state.canSave) {
      sent = partsOf(editor.state.draft);
      editor.save();
    } else if (who === 'answer' && sent) {
      write(sent);
      answer(200, server);
      sent = undefined;
    }

    expect(pane).toBe(view.state.text);
    const { draft, conflicts } = editor.state;
    const after = wordsOf(draft);
    if (conflicts.length === 0 && !sent) {
      const overwritten = [...wordsOf(server)].filter(
        ([place, word]) => word[0] === 's' && after.get(place) !== word,
      );
      expect(
        overwritten.filter(([, word]) => !seen.has(word)),
        'unseen values',
      ).toEqual([]);
    }
    if (who === 'text' || who === 'mend') {
      // What a form typed goes only when the text changes the same field, or removes its map or item.
      const gone = [...before].filter(([place, word]) => word[0] === 'f' && after.get(place) !== word);
      const lost = gone.filter(([place]) => !touched.some((start) => place.startsWith(start)));
      // Once saved it is the server's value, which a conflict protects.
      const held = conflicts.length > 0 ? [...wordsOf(server).values()] : [];
      expect(
        lost.filter(([, word]) => !held.includes(word)),
        'typed in the form',
      ).toEqual([]);
    }
    if (view.state.problems.length > 0) continue;
    expect(
      [...waiting].filter(([place, word]) => after.get(place) !== word),
      'typed in the text',
    ).toEqual([]);
    waiting.clear();
    touched.length = 0;
    expect(wordsOf(read(pane))).toEqual(after);
    expect([read(pane).spec, read(pane).status]).toEqual([draft.spec, draft.status]);
  }
  store.close();
}

test.each([
  ['keyed', consolePolicy],
  ['atomic', defaultPolicy],
])('with %s lists, a text, a form and the server lose nothing of each other', (_, policy) => {
  const steps = fc.array(round, { minLength: 1, maxLength: 3 }).map((rounds) => rounds.flat());
  fc.assert(
    fc.property(fc.constantFrom('conflict', 'keep'), steps, (lateTyping, all) =>
      play(policy, lateTyping, all),
    ),
    { seed: 11, numRuns: 200 },
  );
});
