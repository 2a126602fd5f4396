import { describe, expect, test } from 'vitest';
import { connectNativeWatch } from '../../src/index.js';
import { bookmark, listBody } from '../support/watch-wire.js';
import { OK, expectWatch, marbles, rule, scriptedServer } from './support/scripted-watch.js';

describe('renewal', () => {
  rule('a watch that ends on time is renewed at once from the checkpoint, and stays live', {
    answers: ['-(p|)', '-hm 44997ms |', '-hn'],
    requests: 'LW-- 44997ms X',
    events: '  cpsm 44997ms --n',
    until: '   ^ 46s !',
  });

  rule('a renewal that is accepted within 1 s never leaves live', {
    answers: ['-(p|)', '-h 44998ms |', '999ms h'],
    requests: 'LW- 44998ms W',
    events: '  cps',
    until: '   ^ 50s !',
  });

  rule('a renewal that takes over 1 s leaves live until it is accepted, with no snapshot', {
    answers: ['-(p|)', '-h 44998ms |', '1s -h'],
    requests: 'LW- 44998ms W',
    events: '  cps 44998ms 1s cl',
    until: '   ^ 50s !',
  });

  rule('a renewal that fails backs off and probes', {
    answers: ['-(p|)', '-h 44998ms |', '-#', '-(p|)', '-h'],
    requests: 'LW- 44998ms W--PW',
    events: '  cps 44998ms -r-c-l',
    until: '   ^ 50s !',
    emits: { r: 'retry 1 in 2: NETWORK' },
  });

  rule('a 410 that answers a renewal lists again at once, and shows no error', {
    answers: ['-(p|)', '-h 44998ms |', '-hg', '-(q|)', '-h'],
    requests: 'LW- 44998ms W-LY',
    events: '  cps 44998ms --cqs',
    until: '   ^ 50s !',
  });

  rule('a second 410 right after that is a failure', {
    answers: ['-(p|)', '-h 44998ms |', '-hg', '-(q|)', '-hg'],
    requests: 'LW- 44998ms W-LY---L',
    events: '  cps 44998ms --cqsr-c',
    until: '   ^ 50s !',
    emits: { r: 'retry 1 in 2: EXPIRED' },
  });

  rule('an end well before that time is a failure', {
    answers: ['-(p|)', '-h 40s |', '-h'],
    requests: 'LW- 40s --W',
    events: '  cps 40s r-cl',
    until: '   ^ 50s !',
    emits: { r: 'retry 1 in 2: DISCONNECTED' },
  });
});

describe('behind a buffering proxy, with nothing presumed', () => {
  const options = { presumeLive: false };

  rule('a body that a proxy holds back until the end arrives by the renewal', {
    answers: ['-(p|)', '-h 44998ms (mn|)', '-h'],
    requests: 'LW- 44998ms Z',
    events: '  cps 44998ms x',
    until: '   ^ 50s !',
    asks: { Z: 'watch from 12' },
    emits: { x: 'modified a@11, modified a@12' },
  });

  rule('when the headers are held too, watches become short enough to end before they are given up on', {
    answers: ['-(p|)', '-', '-(p|)', '12s (hm|)', '12s (hn|)'],
    requests: 'LW 29999ms --PA 11999ms B 11999ms C',
    events: '  cp 29999ms r-c- 11999ms x 999ms c 10999ms y 999ms c',
    until: '   ^ 60s !',
    asks: { A: 'watch from 10 for 12 s', B: 'watch from 11 for 12 s', C: 'watch from 12 for 12 s' },
    emits: { r: 'retry 1 in 2: TIMEOUT', x: 'synced, live, modified a@11', y: 'live, modified a@12' },
    options,
  });

  rule('once headers come promptly, watches are long again', {
    answers: ['-(p|)', '-', '-(p|)', '-h 11998ms |', '-h'],
    requests: 'LW 29999ms --PA 11999ms W',
    events: '  cp 29999ms r-c-s',
    until: '   ^ 60s !',
    asks: { A: 'watch from 10 for 12 s' },
    emits: { r: 'retry 1 in 2: TIMEOUT' },
    options,
  });

  test(
    'the timeout names that cause',
    marbles((m) => {
      const { transport } = scriptedServer(m, ['-(p|)', '-']);
      let last;
      connectNativeWatch('/k8s', { transport, maxRetries: 0 }).subscribe((event) => (last = event));
      m.flush();
      expect(last.state.error.message).toMatch(/within 30 s. A proxy may be buffering/);
    }),
  );
});

describe('a dead connection', () => {
  const emits = { r: 'retry 1 in 2: TIMEOUT' };

  test(
    'a watch that has not ended 5 s after its time is aborted and resumed, whatever it has sent',
    marbles((m) => {
      const { responses } = expectWatch(m, {
        answers: ['-(p|)', '-h 49997ms m', '-h'],
        requests: 'LW- 49997ms ----X',
        events: '  cps 49997ms m-r-cl',
        until: '   ^ 51s !',
        emits,
      });
      m.expect(responses[1]).toHaveSubscriptions('-^- 49997ms --!');
    }),
  );

  rule('with the most jitter, a stall is still noticed within a minute', {
    answers: ['-(p|)', '-h', '-h'],
    requests: 'LW- 59999ms -W',
    events: '  cps 59999ms rcl',
    until: '   ^ 61s !',
    emits: { r: 'retry 1 in 1: TIMEOUT' },
    options: { random: () => 0.999 },
  });

  rule('a watch with no headers for 30 s is aborted', {
    answers: ['-(p|)', '-'],
    requests: 'LW 3999ms P 25999ms --P',
    events: '  cp 29999ms r-c',
    until: '   ^ 31s !',
    emits,
  });

  rule('a list with no first byte for 65 s is aborted, whether or not it has headers', {
    answers: ['-', '-h'],
    requests: 'L 64999ms --L 64999ms --L',
    events: '  c 64999ms r-c 64999ms 2-c',
    until: '   ^ 131s !',
    emits: { ...emits, 2: 'retry 2 in 2: TIMEOUT' },
    options: { backoff: { initialMs: 2, maxMs: 2 } },
  });

  rule('a list whose first byte takes 35 s arrives, since the API server allows itself 60 s', {
    answers: ['35s (p|)', '-h'],
    requests: 'L 34999ms W',
    events: '  c 34999ms ps',
    until: '   ^ 40s !',
  });

  const body = listBody('10', ['a@5']);
  const sent = { 1: body.slice(0, 20), 2: body.slice(20), x: { ...OK, status: 503 } };

  rule('a list with no bytes for 30 s is aborted', {
    answers: ['-h1'],
    sent,
    requests: 'L-- 29999ms --L',
    events: '  c-- 29999ms r-c',
    until: '   ^ 31s !',
    emits,
  });

  rule('a slow list is not, as long as bytes come', {
    answers: ['29s h 29s 1 29s (2|)', '-h'],
    sent,
    requests: 'L 87001ms W',
    events: '  c 87001ms ps',
    until: '   ^ 90s !',
  });

  rule('a refusal whose body never ends is aborted', {
    answers: ['-(p|)', '-x'],
    sent,
    requests: 'LW 29999ms --P',
    events: '  cp 29999ms r-c',
    until: '   ^ 31s !',
    emits,
  });
});

describe('unsubscribing aborts the request and leaves no timer', () => {
  const phases = {
    'while a list waits for its headers': { answers: ['-'], requests: 'L', events: 'c' },
    'between two pages': {
      answers: ['-(1|)', '-h'],
      sent: { 1: [OK, listBody('10', ['a@5'], 'next')] },
      requests: 'LN',
      asks: { N: 'list after next' },
      events: 'cp',
    },
    'while a watch waits for its headers': { answers: ['-(p|)', '-'], requests: 'LW', events: 'cp' },
    'while live': { answers: ['-(p|)', '-hb'], sent: { b: bookmark('10') }, requests: 'LW', events: 'cps' },
    'while probing': {
      answers: ['-(p|)', '-#', '-'],
      requests: 'LW--P',
      events: 'cpr-c',
      emits: { r: 'retry 1 in 2: NETWORK' },
    },
    'during a backoff wait': {
      answers: ['-#'],
      requests: 'L',
      events: 'cr',
      emits: { r: 'retry 1 in 500: NETWORK' },
      options: { backoff: {} },
    },
    'during a renewal': {
      answers: ['-(p|)', '-h 44998ms |', '-'],
      requests: 'LW- 44998ms W',
      events: 'cps',
      leaveAtMs: 45_500,
    },
  };
  for (const [phase, { leaveAtMs = 10, ...script }] of Object.entries<any>(phases)) {
    test(
      phase,
      marbles((m) => {
        const { responses } = expectWatch(m, { ...script, until: `${leaveAtMs}ms !` });
        m.flush();
        expect(responses.at(-1).subscriptions[0].unsubscribedFrame).toBeLessThanOrEqual(leaveAtMs);
        expect(m.scheduler.now()).toBe(leaveAtMs);
      }),
    );
  }
});
