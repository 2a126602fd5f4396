import { defer, finalize, map, mergeMap, of } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { nativeSource, podLogs } from '../../src/index.js';

const pod = (status = {}, uid = 'u1') => ({
  kind: 'Pod',
  metadata: { name: 'web', namespace: 'app', uid },
  spec: { containers: [{ name: 'app' }] },
  status: { containerStatuses: [{ name: 'app', restartCount: 0, state: { running: {} }, ...status }] },
});
const answer = (status, body) => [{ status, headers: {} }, JSON.stringify(body)];
const exited = { terminated: { exitCode: 2 } };
const line = (second, text) => `2026-01-01T00:00:${second}Z ${text}\n`;

const WIRE = {
  // Answers to a read of the Pod: running, exited, restarted, crash-looping, waiting, another of its name.
  R: answer(200, pod()),
  X: answer(200, pod({ state: exited })),
  S: answer(200, pod({ restartCount: 1, lastState: exited })),
  C: answer(200, pod({ state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: exited })),
  W: answer(200, pod({ state: { waiting: { reason: 'ContainerCreating' } } })),
  O: answer(200, pod({}, 'u2')),
  F: answer(403, { kind: 'Status' }),
  G: answer(404, { kind: 'Status', details: { name: 'web' } }),
  B: answer(429, { kind: 'Status', details: { retryAfterSeconds: 5 } }),
  // A log: its head, lines, a line that is older than its predecessor, a twin of a's timestamp, and half of c.
  h: [{ status: 200, headers: {} }],
  a: [line('10.100000000', 'a')],
  b: [line('11.200000000', 'b')],
  c: [line('12.300000000', 'c')],
  o: [line('11.199000000', 'o')],
  t: [line('10.100000000', 't')],
  p: [line('12.300000000', 'c').trimEnd()],
};

const EVENTS = {
  ...Object.fromEntries([...'abcot'].map((text) => [text, text])),
  L: 'live',
  r: 'retrying',
  X: 'container-exited 2',
  Y: 'container-exited',
  D: 'pod-deleted',
  E: 'end-of-log',
  F: 'failed FORBIDDEN',
  N: 'failed NETWORK',
};

/** Answers each request with the next of `responses`, and gives the query of each. */
function pin(responses: string[], events: string, options = {}, subscription?: string) {
  const random = vi.spyOn(Math, 'random').mockReturnValue(0);
  onTestFinished(() => random.mockRestore());
  const sent: string[] = [];
  const scheduler = new TestScheduler((actual, expected) => expect(actual).toEqual(expected));
  const open = new Set<object>();
  scheduler.run(({ cold, expectObservable }) => {
    const transport: any = ({ url }) =>
      defer(() => {
        sent.push(url.includes('/log') ? decodeURIComponent(url.split('container=app')[1].slice(1)) : 'pod');
        const request = {};
        open.add(request);
        return cold(responses[sent.length - 1] ?? '', WIRE).pipe(
          mergeMap((pieces: any) => pieces),
          finalize(() => open.delete(request)),
        );
      });
    const source = nativeSource({ proxy: '', scope: { version: 'v1', resource: 'pods' }, transport });
    const events$ = podLogs(source, pod(), { follow: true, ...options }).pipe(
      map(({ type, text, reason, exitCode, error }: any) =>
        type === 'failed' ? `failed ${error.code}` : `${text ?? reason ?? type} ${exitCode ?? ''}`.trim(),
      ),
    );
    expectObservable(events$, subscription).toBe(events, EVENTS);
  });
  expect([sent.length, open.size]).toEqual([responses.length, 0]);
  return sent;
}

const SINCE_A = 'sinceTime=2026-01-01T00:00:09Z';
const SINCE_B = 'sinceTime=2026-01-01T00:00:10Z';

// prettier-ignore
{
  test('a log that is not followed is one request, whose last line needs no line end', () => {
    expect(pin(['hab-p|'], '-ab--(cE|)', { follow: false, tailLines: 3 })).toEqual(['tailLines=3']);
    pin(['ha-#'], '-a-(N|)', { follow: false });
    pin(['(G|)'], '(D|)', { follow: false });
    expect(pin(['(h|)'], '(E|)', { previous: true })).toEqual(['previous=true']);
  });

  test('a followed log catches up, is live without waiting for headers, and closes on unsubscribe', () => {
    const sent = pin(['(R|)', 'ha|', '-----hab'], '-aL------b', { tailLines: 1 }, '^ 20ms !');
    expect(sent).toEqual(['pod', 'tailLines=1', `${SINCE_A}&follow=true`]);
  });

  test('the first drop is mended at once and unseen, and half a line is not emitted', () => {
    const sent = pin(['(R|)', '(h|)', 'habp#', '(R|)', 'habc|', 'habc'], 'Lab----c', {}, '^ 20ms !');
    expect(sent.slice(3, 5)).toEqual(['pod', SINCE_B]);
  });

  test('further failures wait 1 s, then 2 s, and never less than Retry-After', () => {
    pin(['(R|)', '(h|)', 'h#', '#', '#', '(B|)', '(R|)', '(h|)', ''], 'Lr 999ms r 1999ms r 4999ms L', {}, '9s !');
  });

  test('a line that is older than the last one read is not lost, nor are lines with equal timestamps', () => {
    pin(['(R|)', '(h|)', 'hb#', '(R|)', 'hbo|', 'hboc'], 'Lb--o---c', {}, '^ 20ms !');
    pin(['(R|)', '(h|)', 'hata#', '(R|)', 'hataat|', 'hataat'], 'Lata----at', {}, '^ 20ms !');
  });

  test('lines before the tail stay out, and a rotated file is read from its start', () => {
    pin(['(R|)', 'ht|', 'hatb'], '-tL--b', { tailLines: 1 }, '^ 20ms !');
    pin(['(R|)', 'ha|', 'hbc'], '-aLbc', {}, '^ 20ms !');
  });

  test('with tailLines 0, what is written during a drop is not lost', () => {
    const sent = pin(['(R|)', 'ha|', 'ha#', '(R|)', 'hab|', ''], '--L---b', { tailLines: 0 }, '^ 20ms !');
    expect(sent.slice(1, 5)).toEqual(['tailLines=1', `${SINCE_A}&follow=true`, 'pod', SINCE_A]);
    expect(pin(['(R|)', '(h|)', 'ha'], 'La', { tailLines: 0 }, '^ 20ms !')[2]).toBe('follow=true');
  });

  test('a quiet log is renewed unseen, after 30 s without headers or 45 s with them, from the same moment', () => {
    const round = (follow) => ['(R|)', '(h|)', follow];
    const sent = pin([...round(''), ...round('h'), ...round('ha')], 'L 75s a', { sinceSeconds: 10 }, '76s !');
    expect([sent[1], sent[4], sent[7]]).toEqual(['sinceSeconds=10', 'sinceSeconds=40', 'sinceSeconds=85']);
  });

  test('a dead link shows when the renewal gets no answer', () => {
    pin(['(R|)', '(h|)', 'h', ''], 'L 89999ms r', {}, '90100ms !');
  });

  test.each(['X', 'C'])('a clean end is the end only once the Pod says so (%s)', (state) => {
    const end = [`(${state}|)`, 'hab|', `(${state}|)`, 'habp|'];
    pin(['(R|)', '(h|)', 'h|', '(R|)', '(h|)', 'ha|', ...end], 'L-ar 1001ms b----(cX|)');
  });

  test('after a restart, the rest of the run that was followed is read, and not the next run', () => {
    const sent = pin(['(R|)', '(h|)', 'ha#', '(S|)', 'hab|', '(S|)', 'hab|'], 'La--b---(X|)');
    expect(sent[4]).toBe(`${SINCE_A}&previous=true`);
  });

  test.each(['G', 'O'])('a Pod that is gone or replaced ends it (%s)', (state) => {
    pin(['(R|)', '(h|)', 'ha|', `(${state}|)`], 'La(D|)');
  });

  test('a container that has yet to start is waited for, and read from its first line', () => {
    expect(pin(['(W|)', '(R|)', 'hab|', ''], 'r 500ms abL', { tailLines: 0 }, '1s !')[2]).toBe('');
  });

  test('without the right to read the Pod, a second clean end in a row stands for the exit', () => {
    pin(['(F|)', '(h|)', 'ha|', '(F|)', '(ha|)', 'ha|', '(F|)', '(ha|)'], 'La--r 999ms (Y|)');
  });

  test('without the right to read the log, it fails at once', () => {
    pin(['(R|)', '-(F|)'], '-(F|)');
  });
}

test('a line of any length is cut at 65,536 characters, and not inside one', () => {
  const pieces = [
    line('10.1', 'x').trimEnd(),
    ...Array(100).fill('😀'.repeat(30_000)),
    `\n${line('11.1', 'next')}`,
  ];
  const transport: any = () => of(WIRE.h[0], ...pieces);
  const events: any[] = [];
  const source = nativeSource({ proxy: '', scope: { version: 'v1', resource: 'pods' }, transport });
  podLogs(source, pod()).subscribe((event) => events.push(event));
  expect(events.slice(0, 2)).toEqual([
    { type: 'line', text: `x${'😀'.repeat(32_767)}`, timestamp: '2026-01-01T00:00:10.1Z', truncated: true },
    { type: 'line', text: 'next', timestamp: '2026-01-01T00:00:11.1Z', truncated: false },
  ]);
});
