import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Subject, merge } from 'rxjs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { formatTimeline, timeline } from '../../src/index.js';
import { defineSource, portOf } from '../../src/streams/source.js';
import { editorRig } from '../support/editor-rig.js';

const COLOUR = ['data', 'colour'];
const at = (version, colour) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'app', name: 'settings', uid: 'u', resourceVersion: String(version) },
  data: { colour },
});

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Each race starts from a draft that has turned red into blue. Its steps are 100 ms apart, or as a number says. */
const RACES = {
  'echo after the response': ({ editor, answer, push }) => [
    () => editor.save(),
    () => answer(200, at(2, 'blue')),
    () => push(at(2, 'blue')),
  ],
  'echo before the response': ({ editor, answer, push }) => [
    () => editor.save(),
    () => push(at(2, 'blue')),
    () => answer(200, at(2, 'blue')),
  ],
  'no echo': ({ editor, answer, connection }) => [
    () => editor.save(),
    () => answer(200, at(2, 'blue')),
    () => connection('syncing'),
    2900,
    () => connection('live'),
    4900,
    () => answer(200, at(2, 'blue')),
  ],
  'unknown outcome': ({ editor, answer }) => [
    () => editor.save(),
    () => answer(502),
    () => editor.save(),
    () => answer(200, at(1, 'red')),
    () => editor.save(),
    () => answer(200, at(2, 'blue')),
  ],
  'late typing': ({ editor, answer, push }) => [
    () => editor.save(),
    () => editor.set(COLOUR, 'red'),
    () => answer(200, at(2, 'blue')),
    () => push(at(2, 'blue')),
  ],
  'lost answer and late echo': ({ editor, answer, push }) => [
    () => editor.save(),
    () => answer(502),
    5000,
    () => answer(200, at(2, 'blue')),
    () => push(at(2, 'blue')),
  ],
};

function diagramOf(race) {
  const rig = handPlayed(at(1, 'red'));
  rig.editor.set(COLOUR, 'blue');
  const entries = [];
  timeline(rig.editors).subscribe((entry) => entries.push(entry));
  for (const step of RACES[race](rig)) {
    vi.advanceTimersByTime(typeof step === 'number' ? step : 100);
    if (typeof step === 'function') step();
  }
  const diagram = formatTimeline(entries);
  rig.store.close();
  return diagram;
}

/** The rig, with a connection whose state the test sets. */
function handPlayed(object) {
  const states$ = new Subject<any>();
  const rig = editorRig(object, {}, (source) =>
    defineSource(source.scope, { ...portOf(source), events$: merge(portOf(source).events$, states$) }),
  );
  return { ...rig, connection: (status) => states$.next({ type: 'connection', state: { status } }) };
}

test('the diagrams of the manual are what the library does', async () => {
  const file = fileURLToPath(new URL('../../docs/guides/timeline.md', import.meta.url));
  const count = Object.keys(RACES).length;
  const block = /(<!-- race: (.+) -->\n\n```text\n)[^`]*/g;
  const text = readFileSync(file, 'utf8');
  expect([text.match(block)?.length, text.match(/```text/g)?.length]).toEqual([count, count]);
  await expect(text.replace(block, (_, head, race) => `${head}${diagramOf(race)}\n`)).toMatchFileSnapshot(
    file,
  );
});
