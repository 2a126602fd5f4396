import { NEVER, Subject, of, startWith } from 'rxjs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import {
  LiveResourceStore,
  StorePool,
  conditionalEditors,
  metadataSource,
  nativeSource,
  sharedEditors,
} from '../../src/index.js';
import { CONFIGMAPS, manualSource } from '../support/manual-source.js';
import { frame, listBody, objectAt } from '../support/watch-wire.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const LINGER_MS = 5000;
const OK = { status: 200, headers: {} };

/** A pool whose watch the test feeds. `visit` opens the one object, does something with it and leaves. */
function poolRig() {
  const frames$ = new Subject<string>();
  const answers = {
    list: () => of(OK, listBody('10', [objectAt('a@5', { data: { colour: 'red' } })])),
    watch: () => frames$.pipe(startWith(OK)),
    write: () => of(OK, JSON.stringify(objectAt('a@11'))),
  };
  const transport = ({ kind }) => answers[kind]();
  const pool = new StorePool<any>((scope) => nativeSource({ proxy: '/k8s', scope, transport }));
  const visit = (work) => {
    const { store, release } = pool.acquire({ ...CONFIGMAPS });
    const result = work(sharedEditors(store).get('uid-a'), store);
    release();
    return result;
  };
  const push = (short, data) => frames$.next(frame('MODIFIED', objectAt(short, { data })));
  return { pool, visit, push, watching: () => frames$.observed };
}

test('edit, leave, the server changes, come back: the edits are there, reconciled', () => {
  const { pool, visit, push } = poolRig();
  visit((editor) => editor.set(['data', 'colour'], 'blue'));
  vi.advanceTimersByTime(4 * LINGER_MS);
  push('a@11', { colour: 'red', size: 'large' });
  expect(pool.unsaved).toEqual([CONFIGMAPS]);
  expect(visit((editor) => editor.state.draft.data)).toEqual({ colour: 'blue', size: 'large' });
});

test.each([
  ['discarded', (editor) => editor.discard()],
  ['closed with their editors', (_editor, store) => sharedEditors(store).close()],
])('once the edits are %s, the store lingers and closes', (_how, end) => {
  const { pool, visit, watching } = poolRig();
  visit((editor) => editor.set(['data', 'colour'], 'blue'));
  visit(end);
  expect(pool.unsaved).toEqual([]);
  vi.advanceTimersByTime(LINGER_MS - 1);
  expect(watching()).toBe(true);
  vi.advanceTimersByTime(1);
  expect([watching(), vi.getTimerCount()]).toEqual([false, 0]);
});

test('a save that its user walked away from keeps the store until the echo', () => {
  const { visit, push, watching } = poolRig();
  visit((editor) => {
    editor.set(['data', 'colour'], 'blue');
    editor.save();
  });
  vi.advanceTimersByTime(LINGER_MS - 1);
  push('a@11', { colour: 'blue' });
  vi.advanceTimersByTime(LINGER_MS - 1);
  expect(watching()).toBe(true);
  vi.advanceTimersByTime(1);
  expect(watching()).toBe(false);
});

test('closing the pool closes the editors, unsaved or not', () => {
  const { pool, visit } = poolRig();
  const complete = vi.fn();
  visit((editor) => {
    editor.set(['data', 'colour'], 'blue');
    editor.state$.subscribe({ complete });
  });
  pool.close();
  expect(complete).toHaveBeenCalledOnce();
  expect([pool.unsaved, vi.getTimerCount()]).toEqual([[], 0]);
});

test('a store outside a pool has shared editors too, and new ones after they are closed', () => {
  const store = new LiveResourceStore(manualSource().source);
  const editors = sharedEditors(store);
  expect(sharedEditors(store)).toBe(editors);
  editors.close();
  expect(sharedEditors(store)).not.toBe(editors);
});

test('a metadata-only store cannot be edited', () => {
  const store = new LiveResourceStore(
    metadataSource({ proxy: '/k8s', scope: CONFIGMAPS, transport: () => NEVER }),
  );
  expect(() => conditionalEditors(store as any)).toThrow('A metadata source cannot be edited');
  expect(() => sharedEditors(store as any)).toThrow('A metadata source cannot be edited');
});
