import { ReplaySubject, retry } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { patchObject, regionPolicy } from '../../src/index.js';
import { coreOf } from '../../src/store/store-core.js';
import { editorRig } from '../support/editor-rig.js';
import { configMap } from '../support/objects.js';
import { OUTCOMES, editing, marbles } from './support/editing.js';

const objects = {
  2: configMap(2, { colour: 'red', size: 'l' }),
  // Somebody else writes another field, and the button's write follows.
  5: configMap(5, { colour: 'green' }),
  6: configMap(6, { colour: 'green', size: 'l' }),
  // Somebody else writes the button's field.
  7: configMap(7, { colour: 'red', size: 's' }),
};
const enlarge = (editor) => editor.set(['data', 'size'], 'l');

/** `editing` with a button beside the form. Each frame of `clicks` presses it. */
function withButton(m, { clicks, user = '', options = {}, ...diagrams }: any) {
  const rig = editing(m, { user, objects, failures: { C: 409, F: 403 }, ...diagrams });
  const { listeners } = coreOf(rig.store);
  const before = listeners.size;
  const results$ = new ReplaySubject<string>(Infinity);
  m.cold(clicks).subscribe(() =>
    patchObject(rig.store, rig.editor.state.server, enlarge, options).subscribe(({ type }) => {
      const letter = type === 'committed' ? 'C' : OUTCOMES[type];
      results$.next(listeners.size > before ? 'the draft is still open' : letter);
    }),
  );
  return { ...rig, results: (diagram) => m.expect(results$).toBeObservable(diagram) };
}

// prettier-ignore
describe('patchObject', () => {
  test("writes its own edit, and leaves a form's typing unsent", marbles((m) => {
    const pin = withButton(m, {
      user:      '-t',
      clicks:    '--p',
      watch:     '------2',
      writes:     ['--2'],
    });
    pin.requests('--P');
    pin.results( '------C');
    pin.draft(   'rb');
    pin.dirt(    'cd');
    m.flush();
    expect(pin.bodies.map(({ data }) => data)).toEqual([{ size: 'l' }]);
  }));

  test('sends again after a change to another field', marbles((m) => {
    const pin = withButton(m, {
      clicks:    '-p',
      watch:     '---------6',
      writes:    ['--C', '--6'],
      reads:       ['--5'],
    });
    pin.requests('-P-G-P');
    pin.results( '---------C');
  }));

  test('does not overwrite a change to its own field', marbles((m) => {
    const pin = withButton(m, {
      clicks:    '-p',
      writes:    ['--C'],
      reads:       ['--7'],
    });
    pin.requests('-P-G');
    pin.results( '-----d');
    pin.dirt(    'c');
  }));

  test.for([['F', 'f'], ['#', 'u']])('sends nothing more after the answer %s', ([answer, outcome]) => marbles((m) => {
    const pin = withButton(m, {
      clicks:    '-p',
      writes:   [`--${answer}`],
    });
    pin.requests('-P');
    pin.results(`---${outcome}`);
  })());

  test('waits for the watch to return', marbles((m) => {
    const pin = withButton(m, {
      watch:     '-X-------2',
      clicks:    '--p',
      writes:        ['--2'],
    });
    pin.requests('-----P');
    pin.results( '---------C');
  }));

  test('gives up for good after waitMs', marbles((m) => {
    const pin = withButton(m, {
      watch:     '-X',
      clicks:    '--p', options: { waitMs: 2 },
    });
    pin.requests('');
    pin.results( '----r');
  }));
});

describe('the call', () => {
  const object = configMap(1, { colour: 'red' });

  test('needs no subscriber, and writes once for many', () => {
    const { store, requests } = editorRig(object);
    const outcome$ = patchObject(store, object, enlarge, { fieldManager: 'button' });
    expect(requests.map(({ url }) => url)).toEqual([expect.stringContaining('fieldManager=button')]);
    outcome$.pipe(retry(2)).subscribe().unsubscribe();
    expect(requests).toHaveLength(1);
    store.close();
  });

  test.for([
    ['no function', undefined, {}, /synchronous function/],
    ['an async function', async (editor) => enlarge(editor), {}, /synchronous function/],
    ['a save inside', (editor) => [enlarge(editor), editor.save()], {}, /after batch/],
    ['a read-only path', enlarge, { policy: regionPolicy([['spec']]) }, /read-only/],
    ['a dry run', enlarge, { dryRun: true }, /no dry run/],
    ['a misspelt option of commit', enlarge, { waitMS: 1 }, /waitMs/],
    ['a misspelt option of the editors', enlarge, { fieldmanager: 'a' }, /fieldManager/],
  ] as any[])('throws for %s, sends nothing and keeps nothing', ([, edit, options, message]) => {
    const { store, requests } = editorRig(object);
    const before = coreOf(store).listeners.size;
    expect(() => patchObject(store, object, edit, options)).toThrow(message);
    expect([requests, coreOf(store).listeners.size]).toEqual([[], before]);
  });

  test('is unavailable for an object that has gone, and unchanged without edits', () => {
    const { store, push, requests } = editorRig(object);
    const types = [];
    patchObject(store, object, () => undefined).subscribe(({ type }) => types.push(type));
    push(object, 'DELETED');
    patchObject(store, object, enlarge).subscribe(({ type }) => types.push(type));
    expect([types, requests]).toEqual([['unchanged', 'unavailable'], []]);
  });
});
