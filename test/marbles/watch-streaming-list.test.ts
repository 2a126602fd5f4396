import { describe } from 'vitest';
import { failure, frame } from '../support/watch-wire.js';
import { refusal, rule } from './support/scripted-watch.js';

const sent = {
  a: frame('ADDED', 'a@5'),
  e: frame('BOOKMARK', {
    metadata: { resourceVersion: '10', annotations: { 'k8s.io/initial-events-end': 'true' } },
  }),
  x: refusal(422),
  y: frame('ERROR', failure(500)),
  z: refusal(503),
  k: refusal(429),
};
const emits = { r: 'retry 1 in 2: NETWORK', g: 'retry 1 in 2: EXPIRED' };
const streaming = (name, script) =>
  rule(name, { sent, options: { streamingList: true }, ...script, emits: { ...emits, ...script.emits } });

streaming('one request brings the snapshot and then the changes', {
  answers: ['-haem'],
  requests: 'S',
  events: '  c-psm',
});

streaming('an empty collection is a snapshot too', {
  answers: ['-he'],
  requests: 'S',
  events: '  c-e',
  emits: { e: 'syncing, reset, synced, live' },
});

streaming('it is renewed as an ordinary watch, and stays live', {
  answers: ['-hae 44996ms |', '-hm'],
  requests: 'S--- 44996ms W',
  events: '  c-ps 44996ms --m',
  until: '   ^ 50s !',
});

streaming('a break after the snapshot resumes from its last version', {
  answers: ['-haem#', '-h'],
  requests: 'S------X',
  events: '  c-psmr-cl',
});

streaming('a break inside the snapshot starts it again, whatever versions it had shown', {
  answers: ['-hab#', '-hae'],
  requests: 'S-----S',
  events: '  c-p-r-c-ps',
});

streaming('a 410 starts a new streaming list', {
  answers: ['-haeg', '-hae'],
  requests: 'S-----S',
  events: '  c-psg-c-ps',
});

streaming('a 429 is waited out', {
  answers: ['-(k|)', '-hae'],
  requests: 'S--S',
  events: '  cr-c-ps',
  emits: { r: 'retry 1 in 2: RATE_LIMITED' },
});

describe('paging takes over, with no error', () => {
  for (const [how, answer] of [
    ['in a status', '--(x|)'],
    ['in the stream', '-hy'],
  ]) {
    streaming(`and for good, when the server refuses ${how}`, {
      answers: [answer, '-(p|)', '-hg', '-(q|)', '-h'],
      requests: 'S-LW---LY',
      events: '  c--psg-cqs',
    });
  }

  streaming('for one list, when the server is unavailable', {
    answers: ['--(z|)', '-(p|)', '-hg', '-hae'],
    requests: 'S-LW---S',
    events: '  c--psg-c-ps',
  });

  streaming('after 10 s of silence from a server that ignores the request for a snapshot', {
    answers: ['-ha', '-(q|)', '-h'],
    requests: 'S-- 9999ms LY',
    events: '  c-p 9999ms -qs',
    until: '   ^ 11s !',
    emits: { q: 'reset, added b@15' },
  });

  streaming('when the time of the watch is up before the snapshot is', {
    answers: ['-h 8s a 9s a 9s a 9s a 9s a 993ms |', '-(q|)', '-h'],
    requests: 'S 44999ms LY',
    events: '  c- 8s p 9s a 9s a 9s a 9s a 993ms -qs',
    until: '   ^ 46s !',
    emits: { a: 'added a@5', q: 'reset, added b@15' },
  });
});
