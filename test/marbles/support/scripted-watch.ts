import { NEVER, Subject, auditTime, buffer, connect, filter, map, mergeMap } from 'rxjs';
import { configure } from 'rxjs-marbles';
import { expect, test } from 'vitest';
import { connectNativeWatch } from '../../../src/index.js';
import {
  VERSION_TOO_LARGE,
  bookmark,
  describeEvent,
  failure,
  frame,
  listBody,
} from '../../support/watch-wire.js';

export const { marbles } = configure({
  frameworkMatcher: true,
  assertDeepEqual: (actual, expected) => expect(actual).toStrictEqual(expected),
});

export const OK = { status: 200, headers: {} };

/** A whole refusal: its head, then its Status. */
export const refusal = (status, headers = {}, body: object = failure(status)) => [
  { status, headers },
  JSON.stringify(body),
];

/** What the server can send. `#` is a network failure. */
const ANSWERS = {
  h: OK,
  p: [OK, listBody('10', ['a@5'])],
  q: [OK, listBody('20', ['b@15'])],
  m: frame('MODIFIED', 'a@11'),
  n: frame('MODIFIED', 'a@12'),
  b: bookmark('11'),
  g: frame('ERROR', failure(410)),
  u: refusal(401),
  f: refusal(403),
  t: refusal(504, {}, VERSION_TOO_LARGE),
};

/** What a watch can emit within one frame. */
const EVENTS = {
  c: 'connecting',
  p: 'syncing, reset, added a@5',
  q: 'syncing, reset, added b@15',
  s: 'synced, live',
  l: 'live',
  m: 'modified a@11',
  n: 'modified a@12',
};

const REQUESTS = {
  L: 'list',
  W: 'watch from 10',
  X: 'watch from 11',
  Y: 'watch from 20',
  S: 'stream',
  P: 'probe',
};

/** Joins the texts of one frame, which keeps diagrams aligned: a group in brackets takes up frames. */
export const perFrame = connect((texts$) =>
  texts$.pipe(
    buffer(texts$.pipe(auditTime(0))),
    filter((texts) => texts.length > 0),
    map((texts) => texts.join(', ')),
  ),
);

function describeRequest({ kind, url }) {
  const query = new URL(url, 'http://localhost').searchParams;
  if (kind === 'list') return query.has('continue') ? `list after ${query.get('continue')}` : 'list';
  if (kind === 'probe')
    return query.has('resourceVersion') ? `probe ${query.get('resourceVersion')}` : 'probe';
  if (query.has('sendInitialEvents')) return 'stream';
  const seconds = Number(query.get('timeoutSeconds'));
  return `watch from ${query.get('resourceVersion') ?? 'now'}${seconds < 45 ? ` for ${seconds} s` : ''}`;
}

/** A transport that gives each request the next answer. Time in an answer counts from its request. */
export function scriptedServer(m, answers: string[], values = {}) {
  const requests$ = new Subject<string>();
  const responses = answers.map((diagram) => m.cold(diagram, { ...ANSWERS, ...values }, new Error('reset')));
  const waiting = [...responses];
  return {
    responses,
    expectRequests: (diagram, more = {}) =>
      m.expect(requests$.pipe(perFrame)).toBeObservable(diagram, { ...REQUESTS, ...more }),
    transport(request) {
      requests$.next(describeRequest(request));
      return (waiting.shift() ?? NEVER).pipe(mergeMap((sent) => [sent].flat()));
    },
  };
}

/** No jitter, so a watch asks for 45 s. Backoff starts at 2 ms, so that it fits a diagram. */
export const STEADY = { random: () => 0, backoff: { initialMs: 2 } };

/**
 * Runs a native watch against scripted answers, and asserts its events and requests until it is unsubscribed.
 * `sent`, `emits` and `asks` add letters to the three legends above.
 */
export function expectWatch(m, script) {
  const { answers, requests, events, until = '^ 10s !', sent, emits, asks, options } = script;
  const server = scriptedServer(m, answers, sent);
  const watch$ = connectNativeWatch('/k8s/api/v1/configmaps', {
    ...STEADY,
    transport: server.transport,
    ...options,
  });
  server.expectRequests(requests, asks);
  m.expect(watch$.pipe(map(describeEvent), perFrame), until).toBeObservable(events, { ...EVENTS, ...emits });
  return server;
}

/** A test that is one script. */
export const rule = (name: string, script) =>
  test(
    name,
    marbles((m) => void expectWatch(m, script)),
  );
