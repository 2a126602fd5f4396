import { describe, expect, test, vi } from 'vitest';
import { connectNativeWatch } from '../../src/index.js';
import { describeEvent, failure, frame, listBody, objectAt } from '../support/watch-wire.js';
import { storeAt, until, watchServer } from './support/watch-server.js';

describe('frames split at any byte', () => {
  const data = { text: 'é € 😀 \u2028 "quoted" \\n' };
  const bytes = Buffer.from(frame('MODIFIED', objectAt('a@11', { data })) + frame('DELETED', 'a@12'));
  const list = Buffer.from(listBody('10', [objectAt('a@5', { data })]));

  /** A response whose body arrives in exactly these pieces, which a socket would not promise. */
  const inPieces = (body, cuts) =>
    new Response(
      new ReadableStream({
        start(controller) {
          [0, ...cuts].forEach((from, index) => controller.enqueue(body.subarray(from, cuts[index])));
          controller.close();
        },
      }),
    );

  const eventsWith = (listCuts, watchCuts) =>
    new Promise<any[]>((resolve) => {
      const fetch = async (url) =>
        url.includes('watch=') ? inPieces(bytes, watchCuts) : inPieces(list, listCuts);
      const events = [];
      connectNativeWatch('/k8s', { fetch, maxRetries: 0 }).subscribe({
        next: (event) => 'state' in event || events.push(event),
        complete: () => resolve(events),
      });
    });

  const expected = [
    { type: 'reset' },
    { type: 'added', object: objectAt('a@5', { data }) },
    { type: 'synced' },
    { type: 'modified', object: objectAt('a@11', { data }) },
    {
      type: 'deleted',
      identity: { uid: 'uid-a', apiVersion: 'v1', kind: 'ConfigMap', name: 'a', namespace: 'app' },
    },
  ];

  test('in two, at every position of a list and of a watch', async () => {
    for (let cut = 0; cut <= bytes.length; cut++) {
      expect(await eventsWith([cut % list.length], [cut])).toEqual(expected);
    }
  });

  test('into single bytes', async () => {
    expect(await eventsWith([...list.keys()], [...bytes.keys()])).toEqual(expected);
  });

  test('over a socket', async () => {
    const { url, watches } = await watchServer();
    const { store, shows } = storeAt(url);
    await shows('a@5 (live)');
    const longer = { text: data.text.repeat(50_000) };
    const line = Buffer.from(frame('MODIFIED', objectAt('a@11', { data: longer })));
    for (let at = 0; at < line.length; at += 4099) watches()[0].response.write(line.subarray(at, at + 4099));
    await shows('a@11 (live)');
    expect(store.get('uid-a').data).toEqual(longer);
  });
});

describe('unsubscribing closes the socket', () => {
  const phases = {
    'of a list that has no headers yet': { list: () => {} },
    'of a list in mid-body': { list: (response) => response.write('{"items":[') },
    'of a watch that has no headers yet': { watch: () => {} },
    'of an idle watch': { watch: (response) => response.flushHeaders() },
    'of a refusal in mid-body': { watch: (response) => response.writeHead(503).write('{') },
  };
  test.each(Object.entries(phases))('%s', async (_phase, answers) => {
    const { url, requests, answer } = await watchServer();
    Object.assign(answer, answers);
    const watch = connectNativeWatch(url).subscribe();
    await until(() => expect(requests.at(-1)).toMatchObject({ kind: Object.keys(answers)[0], open: true }));
    const { socket } = requests.at(-1).response;
    watch.unsubscribe();
    await until(() => expect(socket.destroyed).toBe(true));
  });

  test('even through a wrapped fetch that drops the abort signal', async () => {
    const { url, watches } = await watchServer();
    const { store, shows } = storeAt(url, { fetch: (target) => fetch(target) });
    await shows('a@5 (live)');
    store.close();
    await until(() => expect(watches()[0].open).toBe(false));
  });
});

describe('faults from the field', () => {
  test('frozen after a blip: the rows stay, the state leaves live, and it resumes from the last event', async () => {
    const { url, requests, watches } = await watchServer();
    const { store, states, shows } = storeAt(url);
    await shows('a@5 (live)');
    const sizes = new Set();
    store.snapshot$.subscribe(({ objects }) => sizes.add(objects.length));
    watches()[0].response.write(frame('MODIFIED', 'a@11'));
    await shows('a@11 (live)');

    watches()[0].response.destroy();
    await until(() => watches()[1].response.write(frame('MODIFIED', 'a@12')));
    await shows('a@12 (live)');
    expect(requests.map(({ query }) => query.resourceVersion)).toEqual([undefined, '10', '11']);
    expect(states.slice(-3).map(({ status }) => status)).toEqual(['retrying', 'connecting', 'live']);
    expect([...sizes]).toEqual([1]);
  });

  test('silent stall: the socket is closed within a minute, and the watch resumes', async () => {
    // Only the timers of RxJS are intervals, so those of the sockets stay real.
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    try {
      const { url, watches } = await watchServer();
      const { shows } = storeAt(url);
      await shows('a@5 (live)');
      watches()[0].response.write(frame('MODIFIED', 'a@11'));
      await shows('a@11 (live)');
      vi.advanceTimersByTime(60_000);
      await until(() =>
        expect(watches()).toMatchObject([{ open: false }, { open: true, query: { resourceVersion: '11' } }]),
      );
    } finally {
      vi.useRealTimers();
    }
  });

  test('410 loop: a new list, and the Status never shows as an object', async () => {
    const { url, answer, watches } = await watchServer();
    const { store, shows } = storeAt(url);
    await shows('a@5 (live)');
    const changes = [];
    store.objectEvents$.subscribe((event) => changes.push(describeEvent(event)));
    answer.list = (response) => response.end(listBody('20', ['a@5', 'b@15']));
    watches()[0].response.end(frame('ERROR', failure(410)));
    await shows('a@5 b@15 (live)');
    expect(changes).toEqual(['added b@15']);
    expect(watches()[1].query.resourceVersion).toBe('20');
  });

  test('token expiry storm: five watches, one call of reauthenticate, and all five resume', async () => {
    const { url, answer, watches } = await watchServer();
    let [token, validToken] = ['old', 'old'];
    const refused = [];
    const accept = answer.watch;
    answer.watch = (response, request) => {
      if (request.headers.authorization === validToken) accept(response, request);
      else refused.push(response.writeHead(401).end(JSON.stringify(failure(401))));
    };
    const reauthenticate = vi.fn(async () => {
      await until(() => expect(refused).toHaveLength(5));
      token = 'new';
    });
    const withToken = (target, init) => fetch(target, { ...init, headers: { authorization: token } });
    const stores = Array.from({ length: 5 }, () => storeAt(url, { fetch: withToken, reauthenticate }));
    for (const { shows } of stores) await shows('a@5 (live)');

    validToken = 'new';
    for (const { response } of watches()) response.end(frame('MODIFIED', 'a@11'));
    await until(() => expect(watches()).toHaveLength(15));
    for (const { shows } of stores) await shows('a@11 (live)');
    expect(reauthenticate).toHaveBeenCalledOnce();
  });
});
