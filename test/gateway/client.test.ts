import fc from 'fast-check';
import { NEVER, concat, firstValueFrom, from, lastValueFrom, toArray } from 'rxjs';
import { describe, expect, test, vi } from 'vitest';
import { readServerSentEvents } from '../../src/api/framing/sse.js';
import {
  connectNativeWatch,
  connectResourceStream,
  gatewaySource,
  resourceStreamURL,
} from '../../src/index.js';
import { portOf } from '../../src/streams/source.js';
import { SSE_HEAD, objectAt, sse } from './support/objects.js';

const read = (pieces: string[]) => firstValueFrom(from(pieces).pipe(readServerSentEvents(), toArray()));

describe('the event reader', () => {
  test.each([
    ['data without a space', 'data:a\n\n', ['a']],
    ['only the first space', 'data:  a\n\n', [' a']],
    ['several data lines', 'data: a\ndata\ndata: b\n\n', ['a\n\nb']],
    ['comments and other fields', ': hi\n\nid: 1\nevent: x\nretry: 5\ndatum: no\ndata: a\n: hi\n\n', ['a']],
    ['a byte order mark', '\uFEFFdata: a\n\n', ['a']],
    ['separators that are not line endings', 'data: a\u2028b\n\n', ['a\u2028b']],
    ['an event that the stream ends in', 'data: a\n\ndata: b\n', ['a']],
  ])('handles %s', async (_, text, expected) => {
    expect(await read([text])).toEqual(expected);
  });

  test('gives the same events for every line ending and every way to cut the text', () => {
    const line = fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !/[\r\n]/.test(text));
    const events = fc.array(fc.array(line, { minLength: 1, maxLength: 3 }), { maxLength: 5 });
    const cuts = fc.array(fc.nat(200)).map((places) => [0, ...places.sort((a, b) => a - b)]);
    return fc.assert(
      fc.asyncProperty(events, fc.constantFrom('\n', '\r', '\r\n'), cuts, async (sent, ending, places) => {
        const lines = sent.flatMap((data) => [': note', ...data.map((text) => `data: ${text}`), '']);
        const text = lines.map((one) => one + ending).join('');
        const pieces = places.map((start, index) => text.slice(start, places[index + 1]));
        expect(await read(pieces)).toEqual(sent.map((data) => data.join('\n')));
      }),
    );
  });

  test('refuses an event that passes 16 MiB over many lines', async () => {
    const lines = Array(17).fill(`data: ${'x'.repeat(2 ** 20)}\n`);
    await expect(read(lines)).rejects.toMatchObject({ code: 'TOO_LARGE' });
  });
});

describe('addresses', () => {
  const scope = { version: 'v1', resource: 'secrets' };

  test('parameters come in the order of the protocol, without the empty ones', () => {
    const all = {
      projection: 'krm-spec/v1',
      labelSelector: 'a in (b)',
      name: 'system:x',
      namespace: 'n',
      ...scope,
      group: 'g',
      target: 'a&b',
    };
    expect(resourceStreamURL('/s/', all)).toBe(
      '/s?target=a%26b&group=g&version=v1&resource=secrets&namespace=n&name=system%3Ax&labelSelector=a%20in%20(b)&projection=krm-spec%2Fv1',
    );
    expect(resourceStreamURL('/s', { ...scope, group: '', name: undefined })).toBe(
      '/s?version=v1&resource=secrets',
    );
  });

  test('an object is addressed by its own namespace and name', () => {
    const transport = vi.fn<(request: any) => typeof NEVER>(() => NEVER);
    const source = gatewaySource({
      url: '/s',
      target: 'eu',
      scope: { ...scope, labelSelector: 'a' },
      transport,
    });
    portOf(source)
      .read?.({ metadata: { namespace: 'n', name: 'db' } } as any)
      .subscribe()
      .unsubscribe();
    expect(transport.mock.calls[0]?.[0].url).toBe(
      '/s/object?target=eu&version=v1&resource=secrets&namespace=n&name=db&labelSelector=a',
    );
  });

  test.each([
    [{ url: '/s', scope: { ...scope, fieldSelector: 'a=b' } }, /no fieldSelector/],
    [{ url: '/s', scope: { ...scope, resource: 'Secret' } }, /lowercase plural/],
    [{ url: '/s?x=1', scope }, /without a query/],
    [{ proxy: '/s', scope }, /gateway's URL/],
  ])('misuse throws at the call: %j', (options, message) => {
    expect(() => gatewaySource(options as any)).toThrow(message);
  });
});

describe('answers', () => {
  const answering = (...pieces) => ({ transport: () => concat(from(pieces), NEVER), maxRetries: 0 });
  const lastError = async (events$) => ((await lastValueFrom(events$)) as any).state.error;

  test('pointers become paths, and unknown fields are ignored', async () => {
    const redacted = [{ path: '/data/a~1b~0', rev: 2, future: true }];
    const frames = [
      sse(1, 'reset'),
      sse(2, 'added', { object: objectAt('a@1'), redacted, future: 1 }),
      'data: ?\n\n',
    ];
    const events = await lastValueFrom(
      connectResourceStream('/s', answering(SSE_HEAD, ...frames)).pipe(toArray()),
    );
    expect(events[3]).toEqual({
      type: 'added',
      object: objectAt('a@1'),
      redacted: [{ path: ['data', 'a/b~'], rev: 2 }],
    });
  });

  test.each([
    ['added', { object: { metadata: { name: 'a' } }, redacted: [] }],
    ['added', { object: objectAt('a@1'), redacted: [{ path: 'data', rev: 1 }] }],
    ['added', { object: objectAt('a@1'), redacted: {} }],
    ['deleted', { identity: { name: 'a' } }],
  ])('a malformed %s event ends the connection', async (type, fields) => {
    const error = await lastError(connectResourceStream('/s', answering(SSE_HEAD, sse(1, type, fields))));
    expect(error.code).toBe('BAD_FRAME');
  });

  test('a native answer to a gateway stream is rejected', async () => {
    const head = { status: 200, headers: { 'content-type': 'application/json' } };
    const error = await lastError(connectResourceStream('/k8s/api/v1/secrets', answering(head)));
    expect(error).toMatchObject({
      code: 'UNEXPECTED_RESPONSE',
      message: expect.stringContaining('nativeSource'),
    });
  });

  test("a gateway's answer to a native watch is rejected", async () => {
    const error = await lastError(connectNativeWatch('/s', answering(SSE_HEAD)));
    expect(error).toMatchObject({ code: 'UNEXPECTED_RESPONSE', message: expect.stringContaining('gateway') });
  });
});
