import { defer } from 'rxjs';
import { expect, test } from 'vitest';
import { expectWatch, marbles, rule } from './support/scripted-watch.js';

/** A `reauthenticate` whose calls can be asserted as subscriptions. */
function signIn(m, diagram = '---x') {
  const signIn$ = m.cold(diagram);
  return { signIn$, options: { reauthenticate: () => signIn$ } };
}

const terminal = { t: 'terminal: UNAUTHENTICATED' };

test(
  'a 401 on a list renews the sign-in and repeats the request, with no backoff',
  marbles((m) => {
    const { signIn$, options } = signIn(m);
    expectWatch(m, { answers: ['-(u|)', '-(p|)', '-h'], requests: 'L---LW', events: 'c----ps', options });
    m.expect(signIn$).toHaveSubscriptions('-^--!');
  }),
);

test(
  'five watches that are refused together share one renewal, and all resume',
  marbles((m) => {
    const { signIn$, options } = signIn(m);
    for (let watch = 0; watch < 5; watch++) {
      expectWatch(m, {
        answers: ['-(p|)', '-hm|', '-(u|)', '-hn'],
        requests: 'LW----X---X',
        events: '  cpsmr-c----ln',
        emits: { r: 'retry 1 in 2: DISCONNECTED' },
        options,
      });
    }
    m.expect(signIn$).toHaveSubscriptions('-------^--!');
  }),
);

test(
  'a 401 that was on its way during a renewal needs no second one',
  marbles((m) => {
    const { signIn$, options } = signIn(m);
    expectWatch(m, { answers: ['-(u|)'], requests: 'L---L', events: 'c', options });
    expectWatch(m, { answers: ['-------(u|)'], requests: 'L------L', events: 'c', options });
    m.expect(signIn$).toHaveSubscriptions('-^--!');
  }),
);

test(
  'a later expiry renews again',
  marbles((m) => {
    const { signIn$, options } = signIn(m);
    expectWatch(m, {
      answers: ['-(u|)', '-(p|)', '-(u|)', '-h'],
      requests: 'L---LW---W',
      events: '  c----p----s',
      options,
    });
    m.expect(signIn$).toHaveSubscriptions(['-^--!', '------^--!']);
  }),
);

test(
  'sources with different functions renew separately',
  marbles((m) => {
    for (const { signIn$, options } of [signIn(m), signIn(m)]) {
      expectWatch(m, { answers: ['-(u|)'], requests: 'L---L', events: 'c', options });
      m.expect(signIn$).toHaveSubscriptions('-^--!');
    }
  }),
);

test(
  'a 401 on the repeated request is terminal',
  marbles((m) => {
    const { signIn$, options } = signIn(m);
    expectWatch(m, {
      answers: ['-(u|)', '-(u|)'],
      requests: 'L---L',
      events: 'c----(t|)',
      emits: terminal,
      options,
    });
    m.expect(signIn$).toHaveSubscriptions('-^--!');
  }),
);

const failures = {
  throws: () => {
    throw new Error('no refresh token');
  },
  errors: () => defer(failures.throws),
};
for (const [how, reauthenticate] of Object.entries(failures)) {
  rule(`a renewal that ${how} leaves the 401 to be reported`, {
    answers: ['-(u|)', '-(u|)'],
    requests: 'LL',
    events: '  c-(t|)',
    emits: terminal,
    options: { reauthenticate },
  });
}

test(
  'one watch leaving does not cancel the renewal for another',
  marbles((m) => {
    const { signIn$, options } = signIn(m);
    expectWatch(m, { answers: ['-(u|)'], requests: 'L', events: 'c', until: '^-!', options });
    expectWatch(m, { answers: ['-(u|)'], requests: 'L---L', events: 'c', options });
    m.expect(signIn$).toHaveSubscriptions('-^--!');
  }),
);

test(
  'the last watch leaving ends the renewal, and nothing is repeated',
  marbles((m) => {
    const { signIn$, options } = signIn(m);
    expectWatch(m, { answers: ['-(u|)'], requests: 'L', events: 'c', until: '^-!', options });
    m.expect(signIn$).toHaveSubscriptions('-^!');
    m.flush();
    expect(m.scheduler.now()).toBe(2);
  }),
);
