import { NEVER, map, mergeMap, timer } from 'rxjs';
import { describe, test } from 'vitest';
import { connectResourceStream } from '../../src/index.js';
import { marbles, perFrame } from '../gateway/support/marbles.js';
import { SSE_HEAD, objectAt, sse, summary } from '../gateway/support/objects.js';

const upsert = (seq, type, label) => sse(seq, type, { object: objectAt(label), redacted: [] });
const error = (seq, code, terminal, more = {}) =>
  sse(seq, 'error', { code, message: 'why', terminal, ...more });

const SENT = {
  h: SSE_HEAD,
  s: [SSE_HEAD, sse(1, 'reset'), upsert(2, 'added', 'a@5'), sse(3, 'synced')],
  m: upsert(4, 'modified', 'a@6'),
  n: upsert(5, 'modified', 'a@7'),
  b: ': heartbeat\n\n',
  u: [SSE_HEAD, error(1, 'UNAUTHENTICATED', true)],
  x: error(4, 'UNAUTHENTICATED', true),
};

const EMITS = {
  c: 'connecting',
  s: 'syncing, reset, added a@5, synced, live',
  m: 'modified a@6',
  n: 'modified a@7',
  U: 'terminal UNAUTHENTICATED',
};

/** A stream on scripted answers, one for each request. Backoff starts at 2 ms and has no jitter. */
function scripted(m, answers: string[], sent = {}, options = {}) {
  const responses = answers.map((diagram) => m.cold(diagram, { ...SENT, ...sent }));
  const waiting = [...responses];
  const transport = () => (waiting.shift() ?? NEVER).pipe(mergeMap((pieces) => [pieces].flat()));
  const stream$ = connectResourceStream('/s', {
    transport,
    random: () => 0,
    backoff: { initialMs: 2 },
    ...options,
  });
  return { responses, events$: stream$.pipe(map(summary), perFrame) };
}

/** Asserts the events, and when each answer in `[answer, subscription]` is asked for and dropped. */
const scenario = ({ answers, events, until, sent, emits, options }: any) =>
  marbles((m) => {
    const { responses, events$ } = scripted(
      m,
      answers.map(([diagram]) => diagram),
      sent,
      options?.(),
    );
    m.expect(events$, until).toBeObservable(events, { ...EMITS, ...emits });
    answers.forEach(([, subscribed], index) => m.expect(responses[index]).toHaveSubscriptions(subscribed));
  });

const NOT_ASKED = [];

describe('sequence numbers', () => {
  test(
    'a gap drops the connection before the event, and the next one brings a snapshot',
    scenario({
      answers: [
        ['-s-n', '^--!'],
        ['-s', '-----^--!'],
      ],
      events: 'cs-r-cs',
      until: '^-------!',
      emits: { r: 'retrying BAD_FRAME' },
    }),
  );

  test(
    'a repeated number is a gap',
    scenario({
      answers: [['-smm', '^--!']],
      events: 'csmr',
      until: '^---!',
      emits: { r: 'retrying BAD_FRAME' },
    }),
  );

  test(
    'an unknown type is skipped, and uses up its number',
    scenario({
      answers: [['-s-z-n', '^------!']],
      sent: { z: sse(4, 'future', { object: 1 }) },
      events: 'cs---n',
      until: '^------!',
    }),
  );
});

describe('heartbeats', () => {
  test(
    '45 s of silence ends the connection',
    scenario({
      answers: [
        ['-s 19999ms b', '^ 65000ms !'],
        ['', '65003ms ^!'],
      ],
      events: 'cs 64999ms r-c',
      until: '^ 65003ms !',
      emits: { r: 'retrying TIMEOUT' },
    }),
  );

  test(
    'one that comes just in time keeps it',
    scenario({
      answers: [['-s 44998ms b 44998ms m', '^ 99999ms !']],
      events: 'cs 89997ms m',
      until: '^ 99999ms !',
    }),
  );
});

describe('snapshots', () => {
  test(
    'a resync leaves live and returns on the same connection',
    scenario({
      answers: [
        ['-s-r-p-y', '^--------!'],
        ['', NOT_ASKED],
      ],
      sent: {
        r: error(4, 'RESYNC_REQUIRED', false),
        p: [sse(5, 'reset'), upsert(6, 'added', 'b@9')],
        y: sse(7, 'synced'),
      },
      events: 'cs-r-p-y',
      until: '^--------!',
      emits: { r: 'syncing', p: 'reset, added b@9', y: 'synced, live' },
    }),
  );

  test(
    'a connection starts a snapshot even without a reset',
    scenario({
      answers: [['hp', '^--!']],
      sent: { p: [upsert(1, 'added', 'a@5'), sse(2, 'synced')] },
      events: 'cs',
      until: '^--!',
    }),
  );

  test(
    'a connection that ends inside a snapshot never reports synced',
    scenario({
      answers: [['hp|', '^-!']],
      sent: { p: sse(1, 'reset') },
      events: 'cpr',
      until: '^--!',
      emits: { p: 'syncing, reset', r: 'retrying DISCONNECTED' },
    }),
  );
});

describe('errors', () => {
  for (const code of ['FORBIDDEN', 'SCOPE_INVALID', 'SLOW_CONSUMER', 'INTERNAL']) {
    test(
      `a terminal ${code} is not retried, even after having been live`,
      scenario({
        answers: [
          ['-s-e', '^--!'],
          ['', NOT_ASKED],
        ],
        sent: { e: error(4, code, true) },
        events: 'cs-(t|)',
        emits: { t: `terminal ${code}` },
      }),
    );
  }

  for (const [code, reported] of [
    ['UPSTREAM_UNAVAILABLE', 'UPSTREAM_UNAVAILABLE'],
    ['INTERNAL', 'INTERNAL'],
    ['NEW_CODE', 'INTERNAL'],
  ]) {
    test(
      `${code} is retried, no sooner than retryAfterMs`,
      scenario({
        answers: [
          ['-s-e', '^--!'],
          ['-s', '--------^-!'],
        ],
        sent: { e: error(4, code, false, { retryAfterMs: 5 }) },
        events: 'cs-r----cs',
        until: '^---------!',
        emits: { r: `retrying ${reported}` },
      }),
    );
  }

  test(
    'another protocol version is terminal',
    scenario({
      answers: [['-v', '^!']],
      sent: { v: { status: 200, headers: { ...SSE_HEAD.headers, 'x-krm-stream-protocol': '2' } } },
      events: 'c(t|)',
      emits: { t: 'terminal UNEXPECTED_RESPONSE' },
    }),
  );
});

describe('signing in again', () => {
  const options = () => ({ reauthenticate: () => timer(3) });

  test(
    'without reauthenticate a refusal is terminal',
    scenario({ answers: [['-u', '^!']], events: 'c(U|)' }),
  );

  test(
    'a refusal inside a 200 renews the sign-in and repeats the request',
    scenario({
      answers: [
        ['-u', '^!'],
        ['-s', '----^--!'],
      ],
      events: 'c----s',
      until: '^------!',
      options,
    }),
  );

  test(
    'so does a 401 from a proxy in front',
    scenario({
      answers: [
        ['-p|', '^-!'],
        ['-s', '-----^-!'],
      ],
      sent: { p: { status: 401, headers: {} } },
      events: 'c-----s',
      until: '^------!',
      options,
    }),
  );

  test(
    'a fresh sign-in that is refused is terminal',
    scenario({
      answers: [
        ['-u', '^!'],
        ['-u', '----^!'],
        ['', NOT_ASKED],
      ],
      events: 'c----(U|)',
      options,
    }),
  );

  test(
    'a stream outlives one sign-in after another, and is not live meanwhile',
    scenario({
      answers: [
        ['-s 9998ms x', '^ 9999ms !'],
        ['-s 9998ms x', '10003ms ^ 9999ms !'],
        ['-s', '20006ms ^-!'],
      ],
      events: 'cs 9998ms c---s 9998ms c---s',
      until: '^ 20007ms !',
      options,
    }),
  );

  test(
    'sign-ins that are revoked at once are renewed a second apart',
    scenario({
      answers: [
        ['-sx', '^-!'],
        ['-sx', '-----^-!'],
        ['', '1008ms ^!'],
      ],
      events: 'csc---sc',
      until: '^ 1008ms !',
      options,
    }),
  );

  test(
    "a stream tries another's renewal first, and then its own",
    marbles((m) => {
      const renewal$ = m.cold('--r');
      const shared = { reauthenticate: () => renewal$ };
      const early = scripted(m, ['-u', ''], {}, shared);
      const late = scripted(m, ['-s----x', '-u', '-s'], {}, shared);
      m.expect(early.events$, '^-----------!').toBeObservable('c', EMITS);
      m.expect(late.events$, ' ^-----------!').toBeObservable('cs----c---s', EMITS);
      m.expect(renewal$).toHaveSubscriptions(['-^-!', '-------^-!']);
    }),
  );
});
