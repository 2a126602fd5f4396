import { createParser } from 'eventsource-parser';
import fc from 'fast-check';
import { from } from 'rxjs';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { MAX_FRAME_CHARS } from '../../src/api/framing/limits.js';
import { splitList } from '../../src/api/framing/list-parts.js';
import { readServerSentEvents } from '../../src/api/framing/sse.js';
import { parseQuery } from '../../src/host/gateway/scope-query.js';
import { validateGuardedJsonPatch, validateNativeMergePatch } from '../../src/host/index.js';
import { checkResourceVersion } from '../../src/host/shared/patch-rules.js';
import { parseStrictJson } from '../../src/host/shared/strict-json.js';
import { resourceStreamURL } from '../../src/index.js';
import { accepts } from '../host/support/patches.js';
import { cutAt, cuts } from '../support/pieces.js';

const seeded = { seed: 15, numRuns: 1000 };
const textOf = (...units: string[]) =>
  fc.string({ unit: fc.constantFrom(...units), maxLength: 25, size: 'max' });

test("strict JSON is what JSON.parse accepts and TypeScript's parser finds no duplicate key in", () => {
  const key = fc.constantFrom(
    '"a"',
    '"\\u0061"',
    '"\\\\"',
    '"\\":"',
    '"__proto__"',
    '"\\ud800"',
    '"\\udc00"',
    '"\\ufffd"',
    '"\\ud800\\udc00"',
    '"1"',
  );
  const { map } = fc.letrec<any>((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, key, fc.constant('0'), tie('map'), tie('list')),
    list: fc.array(tie('value'), { maxLength: 2 }).map((items) => `[${items}]`),
    map: fc
      .array(fc.tuple(key, tie('value')), { maxLength: 3 })
      .map((pairs) => `{${pairs.map((pair) => pair.join(' :'))}}`),
  }));
  const slip = fc.option(fc.tuple(fc.nat(60), fc.constantFrom('', ...'{}[]":,\\')), { freq: 2 });

  // Through UTF-8, a lone surrogate becomes U+FFFD, as it does in Kubernetes.
  const hasDuplicate = (node): boolean => {
    const keys = node.properties?.map(({ name }) => Buffer.from(name.text).toString()) ?? [];
    return new Set(keys).size < keys.length || Boolean(ts.forEachChild(node, hasDuplicate));
  };
  // JSON.parse is no oracle for the value, since Node 24.16 misreads some keys with escapes.
  const valueOf = (node) => {
    if (node.elements) return node.elements.map(valueOf);
    if (!node.properties) return ts.isStringLiteral(node) ? node.text : Number(node.text);
    return Object.fromEntries(
      node.properties.map(({ name, initializer }) => [name.text, valueOf(initializer)]),
    );
  };
  const read = (text) => valueOf(ts.parseJsonText('body.json', text).statements[0].expression);
  const verdictOf = (text) => {
    try {
      JSON.parse(text);
    } catch {
      return 'not valid JSON';
    }
    return hasDuplicate(ts.parseJsonText('body.json', text)) ? 'duplicate key' : 'accepted';
  };

  const counts = { 'not valid JSON': 0, 'duplicate key': 0, accepted: 0 };
  fc.assert(
    fc.property(map, slip, (whole: string, change) => {
      const text = change ? whole.slice(0, change[0]) + change[1] + whole.slice(change[0] + 1) : whole;
      const verdict = verdictOf(text);
      counts[verdict]++;
      if (verdict === 'accepted') expect(parseStrictJson(text)).toEqual(read(text));
      else expect(() => parseStrictJson(text)).toThrow(verdict);
    }),
    seeded,
  );
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(50);
});

test('an escaped key is not taken for one that was parsed before it', () => {
  const patch = (key) => `{"metadata":{"uid":"u","resourceVersion":"1","${key}":[{}]}}`;
  // Its text begins like that of the next key, and is as long as that key's value.
  JSON.parse(patch('\\\\u006danagedF'));
  expect(() => validateNativeMergePatch(patch('\\u006danagedFields'))).toThrow('managedFields');
});

test('a version that reads as no number above zero is no precondition', () => {
  fc.assert(
    fc.property(
      textOf(' ', '\t', '\u00a0', '+', '-', '0', '0', '7').map((text) => text.slice(0, 5)),
      (version) => {
        const accepted = accepts(() => checkResourceVersion(version, 'version'));
        if (Number(version) === 0) expect(accepted).toBe(false);
        if (version.includes('7')) expect(accepted).toBe(true);
      },
    ),
    seeded,
  );
});

test('both kinds of patch report exactly the fields from which they were built', () => {
  const key = fc.constantFrom('a', 'a/b', '~1', '"', '__proto__');
  const paths = fc.uniqueArray(fc.tuple(key, key), {
    minLength: 1,
    selector: (path) => JSON.stringify(path),
  });
  const pointer = (path) =>
    `/spec/${path.map((part) => part.replace(/[~/]/g, (c) => (c === '~' ? '~0' : '~1'))).join('/')}`;
  fc.assert(
    fc.property(paths, fc.constantFrom<unknown>(null, 0, {}, [{ a: 1 }]), (written, value) => {
      const spec = Object.create(null);
      for (const [outer, inner] of written) (spec[outer] ??= Object.create(null))[inner] = value;
      const merge = { metadata: { uid: 'u', resourceVersion: '1' }, spec };
      const operations = [
        { op: 'test', path: '/metadata/uid', value: 'u' },
        { op: 'test', path: '/spec', value: {} },
        ...written.map((path) => ({ op: 'add', path: pointer(path), value })),
      ];
      const expected = written.map((path) => ['spec', ...path]);
      expect(validateNativeMergePatch(JSON.stringify(merge)).toSorted()).toEqual(expected.toSorted());
      expect(validateGuardedJsonPatch(JSON.stringify(operations), { resource: 'pods' })).toEqual(expected);
    }),
    { ...seeded, numRuns: 300 },
  );
});

test('the gateway reads the scope that a client wrote, by way of the URL parser', () => {
  const text = textOf(...'a &=+#?;é🙂,\\').filter(Boolean);
  fc.assert(
    fc.property(text, text, text, (target, name, labelSelector) => {
      const scope = { version: 'v1', resource: 'pods', name, labelSelector };
      const { searchParams } = new URL(resourceStreamURL('http://host.invalid', { ...scope, target }));
      expect(parseQuery(searchParams)).toEqual({ target, scope, projection: '' });
    }),
    { ...seeded, numRuns: 300 },
  );
});

test('server-sent events are those that eventsource-parser reads, apart from empty ones', () => {
  const stream = textOf(
    'data',
    'data:',
    'data: ',
    'event:',
    ':',
    ' ',
    'x',
    '\uFEFF',
    '\n',
    '\n',
    '\r',
    '\r\n',
  );
  let events = 0;
  fc.assert(
    fc.property(stream, cuts, (start, positions) => {
      const text = `${start}\n\n`;
      const [expected, seen] = [[], []];
      // A browser's decoder drops the first byte order mark.
      createParser({ onEvent: ({ data }) => data && expected.push(data) }).feed(text.replace(/^\uFEFF/, ''));
      from<string[]>(cutAt(text, positions))
        .pipe(readServerSentEvents())
        .subscribe((data) => seen.push(data));
      expect(seen).toEqual(expected);
      events += seen.length;
    }),
    seeded,
  );
  expect(events).toBeGreaterThan(300);
});

function partsOf(pieces: string[]) {
  const parts = [];
  splitList(from(pieces)).subscribe({
    next: (part) => parts.push(part),
    error: ({ code }: any) => parts.push(code),
  });
  return parts;
}

test('a damaged list has parts that all parse only if JSON.parse reads the same from the whole', () => {
  const whole = '{"metadata":{"a":"]"},"items":[{"b":["\\"}"]},{"c":{}}],"z":[]}';
  const slips = fc.array(fc.tuple(fc.nat(whole.length), fc.constantFrom('', '{}', ...'{}[]":,\\ 1')), {
    minLength: 1,
    maxLength: 2,
  });
  const parsed = (read) => {
    try {
      return read();
    } catch {
      return 'invalid';
    }
  };
  fc.assert(
    fc.property(slips, cuts, (changes, positions) => {
      const text = changes.reduce((so, [at, put]) => so.slice(0, at) + put + so.slice(at + 1), whole);
      const joined = () => {
        const parts = partsOf(cutAt(text, positions)).filter(({ type }) => type !== 'opening');
        const items = parts.map((part) => JSON.parse(part.text));
        const list = items.pop();
        return items.length
          ? { ...list, items: list.items.map((item) => (item === 0 ? items.shift() : item)) }
          : list;
      };
      expect(parsed(joined)).toEqual(parsed(() => JSON.parse(text)));
    }),
    seeded,
  );
});

test('text between the items of a list cannot add up to more than the limit', () => {
  const padded = `${' '.repeat(MAX_FRAME_CHARS / 2)}{},`;
  expect(partsOf(['{"items":[', padded, padded, '{}]}']).at(-1)).toBe('TOO_LARGE');
});
