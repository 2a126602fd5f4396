import { describe } from 'vitest';
import { VERSION_TOO_LARGE, bookmark, failure, frame, listBody } from '../support/watch-wire.js';
import { OK, refusal, rule } from './support/scripted-watch.js';

describe('list, then watch', () => {
  rule('synced and live wait until the watch is accepted', {
    answers: ['-(p|)', '---h-m'],
    requests: 'LW',
    events: '  cp--s-m',
  });

  rule('a list is read page by page as one snapshot, and watched from its version', {
    answers: ['-(1|)', '-(2|)', '-h'],
    sent: { 1: [OK, listBody('10', ['a@5'], 'next')], 2: [OK, listBody('10', ['b@6'])] },
    requests: 'LNW',
    events: '  cpas',
    asks: { N: 'list after next' },
    emits: { a: 'added b@6' },
  });

  rule('an empty collection is a snapshot too, even with `items: null`', {
    answers: ['-(e|)', '-h'],
    sent: { e: [OK, '{"metadata":{"resourceVersion":"10"},"items":null}'] },
    requests: 'LW',
    events: '  ces',
    emits: { e: 'syncing, reset' },
  });

  rule('additions and deletions pass, and bookmarks do not', {
    answers: ['-(p|)', '-habd'],
    sent: { a: frame('ADDED', 'b@11'), d: frame('DELETED', 'a@12') },
    requests: 'LW',
    events: '  cpsa-d',
    emits: { a: 'added b@11', d: 'deleted a' },
  });
});

describe('resume from the checkpoint, with no snapshot', () => {
  const endings = [
    ['a clean end', '-|', 'DISCONNECTED'],
    ['a network failure', '-#', 'NETWORK'],
    ['a cut frame', 'x|', 'DISCONNECTED'],
    ['an ERROR frame that is not a 410', '-e', 'INTERNAL'],
  ];
  for (const [ending, diagram, code] of endings) {
    rule(`after ${ending}`, {
      answers: ['-(p|)', `-hm${diagram}`, '-hn'],
      sent: { x: frame('MODIFIED', 'a@12').slice(0, -20), e: frame('ERROR', failure(500)) },
      requests: 'LW-----X',
      events: '  cpsm-r-cln',
      emits: { r: `retry 1 in 2: ${code}` },
    });
  }

  const statuses = [
    [408, 'TIMEOUT'],
    [429, 'RATE_LIMITED'],
    [500, 'INTERNAL'],
    [502, 'UPSTREAM_UNAVAILABLE'],
    [503, 'UPSTREAM_UNAVAILABLE'],
    [504, 'UPSTREAM_UNAVAILABLE'],
  ];
  for (const [status, code] of statuses) {
    rule(`after a ${status}`, {
      answers: ['-(p|)', '-(x|)', '-(p|)', '-h'],
      sent: { x: refusal(status) },
      requests: 'LW--PW',
      events: '  cpr-c-s',
      emits: { r: `retry 1 in 2: ${code}` },
    });
  }

  rule('a bookmark moves the checkpoint', {
    answers: ['-(p|)', '-hb#', '-h'],
    requests: 'LW----X',
    events: '  cps-r-cl',
    emits: { r: 'retry 1 in 2: NETWORK' },
  });

  rule('a list that fails has no checkpoint, and starts from its first page', {
    answers: ['-(1|)', '-#', '-(p|)', '-h'],
    sent: { 1: [OK, listBody('7', ['a@5'], 'next')] },
    requests: 'LN--LW',
    events: '  cpr-cps',
    asks: { N: 'list after next' },
    emits: { r: 'retry 1 in 2: NETWORK' },
  });
});

describe('drop the checkpoint and list again', () => {
  const losses = [
    ['a 410 as an event', frame('ERROR', failure(410)), 'EXPIRED'],
    ['a version that is too large', frame('ERROR', VERSION_TOO_LARGE), 'UPSTREAM_UNAVAILABLE'],
    ['a frame that is not JSON', '{"type":\n', 'BAD_FRAME'],
    ['a frame of an unknown type', frame('RENAMED', 'a@11'), 'BAD_FRAME'],
    [
      'an object without a UID',
      frame('ADDED', { metadata: { name: 'a', resourceVersion: '11' } }),
      'BAD_FRAME',
    ],
    ['a bookmark without a version', bookmark(''), 'BAD_FRAME'],
  ];
  for (const [loss, x, code] of losses) {
    rule(`after ${loss}`, {
      answers: ['-(p|)', '-hx', '-(q|)', '-h'],
      sent: { x },
      requests: 'LW---LY',
      events: '  cpsr-cqs',
      emits: { r: `retry 1 in 2: ${code}` },
    });
  }

  rule('after a 410 as a status', {
    answers: ['-(p|)', '-(x|)', '-(q|)', '-h'],
    sent: { x: refusal(410) },
    requests: 'LW--LY',
    events: '  cpr-cqs',
    emits: { r: 'retry 1 in 2: EXPIRED' },
  });

  rule('after an expired page token, without the inconsistent continuation that it offers', {
    answers: ['-(1|)', '-(x|)', '-(q|)', '-h'],
    sent: {
      1: [OK, listBody('10', ['a@5'], 'next')],
      x: refusal(410, {}, { ...failure(410), metadata: { continue: 'inconsistent' } }),
    },
    requests: 'LN--LY',
    events: '  cpr-cqs',
    asks: { N: 'list after next' },
    emits: { r: 'retry 1 in 2: EXPIRED' },
  });
});

describe('a watch that ends within 1 s with no progress', () => {
  const emits = {
    1: 'retry 1 in 2: DISCONNECTED',
    2: 'retry 2 in 2: DISCONNECTED',
    3: 'retry 3 in 2: DISCONNECTED',
  };
  const options = { backoff: { initialMs: 2, maxMs: 2 } };

  rule('is a failure, and the third in a row lists again', {
    answers: ['-(p|)', '-h|', '-h|', '-h|', '-(q|)', '-h'],
    requests: 'LW---W---W---LY',
    events: '  cps1-cl2-cl3-cqs',
    emits,
    options,
  });

  rule('is not in a row with one before progress', {
    answers: ['-(p|)', '-h|', '-h|', '-hm|', '-h|', '-h'],
    requests: 'LW---W---W----X---X',
    events: '  cps1-cl2-clm1-cl2-cl',
    emits,
    options,
  });

  rule('is not in a row with one that lasted a second', {
    answers: ['-(p|)', '-h|', '-h|', '-h 999ms |', '-h'],
    requests: 'LW---W---W- 999ms --W',
    events: '  cps1-cl2-cl 999ms 3-cl',
    emits,
    options,
  });
});

describe('after a resume has itself failed', () => {
  const emits = {
    1: 'retry 1 in 2: NETWORK',
    2: 'retry 2 in 2: NETWORK',
    3: 'retry 3 in 2: NETWORK',
    t: 'retry 3 in 2: UPSTREAM_UNAVAILABLE',
  };
  const options = { backoff: { initialMs: 2, maxMs: 2 } };

  rule('the checkpoint is probed before it is watched from, and the probe is no snapshot', {
    answers: ['-(p|)', '-h#', '-#', '-(q|)', '-h'],
    requests: 'LW---W--PW',
    events: '  cps1-c2-c-l',
    emits,
    options,
  });

  rule('a probe that fails is repeated', {
    answers: ['-(p|)', '-h#', '-#', '-#', '-(q|)', '-h'],
    requests: 'LW---W--P--PW',
    events: '  cps1-c2-c3-c-l',
    emits,
    options,
  });

  rule('a checkpoint from the future, as after an etcd restore, leads to a new list', {
    answers: ['-(p|)', '-h#', '-#', '-(t|)', '-(q|)', '-h'],
    requests: 'LW---W--P--LY',
    events: '  cps1-c2-ct-cqs',
    emits,
    options,
  });

  rule('so does a server whose version is behind the checkpoint', {
    answers: ['-(p|)', '-h#', '-#', '-(o|)', '-(q|)', '-h'],
    sent: { o: [OK, listBody('9', [])] },
    requests: 'LW---W--P--LY',
    events: '  cps1-c2-ce-cqs',
    emits: { ...emits, e: 'retry 3 in 2: EXPIRED' },
    options,
  });

  rule('versions that have no order are left to the server to compare', {
    answers: ['-(p|)', '-h#', '-#', '-(o|)', '-(o|)', '-h'],
    sent: { o: [OK, listBody('opaque', [])] },
    requests: 'LW---W--PVW',
    events: '  cps1-c2-c--l',
    asks: { V: 'probe 10' },
    emits,
    options,
  });
});

describe('a list without a version, as of OpenShift Projects', () => {
  const script = { sent: { p: [OK, listBody(undefined, ['a@5'])] }, asks: { N: 'watch from now' } };

  rule('is watched from now, and listed again after a failure, since there is nothing to resume from', {
    ...script,
    answers: ['-(p|)', '-hm#', '-(p|)', '-h'],
    requests: 'LN----LN',
    events: '  cpsmr-cps',
    emits: { r: 'retry 1 in 2: NETWORK' },
  });

  const again = 'reset, added a@5, synced';

  rule('is listed again at each renewal, which finds deletions, and stays live', {
    ...script,
    answers: ['-(p|)', '-h 44998ms |', '-(p|)', '-h 44998ms |', '-(p|)', '-hm'],
    requests: 'LN- 44998ms LN 44999ms LN',
    events: '  cps 44998ms -a 44999ms -a-m',
    until: '   ^ 95s !',
    emits: { a: again },
  });

  rule('leaves live when that list is slow', {
    ...script,
    answers: ['-(p|)', '-h 44998ms |', '2s (p|)', '-h'],
    requests: 'LN- 44998ms L 1999ms N',
    events: '  cps 44998ms 1s c 999ms al',
    until: '   ^ 50s !',
    emits: { a: again },
  });
});

describe('terminal', () => {
  const statuses = [
    [400, 'BAD_REQUEST'],
    [401, 'UNAUTHENTICATED'],
    [403, 'FORBIDDEN'],
    [404, 'NOT_FOUND'],
    [405, 'BAD_REQUEST'],
    [422, 'INVALID'],
    [302, 'UNEXPECTED_RESPONSE'],
  ];
  for (const [status, code] of statuses) {
    rule(`a ${status} ends the stream, with no retry`, {
      answers: ['-(x|)'],
      sent: { x: refusal(status) },
      requests: 'L',
      events: '  c(t|)',
      emits: { t: `terminal: ${code}` },
    });
  }

  rule('a user who may list but not watch is never synced', {
    answers: ['-(p|)', '-(f|)'],
    requests: 'LW',
    events: '  cp(t|)',
    emits: { t: 'terminal: FORBIDDEN' },
  });

  const emits = {
    1: 'retry 1 in 2: NETWORK',
    2: 'retry 2 in 2: FORBIDDEN',
    3: 'retry 3 in 2: FORBIDDEN',
    4: 'retry 4 in 2: FORBIDDEN',
    5: 'retry 5 in 2: NETWORK',
    6: 'retry 6 in 2: FORBIDDEN',
    t: 'terminal: FORBIDDEN',
  };
  const options = { backoff: { initialMs: 2, maxMs: 2 } };

  rule('a 403 after having been live gets three retries', {
    answers: ['-(p|)', '-h#', '-(f|)', '-(f|)', '-(f|)', '-(f|)'],
    requests: 'LW---W--P--P--P',
    events: '  cps1-c2-c3-c4-c(t|)',
    emits,
    options,
  });

  rule('being live again renews those three retries', {
    answers: ['-(p|)', '-h#', '-(f|)', '-(f|)', '-(f|)', '-(p|)', '-h#', '-(f|)'],
    requests: 'LW---W--P--P--PW---W--P',
    events: '  cps1-c2-c3-c4-c-l5-c6-c',
    until: '   ^-----------------------!',
    emits,
    options,
  });

  rule('maxRetries counts retries in a row', {
    answers: ['-#', '-#'],
    requests: 'L--L',
    events: '  c1-c(t|)',
    emits: { ...emits, t: 'terminal: NETWORK' },
    options: { maxRetries: 1 },
  });
});
