import { throwError } from 'rxjs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connectNativeWatch } from '../../src/index.js';
import { bookmark, failure } from '../support/watch-wire.js';
import { expectWatch, marbles, refusal, rule } from './support/scripted-watch.js';

/** The waits between requests that all fail, with the default backoff. */
function waitsWith(m, random, count) {
  const sentAt = [];
  const transport = () => {
    sentAt.push(m.scheduler.now());
    return throwError(() => new Error('refused'));
  };
  connectNativeWatch('/k8s', { transport, random, maxRetries: count }).subscribe();
  m.flush();
  return sentAt.slice(1).map((at, index) => at - sentAt[index]);
}

describe('the wait', () => {
  test(
    'starts at 500 ms and doubles up to 30 s',
    marbles((m) => {
      expect(waitsWith(m, () => 0, 8)).toEqual([500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]);
    }),
  );

  test(
    'loses up to half to jitter',
    marbles((m) => {
      expect(waitsWith(m, () => 0.99999, 8)).toEqual([250, 500, 1000, 2000, 4000, 8000, 15_000, 15_000]);
    }),
  );

  test(
    'has no limit on its rounds, and is still 30 s after 10,000 of them',
    marbles((m) => {
      const transport = () => throwError(() => new Error('refused'));
      let last;
      const watch = connectNativeWatch('/k8s', { transport, random: () => 0 }).subscribe((event: any) => {
        if (event.state.status === 'retrying') last = event.state;
        if (last?.attempt === 10_000) watch.unsubscribe();
      });
      m.flush();
      expect(last).toMatchObject({ attempt: 10_000, retryInMs: 30_000 });
    }),
  );

  const date = 'Mon, 01 Jan 2024 00:00:00 GMT';
  const retryAfters = {
    'in seconds': refusal(429, { 'retry-after': '3' }),
    "as a date, by the server's clock": refusal(429, { 'retry-after': date.replace(':00 ', ':03 '), date }),
    'in a Status': refusal(429, {}, failure(429, 'busy', { retryAfterSeconds: 3 })),
  };
  for (const [form, x] of Object.entries(retryAfters)) {
    rule(`never undercuts a Retry-After ${form}`, {
      answers: ['-(x|)'],
      sent: { x },
      requests: 'L- 2999ms L',
      events: '  cr 2999ms c',
      until: '   ^ 4s !',
      emits: { r: 'retry 1 in 3000: RATE_LIMITED' },
    });
  }

  rule('ignores a Retry-After that makes no sense', {
    answers: ['-(x|)', '-(y|)'],
    sent: { x: refusal(429, { 'retry-after': 'soon' }), y: refusal(429, { 'retry-after': '-5' }) },
    requests: 'L--L----L',
    events: '  c1-c2---c',
    emits: { 1: 'retry 1 in 2: RATE_LIMITED', 2: 'retry 2 in 4: RATE_LIMITED' },
  });
});

describe('the count of failures', () => {
  const emits = { 1: 'retry 1 in 2: NETWORK', 2: 'retry 2 in 4: NETWORK' };

  rule('resets on an event', {
    answers: ['-#', '-(p|)', '-hm#'],
    requests: 'L--LW----X',
    events: '  c1-cpsm1-c',
    until: '   ^ 1s !',
    emits,
  });

  rule('resets on a bookmark that moves the checkpoint', {
    answers: ['-#', '-(p|)', '-hb#'],
    requests: 'L--LW----X',
    events: '  c1-cps-1-c',
    until: '   ^ 1s !',
    emits,
  });

  rule('does not reset on a bookmark that repeats it', {
    answers: ['-#', '-(p|)', '-hb#'],
    sent: { b: bookmark('10') },
    requests: 'L--LW------W',
    events: '  c1-cps-2---c',
    until: '   ^ 1s !',
    emits,
  });

  rule('resets after 30 s of health', {
    answers: ['-#', '-(p|)', '-h 29999ms #'],
    requests: 'L--LW- 29999ms --W',
    events: '  c1-cps 29999ms 1-c',
    until: '   ^ 31s !',
    emits,
  });

  rule('does not reset on headers and less than 30 s of health', {
    answers: ['-#', '-(p|)', '-h 29998ms #'],
    requests: 'L--LW- 29998ms ----W',
    events: '  c1-cps 29998ms 2---c',
    until: '   ^ 31s !',
    emits,
  });

  rule('does not reset on a list, so a loop of 410s slows down', {
    answers: ['-(p|)', '-hg', '-(p|)', '-hg', '-(p|)', '-hg'],
    requests: 'LW---LW-----LW---------L',
    events: '  cps1-cps2---cps3-------c',
    emits: { 1: 'retry 1 in 2: EXPIRED', 2: 'retry 2 in 4: EXPIRED', 3: 'retry 3 in 8: EXPIRED' },
  });
});

describe('in a browser', () => {
  afterEach(() => vi.unstubAllGlobals());

  /** Stands in for the window and the document, and counts the listeners on them. */
  function browser(m) {
    const window = new EventTarget();
    const document = Object.assign(new EventTarget(), { visibilityState: 'hidden' });
    const listeners = new Set();
    for (const [target, host] of [
      [window, globalThis],
      [document, document],
    ] as any) {
      const [add, remove] = [target.addEventListener.bind(target), target.removeEventListener.bind(target)];
      const stub = host === globalThis ? vi.stubGlobal : (name, value) => (host[name] = value);
      stub('addEventListener', (type, listener) => add(type, listeners.add(listener) && listener));
      stub('removeEventListener', (type, listener) => remove(type, listeners.delete(listener) && listener));
    }
    vi.stubGlobal('document', document);
    const turn = (visibilityState) => () =>
      Object.assign(document, { visibilityState }).dispatchEvent(new Event('visibilitychange'));
    const acts = {
      o: () => window.dispatchEvent(new Event('online')),
      v: turn('visible'),
      h: turn('hidden'),
    };
    return { listeners, play: (diagram) => m.cold(diagram, acts).subscribe((act) => act()) };
  }

  const script = {
    answers: ['-#', '-(p|)', '-h'],
    requests: 'L-----LW',
    events: '  cr----cps',
    emits: { r: 'retry 1 in 500: NETWORK' },
    options: { backoff: {} },
  };

  test(
    'coming online ends a wait at once, and does nothing while live',
    marbles((m) => {
      const { play, listeners } = browser(m);
      play('------o---o');
      expectWatch(m, script);
      m.flush();
      expect(listeners.size).toBe(0);
    }),
  );

  test(
    'the tab becoming visible ends a wait at once, and becoming hidden does not',
    marbles((m) => {
      browser(m).play('---h--v');
      expectWatch(m, script);
    }),
  );

  test(
    'waking never undercuts Retry-After',
    marbles((m) => {
      browser(m).play('------o');
      expectWatch(m, {
        answers: ['-(x|)'],
        sent: { x: refusal(429, { 'retry-after': '1' }) },
        requests: 'L- 999ms L',
        events: '  cr 999ms c',
        until: '   ^ 2s !',
        emits: { r: 'retry 1 in 5000: RATE_LIMITED' },
        options: { backoff: { initialMs: 5000 } },
      });
    }),
  );
});
