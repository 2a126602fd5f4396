import { distinctUntilKeyChanged, firstValueFrom } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { serverUpstream } from '../../src/host/index.js';
import { LiveResourceStore, autosave, commit, conditionalEditors, nativeSource } from '../../src/index.js';
import { serveProxy } from '../host/support/loopback.js';
import { eventually, sharedCluster } from './support/cluster.js';
import { faultyRelay } from './support/faulty-relay.js';

const PEOPLE = { ann: 'version', ben: 'version', cat: 'fields', dan: 'fields' } as const;
const INCREMENTS = 8;
const TEXT = 'the quick brown fox jumps over the lazy dog';
const COUNTER = ['data', 'counter'];

const cluster = sharedCluster();

/** Every state of a collection's objects after one version and up to another, as the API server recorded them. */
async function historyOf(collection: string, after: string, upTo: string): Promise<any[]> {
  const response = await cluster.fetchAs()(`${collection}?watch=1&resourceVersion=${after}`);
  let text = '';
  for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
    text += piece;
    if (text.endsWith('\n') && text.includes(`"resourceVersion":"${upTo}"`)) break;
  }
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).object);
}

/** Raises the counter, which holds a number and a signature, and gives each value with what was said of it. */
async function count(editor, name: string) {
  const attempts: { value: string; outcomes: string[] }[] = [];
  while (attempts.filter(({ outcomes }) => outcomes.includes('committed')).length < INCREMENTS) {
    const value = `${parseInt(editor.state.draft.data.counter) + 1} ${name} ${attempts.length}`;
    const outcomes: string[] = [];
    attempts.push({ value, outcomes });
    editor.set(COUNTER, value);
    do outcomes.push((await firstValueFrom(commit(editor))).type);
    while (!['committed', 'unchanged', 'draft-conflict'].includes(outcomes.at(-1)!));
    await eventually(() => expect(editor.state.phase).toBe('idle'));
    editor.discard();
  }
  return attempts;
}

/** Types a letter whenever the saving moves on, so that most are typed during a save. Gives the conflicts shown. */
function type(editor, name: string) {
  const conflicts: unknown[] = [];
  let typed = 0;
  const saving = autosave(editor, { debounceMs: 5 }).subscribe();
  onTestFinished(() => saving.unsubscribe());
  const typeNext = (letters = 1) => editor.set(['data', name], TEXT.slice(0, (typed += letters)));
  editor.state$.subscribe((state) => conflicts.push(...state.conflicts));
  editor.state$
    .pipe(distinctUntilKeyChanged<any>('phase'))
    .subscribe(() => typed < TEXT.length && typeNext());
  return { conflicts, typeTheRest: () => typed < TEXT.length && typeNext(TEXT.length) };
}

test('through a faulty network, no increment is lost or made twice, and all typing is stored', async () => {
  const namespace = await cluster.namespace();
  const collection = `/api/v1/namespaces/${namespace}/configmaps`;
  const created = await cluster.post(collection, { metadata: { name: 'shared' }, data: { counter: '0' } });
  const host = await serveProxy({
    upstream: serverUpstream({ url: cluster.url, ca: cluster.ca, token: cluster.tokens.admin }),
    actAs: 'host',
    authenticate: () => ({ user: 'alice' }),
    authorize: () => true,
    allowJsonPatch: true,
  });
  const relay = await faultyRelay(host.url);

  const people = await Promise.all(
    Object.entries(PEOPLE).map(async ([name, precondition]) => {
      const scope = { version: 'v1', resource: 'configmaps', namespace };
      const store = new LiveResourceStore<any>(
        nativeSource({ proxy: `${relay.url}/k8s`, scope, backoff: { initialMs: 10, maxMs: 50 } }),
      );
      onTestFinished(() => store.close());
      await eventually(() => expect(store.connection.status).toBe('live'));
      // Two sets of drafts, or autosave would send the counter too.
      const open = () => conditionalEditors(store, { precondition, echoWaitMs: 200 }).open(created);
      return { name, counter: open(), text: open() };
    }),
  );
  const typists = people.map(({ text, name }) => type(text, name));
  const attempts = (await Promise.all(people.map(({ counter, name }) => count(counter, name)))).flat();
  for (const typist of typists) typist.typeTheRest();
  relay.calmDown();

  const texts = Object.fromEntries(people.map(({ name }) => [name, TEXT]));
  const last = await eventually(async () => {
    const stored = await cluster.get(`${collection}/shared`);
    expect(stored.data).toMatchObject(texts);
    return stored;
  });
  const history = await historyOf(
    collection,
    created.metadata.resourceVersion,
    last.metadata.resourceVersion,
  );
  const valuesOf = (key: string): string[] =>
    history
      .map(({ data }) => data[key])
      .filter((value, at, all) => value !== (at > 0 ? all[at - 1] : created.data[key]));

  // A write over a value that its author had not seen would repeat a number.
  const counted = valuesOf('counter');
  expect(counted.map((value) => parseInt(value))).toEqual(counted.map((_, at) => at + 1));
  for (const { value, outcomes } of attempts) {
    const mayBeStored = outcomes.includes('unknown') && !outcomes.includes('committed');
    if (!mayBeStored)
      expect(counted.includes(value), `${value}: ${outcomes}`).toBe(outcomes.includes('committed'));
    if (outcomes.includes('unchanged')) expect(counted).toContain(value);
  }
  for (const { name } of people) {
    const lengths = valuesOf(name).map((text) => (TEXT.startsWith(text) ? text.length : NaN));
    expect(lengths.every((length, at) => length > (lengths[at - 1] ?? 0))).toBe(true);
  }
  expect(typists.flatMap(({ conflicts }) => conflicts)).toEqual([]);
  await eventually(() => expect(people.flatMap(({ text }) => text.state.changes)).toEqual([]));

  expect(Object.keys(relay.met)).toHaveLength(5);
  expect(attempts.flatMap(({ outcomes }) => outcomes)).toEqual(
    expect.arrayContaining(['committed', 'unknown', 'draft-conflict']),
  );
});
