import { NEVER, firstValueFrom, of } from 'rxjs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  LiveResourceStore,
  conditionalEditors,
  deleteObject,
  gatewaySource,
  polledSource,
  preview,
} from '../../src/index.js';
import { withNullsOf } from '../../src/editor/write/nulls.js';
import { portOf } from '../../src/streams/source.js';
import { listOf, scope } from '../support/editor-rig.js';
import { configMap, status, widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';
import { projectedRig, projectedSecret } from '../support/projected-rig.js';

describe('the nulls of a written list', () => {
  const chart = (name, rest = {}) => ({ name, repo: 'r', values: {}, ...rest });
  const off = { values: { limit: null } };

  test.for([
    [
      'follow an item that moved',
      [chart('a'), chart('b', off)],
      [chart('b'), chart('a')],
      [chart('b', off), chart('a')],
    ],
    [
      'follow an edited item past an insertion',
      [chart('b', off)],
      [chart('a'), chart('b', { repo: 's' })],
      [chart('a'), chart('b', { ...off, repo: 's' })],
    ],
    ['follow a rename', [chart('a', off)], [chart('b')], [chart('b', off)]],
    [
      'stay in a nameless item that was edited',
      [{ v: { a: 1, b: null } }],
      [{ v: { a: 2 } }],
      [{ v: { a: 2, b: null } }],
    ],
    ['stay in a nested list', [{ l: [{ a: null }] }, 1], [{ l: [{}] }, 2], [{ l: [{ a: null }] }, 2]],
    ['go with their item', [chart('a', off), chart('b')], [chart('b')], [chart('b')]],
    ['go with their map', [chart('a', off)], [{ name: 'a' }], [{ name: 'a' }]],
    [
      'give way to a value',
      [chart('a', off)],
      [chart('a', { values: { limit: 1 } })],
      [chart('a', { values: { limit: 1 } })],
    ],
    [
      'stay out of another item',
      [chart('a', off)],
      [{ name: 'b', values: { x: 1 } }],
      [{ name: 'b', values: { x: 1 } }],
    ],
  ] as any[])('%s', ([, stored, written, expected]) => {
    expect(withNullsOf(stored, written)).toEqual(expected);
  });

  test.for([
    ['an unset time', 'example.com/v1', { metadata: { creationTimestamp: null } }],
    ['any null of a built-in kind', 'rbac.authorization.k8s.io/v1', { verbs: null }],
  ] as const)('%s blocks no save', ([, apiVersion, item]) => {
    const { editor, requests } = openRig({ ...widget(1, { list: [{ v: 1 }, item] }), apiVersion });
    editor.set(['spec', 'list', 0, 'v'], 2);
    editor.save();
    expect(requests).toHaveLength(1);
  });
});

describe("under 'fields',", () => {
  const many = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, 1]));

  test.for([
    ['4,999 edits', {}, many(4999), 'json-patch'],
    ['5,000 edits', {}, many(5000), 'merge-patch'],
    ['a value over an integer above 2^53', { n: 2 ** 60 }, { n: 1 }, 'merge-patch'],
    [
      'a value that its test would take over 3 MiB',
      { n: '<'.repeat(300_000) },
      { n: '>'.repeat(300_000) },
      'merge-patch',
    ],
  ] as const)('the type of patch for %s', ([, before, after, type]) => {
    const { editor, requests } = openRig(widget(1, { map: before }), { precondition: 'fields' });
    editor.set(['spec', 'map'], after);
    editor.save();
    expect(requests[0].headers['content-type']).toBe(`application/${type}+json`);
    expect(requests[0].json.metadata?.resourceVersion).toBe(type === 'merge-patch' ? '1' : undefined);
  });
});

test('a fieldValidation that the server does not know throws at the call', () => {
  expect(() => openRig(configMap(1, {}), { fieldValidation: 'strict' })).toThrow(/must be 'Strict'/);
});

test('nothing is sent for an object that has no UID or version to require', async () => {
  const transport = vi.fn(() => listOf([{ kind: 'Usage', metadata: { name: 'web', namespace: 'app' } }]));
  const store = new LiveResourceStore(polledSource({ proxy: '', scope, transport }));
  onTestFinished(() => store.close());
  const [object] = store.snapshot.objects;
  const editor = conditionalEditors(store).get(object.metadata.uid);
  editor.set(['data', 'a'], 'b');
  for (const outcome$ of [editor.save(), preview(editor), deleteObject(store, object)]) {
    expect(await firstValueFrom<unknown>(outcome$)).toMatchObject({
      type: 'refused',
      error: { code: 'READ_ONLY' },
    });
  }
  expect(transport).toHaveBeenCalledOnce();
});

describe('a save through a gateway', () => {
  const noRoute = { type: 'refused', error: { message: expect.stringMatching(/no route .* objectUrl/) } };

  function saving() {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const rig = projectedRig(projectedSecret(1, {}), { fieldValidation: 'Strict' });
    rig.editor.set(['metadata', 'labels', 'a'], 'b');
    rig.editor.save();
    return rig;
  }

  test.for(['before', 'after'])('is unavailable when the deletion comes %s a bare 404', (order) => {
    const { editor, answer, remove } = saving();
    if (order === 'before') remove();
    answer(404, undefined);
    vi.advanceTimersByTime(1999);
    if (order === 'after') remove();
    vi.advanceTimersByTime(5000);
    expect(editor.state.outcome).toEqual({ type: 'unavailable' });
  });

  test.for([
    [404, undefined, noRoute],
    [404, { message: 'Route PATCH:/stream/object not found' }, noRoute],
    [405, undefined, noRoute],
    [404, status(404), { type: 'unavailable' }],
  ] as const)('that is answered with %i and %j', ([code, body, outcome]) => {
    const { editor, answer, requests } = saving();
    answer(code, body);
    vi.advanceTimersByTime(2000);
    expect(editor.state.outcome).toMatchObject(outcome);
    expect(requests[0].url).toMatch(/&fieldValidation=Strict$/);
  });

  test('goes to objectUrl, as its reads do', async () => {
    const transport = vi.fn((request) =>
      request.kind === 'write' ? of({ status: 204, headers: {} }) : NEVER,
    );
    const { read, patch } = portOf(gatewaySource({ url: '/stream', objectUrl: '/save', scope, transport }));
    const object = configMap(1, {});
    read(object).subscribe().unsubscribe();
    await firstValueFrom(patch({ object, patch: {} }, {}));
    const url = '/save?version=v1&resource=configmaps&namespace=app&name=settings';
    expect(transport.mock.calls.map(([request]) => request.url)).toEqual([url, url]);
    expect(() => gatewaySource({ url: '/s', objectURL: '/save', scope } as any)).toThrow(/"objectUrl"/);
    expect(() => gatewaySource({ url: '/s', objectUrl: '/save?a', scope })).toThrow(/without a query/);
  });
});
