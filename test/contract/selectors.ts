import fc from 'fast-check';
import { expect } from 'vitest';
import { matchesSelector } from '../../src/index.js';
import { type ContractTest, names, refusal } from './client.js';

const LABELS = {
  a: { app: 'web', tier: 'front', rank: '1' },
  b: { app: 'web', tier: '', rank: '10' },
  c: { app: 'db', 'example.com/team': 'A_b.c', rank: 'x', in: 'notin' },
  d: { constructor: 'x' },
  e: {},
};

/** Each selector with the names that it selects, or `refused`. */
const TEXT = {
  '': 'abcde',
  ' ': 'abcde',
  'app=web': 'ab',
  ' app\t== web\r\n': 'ab',
  'app!=web': 'cde',
  'app=web,tier=front': 'a',
  'tier=': 'b',
  'tier=,app': 'b',
  'tier!=': 'acde',
  tier: 'ab',
  '! tier': 'cde',
  constructor: 'd',
  'app in (web, db)': 'abc',
  'app notin(web)': 'cde',
  'tier in ()': 'b',
  'tier in (front,)': 'ab',
  'tier in (front,,)': 'refused',
  'tier in (front,,,)': 'ab',
  'tier in (,front)': 'ab',
  'example.com/team=A_b.c': 'c',
  'in in (notin)': 'c',
  'rank>1': 'b',
  'rank<010': 'a',
  ...Object.fromEntries(
    [
      ...[
        'app=web,',
        ',app',
        'app=web tier',
        'app===web',
        '!app=web',
        '=web',
        '!',
        'app in web',
        'app in (a b)',
      ],
      ...['app in (web', 'app IN (web)', 'app: web', 'app="web"', 'app=-web', 'a/b/c', 'Example.com/a', '/a'],
      ...['rank>x', 'rank>', 'rank>-1', 'rank>9223372036854775808', 'app=\u00a0web', `app=${'w'.repeat(64)}`],
    ].map((selector) => [selector, 'refused']),
  ),
};

const locally = (selector) => {
  try {
    return Object.keys(LABELS)
      .filter((name) => matchesSelector(selector, LABELS[name]))
      .join('');
  } catch (error) {
    if (error.code !== 'INVALID_ARGUMENT') throw error;
    return 'refused';
  }
};

async function labelled({ configMaps }) {
  for (const [name, labels] of Object.entries(LABELS))
    await configMaps.create(name, { metadata: { labels } });
  return async (selector, kind = 'labelSelector') => {
    const list = await configMaps.list(`${kind}=${encodeURIComponent(selector)}`);
    return list.status === 400 ? 'refused' : names(list).join('');
  };
}

export function selectors(it: ContractTest) {
  it('selects by label as matchesSelector does', async ({ api }) => {
    const onServer = await labelled(api);
    for (const [selector, expected] of Object.entries(TEXT)) {
      expect.soft([await onServer(selector), locally(selector)], selector).toEqual([expected, expected]);
    }
  });

  it('agrees with matchesSelector on generated text', async ({ api }) => {
    const onServer = await labelled(api);
    const part = (...choices) => fc.constantFrom(...choices);
    const value = part('web', 'front', '', '', '1', 'in', ',', ' ');
    const set = fc.array(value, { maxLength: 3 }).map((values) => `(${values.join()})`);
    const term = fc.oneof(
      fc.tuple(
        part('', '', '', '!'),
        part('app', 'tier', 'rank', 'in'),
        part('=', '==', '!=', '>', '<', ''),
        value,
      ),
      fc.tuple(part('app', 'tier'), part(' in ', ' notin'), set),
    );
    const text = fc
      .array(term, { minLength: 1, maxLength: 2 })
      .map((terms) => terms.map((each) => each.join('')).join());
    for (const selector of new Set(fc.sample(text, { seed: 1, numRuns: 300 }))) {
      expect.soft(locally(selector), selector).toBe(await onServer(selector));
    }
  });

  it('selects by a structured selector as by its text', async ({ api }) => {
    const onServer = await labelled(api);
    const one = (key, operator, values?) => ({ matchExpressions: [{ key, operator, values }] });
    for (const [structure, text] of [
      [{}, ''],
      [{ matchLabels: { app: 'web', tier: '' } }, 'app=web,tier='],
      [one('app', 'In', ['db', 'web']), 'app in (db,web)'],
      [one('app', 'NotIn', ['web']), 'app notin (web)'],
      [one('tier', 'DoesNotExist', []), '!tier'],
      [{ matchLabels: { rank: '1' }, ...one('tier', 'Exists') }, 'rank=1,tier'],
    ]) {
      expect(locally(structure), String(text)).toBe(await onServer(text));
    }
  });

  it('selects by field', async ({ api }) => {
    const onServer = await labelled(api);
    for (const [selector, expected] of Object.entries({
      'metadata.name=a': 'a',
      'metadata.name==a,': 'a',
      'metadata.name!=a,metadata.name!=b': 'cde',
      'metadata.name!=a\\,b': 'abcde',
      [`metadata.namespace=${api.namespace}`]: 'abcde',
      'metadata.name': 'refused',
      'metadata.name=a=b': 'refused',
    })) {
      expect.soft(await onServer(selector, 'fieldSelector'), selector).toBe(expected);
    }
    const message = expect.stringContaining('data.colour');
    expect(await api.configMaps.list('fieldSelector=data.colour=red')).toMatchObject(
      refusal(400, 'BadRequest', { message }),
    );
  });

  it('selects Pods by node', async ({ api: { pods } }) => {
    await pods.create('a');
    await pods.create('b', { spec: { ...pods.manifest('b').spec, nodeName: 'one' } });
    expect(names(await pods.list('fieldSelector=spec.nodeName=one'))).toEqual(['b']);
    expect(names(await pods.list('fieldSelector=spec.nodeName='))).toEqual(['a']);
  });
}
