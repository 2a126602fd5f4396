import { BehaviorSubject, NEVER, firstValueFrom, map, of, throwError } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  KrmError,
  LiveResourceStore,
  commit,
  conditionalEditors,
  customSource,
  preview,
  regionPolicy,
} from '../../src/index.js';
import { portOf } from '../../src/streams/source.js';

const scope = { version: 'v1', resource: 'notes' };
const note = (version, text = 'a', rest = {}) => ({
  metadata: { uid: 'n', name: 'note', resourceVersion: String(version) },
  text,
  ...rest,
});
const state = (status) => ({ type: 'connection', state: { status } });
const events = {
  S: { type: 'snapshot', objects: [note(1)] },
  r: { type: 'reset' },
  s: { type: 'synced' },
  m: { type: 'modified', object: note(2, 'b') },
  d: { type: 'deleted', identity: { uid: 'n' } },
  y: state('syncing'),
  l: state('live'),
  e: state('closed'),
  x: { type: 'modified', object: { metadata: { uid: 'n', name: 'note', resourceVersion: 2 } } },
  z: { type: 'MODIFIED', object: note(2) },
};
const names = {
  c: 'connecting',
  y: 'syncing',
  l: 'live',
  t: 'terminal',
  e: 'closed',
  r: 'reset',
  a: 'added',
  s: 'synced',
  m: 'modified',
  d: 'deleted',
};
const marbles = (run) => new TestScheduler((actual, expected) => expect(actual).toEqual(expected)).run(run);

// prettier-ignore
test.for([
  ['is live after a snapshot',               '---S------m-d', 'c--(rasl)-m-d'],
  ['is syncing during a snapshot in pieces', '---r----s',     'c--(yr)-(sl)'],
  ['believes a stream that tells its state', '-y-r-s--l',     'cy-r-s--l'],
  ['is terminal after an error',             '--#',           'c-(t|)'],
  ['is terminal after the end',              '--|',           'c-(t|)'],
  ['stays closed after saying so',           '--e-m|',        'c-(e|)'],
  ['is terminal after a malformed object',   '--x-m',         'c-(t|)'],
  ['is terminal after an unknown event',     '--z-m',         'c-(t|)'],
])('a custom source %s', ([, given, expected]) => marbles(({ cold, expectObservable }) => {
  const { events$ } = portOf(customSource({ scope, events$: cold(given, events) }));
  expectObservable(events$.pipe(map((event) => (event.type === 'connection' ? event.state.status : event.type)))).toBe(expected, names);
}));

test('a store shows each attempt of a stream that retries by itself', () => {
  const error = new KrmError('NETWORK', 'Down.');
  const retrying = (attempt) => ({
    type: 'connection',
    state: { status: 'retrying', attempt, retryInMs: 1, error },
  });
  const events$ = new BehaviorSubject<any>(retrying(1));
  const store = new LiveResourceStore(customSource({ scope, events$ }));
  onTestFinished(() => store.close());
  events$.next(retrying(2));
  expect(store.connection).toEqual(retrying(2).state);
});

function editing(options) {
  const store = new LiveResourceStore<any>(
    customSource({ scope, events$: new BehaviorSubject(events.S), read: () => NEVER, ...options }),
  );
  onTestFinished(() => store.close());
  const editor = conditionalEditors(store, { policy: regionPolicy([['text']]) }).open(note(1));
  editor.set(['text'], 'b');
  return editor;
}

// prettier-ignore
test('a commit writes, and ends at the echo', () => marbles(({ cold, hot, expectObservable }) => {
  const events$ = new BehaviorSubject<any>(events.S);
  hot(                                '-----m', events).subscribe(events$);
  const write = vi.fn(() => cold(     '--o', { o: note(2, 'b') }));
  const outcome$ = commit(editing({ events$, write })).pipe(map(({ type }) => type));
  expectObservable(outcome$).toBe(    '-----(c|)', { c: 'committed' });
  expect(write.mock.calls).toEqual([[{ object: note(1), patch: { text: 'b' } }]]);
}));

describe('a save', () => {
  const fails = (error) => () => throwError(() => error);
  const responds =
    (status, body = '', type = 'application/json') =>
    () =>
      Promise.resolve(new Response(body || null, { status, headers: { 'content-type': type } }));
  const outcomeOf = async (write, read: any = () => of(note(2, 'a', { other: 1 }))) =>
    (await firstValueFrom(editing({ write, read }).save())).type;

  test.for([
    ['nothing', () => Promise.resolve(), 'saved'],
    ['no value', () => of(), 'saved'],
    ['a 204', responds(204), 'saved'],
    ['a 409', responds(409), 'version-stale'],
    ['a 412', responds(412), 'version-stale'],
    ['CONFLICT', fails(new KrmError('CONFLICT', 'Changed.')), 'version-stale'],
    ['NOT_FOUND', fails(new KrmError('NOT_FOUND', 'Gone.')), 'unavailable'],
    ['an error with a status', fails({ status: 403 }), 'refused'],
    ['a 502', responds(502), 'unknown'],
    ['a sign-in page', responds(200, '<html>', 'text/html'), 'unknown'],
    ['an exception', () => JSON.parse('{'), 'unknown'],
  ] as const)('that is answered with %s', async ([, write, type]) => {
    expect(await outcomeOf(write)).toBe(type);
  });

  test.for([
    ['nothing', () => of(undefined), 'unavailable'],
    ['a 404', responds(404), 'unavailable'],
    ['a rival edit', responds(200, JSON.stringify(note(2, 'c'))), 'draft-conflict'],
    ['a broken body', responds(200, '{"meta'), 'read-failed'],
  ] as const)('that was stale, and whose read finds %s', async ([, read, type]) => {
    expect(await outcomeOf(responds(409), read)).toBe(type);
  });

  test("shows the backend's causes", () => {
    const causes = [{ path: ['text'], field: 'text', message: 'Too short' }];
    const editor = editing({ write: fails(new KrmError('INVALID', 'Not valid.', { causes })) });
    editor.save();
    expect(editor.state).toMatchObject({
      causes,
      outcome: { type: 'refused', error: { message: 'Not valid.' } },
    });
  });
});

test("the backend's objects are not frozen", () => {
  editing({ write: () => NEVER });
  expect(Object.isFrozen(events.S.objects[0])).toBe(false);
});

test.for([
  [() => editing({}), /without write/],
  [() => editing({ write: () => NEVER, read: undefined }), /needs read beside write/],
  [() => editing({ events$: undefined, events: NEVER }), /Did you mean "events\$"/],
  [() => editing({ events$: [] }), /an Observable/],
  [() => preview(editing({ write: () => NEVER })), /needs a native source/],
] as const)('misuse throws at the call: %#', ([call, message]) => {
  expect(call).toThrow(message);
});
