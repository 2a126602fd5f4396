import { runInThisContext } from 'node:vm';
import fc from 'fast-check';
import { from } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { splitLines } from '../../src/api/framing/lines.js';
import { splitList } from '../../src/api/framing/list-parts.js';
import { readServerSentEvents } from '../../src/api/framing/sse.js';
import { parseExact, stringifyExact } from '../../src/host/gateway/exact-json.js';
import { project } from '../../src/host/gateway/project.js';
import { parseQuery } from '../../src/host/gateway/scope-query.js';
import { viewOf } from '../../src/host/gateway/view.js';
import { validateGuardedJsonPatch, validateNativeMergePatch } from '../../src/host/index.js';
import { parseApiPath } from '../../src/host/proxy/api-path.js';
import { parseQuery as parseProxyQuery, withSelectors } from '../../src/host/proxy/query.js';
import { parseStrictJson } from '../../src/host/shared/strict-json.js';
import { isKrmError, matchesSelector } from '../../src/index.js';
import { objectAt } from './support/objects.js';
import { workOf } from './support/work.js';

const secrets = { version: 'v1', resource: 'secrets' };
const jsonPatch = (text) => validateGuardedJsonPatch(text, secrets);
const UID_TEST = '{"op":"test","path":"/metadata/uid","value":"u"}';
const mergePatch = (fields) => `{"metadata":{"uid":"u","resourceVersion":"1"},${fields}}`;

/** The code of a refusal, or `accepted`. Any other error is a fault, and is thrown. */
function outcomeOf(parse, text) {
  try {
    parse(text);
    return 'accepted';
  } catch (error) {
    if (!isKrmError(error)) throw error;
    return error.code;
  }
}

/** Feeds an operator in small pieces, which is what makes a reader that goes back over its buffer slow. */
const inPieces = (operator) => (text: string) => {
  const pieces = Array.from({ length: Math.ceil(text.length / 7) }, (_, n) => text.slice(n * 7, n * 7 + 7));
  let failure;
  operator(from(pieces)).subscribe({ error: (error) => (failure = error) });
  if (failure) throw failure;
};

function proxyQuery(text) {
  const { labelSelector, fieldSelector } = parseProxyQuery(new URLSearchParams(text), 'collection');
  withSelectors(secrets, labelSelector, fieldSelector);
}

const JSON_BITS = [...'{}[]":,\\ 0k', '\\"', '\\\\', '\\ud800', '{}', '{:}', '[],', '"":0,', '1e99,'];
const POINTER_BITS = [...JSON_BITS, '/', '/a', '~0', `${UID_TEST},`];
const URL_BITS = [...'/a.-&=,%\\', '%2F', '%5C,', '&x=1', 'namespaces/'];
const LINE_BITS = [...'\r\n: x', '\r\n', 'data:', 'data\n', '\uFEFF'];

describe('work grows no faster than the input, and ends in a result or a refusal', () => {
  test.each<[string, (text: string) => unknown, string, string[]]>([
    ['strict JSON', parseStrictJson, '{"key":["a",{"b":1}]}', JSON_BITS],
    ['a merge patch', validateNativeMergePatch, mergePatch('"data":{"a":[1]}'), JSON_BITS],
    [
      'a JSON Patch',
      jsonPatch,
      `[${UID_TEST},{"op":"test","path":"/a","value":null},{"op":"add","path":"/a/b","value":{"c":1}}]`,
      POINTER_BITS,
    ],
    ['a path', parseApiPath, '/apis/apps/v1/namespaces/app/deployments/web', URL_BITS],
    ["the proxy's query", proxyQuery, 'labelSelector=a&fieldSelector=metadata.name=a,b=c', URL_BITS],
    [
      "the gateway's query",
      (text) => parseQuery(new URLSearchParams(text)),
      'version=v1&resource=pods&name=a',
      URL_BITS,
    ],
    [
      'a label selector',
      (text) => matchesSelector(text, { a: '1' }),
      'a in (b,c),!d,e>1',
      [...'a0,()!= /.', 'a,', 'a=b,'],
    ],
    ['server-sent events', inPieces(readServerSentEvents()), 'data: a\n: b\ndata: c\n\n', LINE_BITS],
    ['lines', inPieces(splitLines), 'a\nb\n', LINE_BITS],
    [
      'the parts of a list',
      inPieces(splitList),
      '{"a":{},"items":[{"b":"c"},{}]}',
      [...JSON_BITS, '{},', '"items":['],
    ],
  ])('%s', (_, parse, sample, bits) => {
    // Two long runs in a valid text, since slow cases pair one long thing with many short ones.
    const run = fc.record({
      at: fc.nat(sample.length),
      unit: fc.string({ unit: fc.constantFrom(...bits), minLength: 1, maxLength: 2 }),
    });
    const texts = fc
      .tuple(run, run)
      .map((runs) =>
        runs
          .sort((a, b) => b.at - a.at)
          .reduce(
            (text, { at, unit }) =>
              text.slice(0, at) + unit.repeat(Math.ceil(1500 / unit.length)) + text.slice(at),
            sample,
          ),
      );
    expect(outcomeOf(parse, sample)).toBe('accepted');
    fc.assert(
      fc.property(texts, (text) => {
        expect(workOf(() => outcomeOf(parse, text)) / text.length).toBeLessThan(30);
      }),
      { seed: 15, numRuns: 300 },
    );
  });
});

// At this size quadratic work takes hours. The time limit ends such a hang, which the test runner cannot.
describe('a body near the limit of 3 MiB', () => {
  const finish = (run) => {
    Object.assign(globalThis, { runToFinish: run });
    return runInThisContext('runToFinish()', { timeout: 120_000 });
  };
  const MILLION = 1_000_000;
  const fields = (count) => Array.from({ length: count }, (_, n) => `"k${n}":0`).join();
  const version = (text) => `{"metadata":{"uid":"u","resourceVersion":"${text}"}}`;

  test.each([
    ['a version of spaces and a 1', () => version(`${' '.repeat(3 * MILLION)}1`), 'accepted'],
    [
      'a version of spaces and zeros',
      () => version([' ', '0', ' '].map((c) => c.repeat(MILLION)).join('')),
      'BAD_REQUEST',
    ],
    [
      'a long key before many colons',
      () => `{"${'k'.repeat(MILLION)}"${'{:}'.repeat(MILLION / 2)}`,
      'BAD_REQUEST',
    ],
    ['only escaped quotes', () => mergePatch(`"a":"${'\\"'.repeat(1.5 * MILLION)}"`), 'accepted'],
    ['only backslashes', () => mergePatch(`"a":"${'\\'.repeat(3 * MILLION)}"`), 'accepted'],
    ['a duplicate after many keys', () => mergePatch(`${fields(200_000)},"k0":1`), 'BAD_REQUEST'],
    [
      'many fields below a long key',
      () => mergePatch(`"${'k'.repeat(MILLION)}":{${fields(100_000)}}`),
      'TOO_LARGE',
    ],
  ])('%s', (_, body, outcome) => {
    expect(finish(() => outcomeOf(validateNativeMergePatch, body()))).toBe(outcome);
  });

  test('keeps a large number beside a million and a half escapes', () => {
    const text = `["${'\\"'.repeat(1.5 * MILLION)}",9007199254740993]`;
    expect(finish(() => stringifyExact(parseExact(text)) === text)).toBe(true);
  });

  test('many withheld values below a long key are refused, and not each named', () => {
    const object = objectAt('a@1', { spec: JSON.parse(`{"${'k'.repeat(MILLION)}":{${fields(50_000)}}}`) });
    const view = viewOf(secrets, 'krm-full/v1', ['/spec/*/*']);
    expect(finish(() => outcomeOf((whole) => project(whole, view), object))).toBe('TOO_LARGE');
  });
});
