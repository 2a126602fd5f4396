import { describe } from 'vitest';
import { listBody } from '../support/watch-wire.js';
import { OK, refusal, rule } from './support/scripted-watch.js';

// In these diagrams a watch without `h` is what Firefox shows of a quiet one.

// A watch whose held headers are released before its end, as by a bookmark.
const QUIET = '43s h 1999ms |';

describe('a watch that is silent for 4 s', () => {
  rule('is live once the server has answered a probe, and its events still arrive', {
    answers: ['-(p|)', '6s (hm)', '-(p|)'],
    requests: 'LW 3999ms P',
    events: '  cp 3999ms -s 1998ms m',
  });

  rule('is not live while the probe is silent too, as when the browser has queued both', {
    answers: ['-(p|)', '-', '-'],
    requests: 'LW 3999ms P',
    events: '  cp',
    until: '   ^ 29s !',
  });

  rule('fails with its probe', {
    answers: ['-(p|)', '-', '-#'],
    requests: 'LW 3999ms P--P',
    events: '  cp 3999ms -r-c',
    emits: { r: 'retry 1 in 2: NETWORK' },
  });

  rule('lists again when the server has not reached the checkpoint', {
    answers: ['-(p|)', '-', '-(o|)'],
    sent: { o: [OK, listBody('9', [])] },
    requests: 'LW 3999ms P--L',
    events: '  cp 3999ms -r-c',
    emits: { r: 'retry 1 in 2: EXPIRED' },
  });

  rule('needs no answer to the probe once its headers come', {
    answers: ['-(p|)', '4001ms h', '--#'],
    requests: 'LW 3999ms P',
    events: '  cp 3999ms -s',
  });

  rule('is not presumed with presumeLive: false', {
    answers: ['-(p|)', '-'],
    requests: 'LW',
    events: '  cp',
    options: { presumeLive: false },
  });

  rule('can still be refused, and a slow 403 does not renew its own retries', {
    answers: ['-(p|)', ...Array(4).fill(['4002ms (f|)', '-(p|)', '-(p|)']).flat()],
    requests: 'LW 3999ms P---PW 3999ms P---PW 3999ms P---PW 3999ms P',
    events: '  cp 3999ms -s1-c- 3999ms -l2-c- 3999ms -l3-c- 3999ms -l(t|)',
    until: '   ^ 20s !',
    emits: {
      1: 'retry 1 in 2: FORBIDDEN',
      2: 'retry 2 in 2: FORBIDDEN',
      3: 'retry 3 in 2: FORBIDDEN',
      t: 'terminal: FORBIDDEN',
    },
    options: { backoff: { initialMs: 2, maxMs: 2 } },
  });
});

rule('a refusal that takes 3 s is never shown as live', {
  answers: ['-(p|)', '3s (f|)'],
  requests: 'LW',
  events: '  cp 2999ms (t|)',
  emits: { t: 'terminal: FORBIDDEN' },
});

rule('a busy watch, whose first event may have released its headers, stays live through a quiet renewal', {
  answers: ['-(p|)', '-hm 44997ms |', '-', '-(q|)'],
  requests: 'LW-- 44997ms X 3999ms P',
  events: '  cpsm',
  until: '   ^ 60s !',
});

describe('a presumed watch', () => {
  rule('stays live through its renewals', {
    answers: ['-(p|)', QUIET, '-(p|)', QUIET, '-(p|)', '-', '-(p|)'],
    requests: 'LW 3999ms P 40999ms W 3999ms P 40999ms W 3999ms P',
    events: '  cp 3999ms -s',
    until: '   ^ 120s !',
  });

  rule('is short while a proxy holds all of it back until its end, and stays live', {
    answers: ['-(p|)', '45s (h|)', '-(p|)', '12s (hm|)', '-(p|)', '-h 11998ms |', '-h'],
    requests: 'LW 3999ms P 40999ms A 3999ms P 7999ms B 11999ms X',
    events: '  cp 3999ms -s 52998ms m',
    until: '   ^ 70s !',
    asks: { A: 'watch from 10 for 12 s', B: 'watch from 11 for 12 s' },
  });

  rule('leaves live when a renewal and its probe are both silent', {
    answers: ['-(p|)', QUIET, '-(p|)'],
    requests: 'LW 3999ms P 40999ms W 3999ms P',
    events: '  cp 3999ms -s 48998ms c',
    until: '   ^ 60s !',
  });

  rule('is noticed to be dead within a minute of its request, with the most jitter', {
    answers: ['-(p|)', '-', '-(p|)'],
    requests: 'LW 3999ms P 55999ms -P',
    events: '  cp 3999ms -s 55998ms rc',
    until: '   ^ 61s !',
    emits: { r: 'retry 1 in 1: TIMEOUT' },
    options: { random: () => 0.999 },
  });

  rule('does not reset the backoff, however long it lasts', {
    answers: ['-#', '-(p|)', '40s (x|)', '-(p|)'],
    sent: { x: refusal(504) },
    requests: 'L--LW 3999ms P 35999ms ----P',
    events: '  c1-cp 3999ms -s 35998ms 2---c',
    until: '   ^ 41s !',
    emits: { 1: 'retry 1 in 2: NETWORK', 2: 'retry 2 in 4: UPSTREAM_UNAVAILABLE' },
  });

  rule('does not reset it through the list that follows its 410', {
    answers: ['-#', '-(p|)', '40s (x|)', '-(p|)', '-(q|)', '-#'],
    sent: { x: refusal(410) },
    requests: 'L--LW 3999ms P 35999ms LY----P',
    events: '  c1-cp 3999ms -s 35998ms cq2---c',
    until: '   ^ 41s !',
    emits: { 1: 'retry 1 in 2: NETWORK', 2: 'retry 2 in 4: NETWORK' },
  });

  rule('resets it once the server has confirmed it by ending it on time', {
    answers: ['-#', '-(p|)', QUIET, '-(p|)', '5s #', '-(p|)'],
    requests: 'L--LW 3999ms P 40999ms W 3999ms P 999ms --P',
    events: '  c1-cp 3999ms -s 45998ms 1-c',
    until: '   ^ 51s !',
    emits: { 1: 'retry 1 in 2: NETWORK' },
  });

  rule('is not presumed again after two in a row never ended, since something swallows watches', {
    answers: ['-(p|)', '-', '-(p|)', '-(p|)', '-', '-(p|)', '-(p|)', '-'],
    requests: 'LW 3999ms P 45999ms --PW 3999ms P 45999ms ----PW',
    events: '  cp 3999ms -s 45998ms 1-c- 3999ms -l 45998ms 2---c',
    until: '   ^ 120s !',
    emits: { 1: 'retry 1 in 2: TIMEOUT', 2: 'retry 2 in 4: TIMEOUT' },
  });
});
