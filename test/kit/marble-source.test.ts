import { NEVER, distinctUntilChanged, map, of, startWith } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { LiveResourceStore, conditionalEditors } from '../../src/index.js';
import { marbleSource } from '../../src/testing/index.js';
import { configMap, inVirtualTime } from './support.js';

const version = (resourceVersion, colour) => configMap('a', { colour }, { uid: 'u', resourceVersion }) as any;
const [red, blue, green] = [version('1', 'red'), version('2', 'blue'), version('2', 'green')];
const events = {
  s: { type: 'snapshot', objects: [red] },
  e: { type: 'modified', object: blue },
  x: { type: 'dropped' },
  r: { type: 'resumed' },
} as const;

function saveBlue(source) {
  const store = new LiveResourceStore(source);
  const editor = conditionalEditors(store, { autoConfirm: false }).open(red);
  editor.set(['data', 'colour'], 'blue');
  return { editor, outcome$: editor.save() };
}

const live$ = NEVER.pipe(startWith(events.s));

describe('marbleSource', () => {
  it('drives the connection, and leaves the objects it was given unfrozen', () => {
    inVirtualTime(({ cold, expectObservable }) => {
      const store = new LiveResourceStore(marbleSource({ events$: cold('-s----x-r', events) }).source);
      const states = { c: 'connecting', s: 'syncing', l: 'live', x: 'retrying' };
      expectObservable(store.connection$.pipe(map(({ status }) => status))).toBe('c(sl)-x-l', states);
    });
    expect(Object.isFrozen(red.data)).toBe(false);
  });

  it('pins a write, its answer and its echo', () => {
    inVirtualTime(({ cold, expectObservable, expectSubscriptions }) => {
      const write$ = cold('                 ---b', { b: blue });
      const events$ = cold('                ------e', events).pipe(startWith(events.s));
      const { source, requests } = marbleSource({ events$, writes: [write$] });
      const phase$ = saveBlue(source).editor.state$.pipe(
        map(({ phase }) => phase),
        distinctUntilChanged(),
      );
      expectObservable(phase$).toBe('       w--a--i', { w: 'writing', a: 'awaiting-echo', i: 'idle' });
      expectSubscriptions(write$.subscriptions).toBe('^--!');
      expect(requests).toMatchObject([{ method: 'PATCH', url: '/api/v1/namespaces/app/configmaps/a' }]);
    });
  });

  it.each([
    ['--a', 409, '-----(o|)', { type: 'draft-conflict' }],
    ['--a', 403, '--(o|)', { type: 'refused', error: expect.objectContaining({ code: 'FORBIDDEN' }) }],
    ['--#', 0, '--(o|)', { type: 'unknown', error: expect.objectContaining({ code: 'NETWORK' }) }],
    ['---', 0, '30s (o|)', { type: 'unknown', error: expect.objectContaining({ code: 'TIMEOUT' }) }],
    [
      '--a',
      { status: 200, body: blue, headers: { warning: '299 - "old"' } },
      '--(o|)',
      { type: 'saved', warnings: ['old'] },
    ],
  ])('answers a write by %s with %j', (diagram, a, expected, o) => {
    inVirtualTime(({ cold, expectObservable }) => {
      const { source } = marbleSource({
        events$: live$,
        writes: [cold(diagram, { a })],
        reads: [cold('---g', { g: green })],
      });
      expectObservable(saveBlue(source).outcome$).toBe(expected, { o });
    });
  });

  it.each([
    [[], /no diagram left in writes for PATCH/],
    [[of('a')], /"a" is not an answer/],
  ])('says what is wrong with its diagrams (%#)', (writes: any, message) => {
    inVirtualTime(() => {
      const { editor } = saveBlue(marbleSource({ events$: live$, writes }).source);
      expect(editor.state.outcome).toMatchObject({ error: { message: expect.stringMatching(message) } });
    });
  });
});
