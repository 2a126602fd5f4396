import { map } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { preview } from '../../src/index.js';
import { committing } from './support/committing.js';
import { marbles } from './support/editing.js';

const values = {
  p: 'previewed',
  n: 'unchanged',
  d: 'draft-conflict',
  v: 'version-stale',
  g: 'unavailable',
  r: 'refused',
  u: 'unknown',
};
const types = (editor) => preview(editor).pipe(map(({ type }) => type));

// prettier-ignore
describe('preview', () => {
  test('sends the draft as it is on subscription, and leaves the editor as it was', marbles((m) => {
    const pin = committing(m, { calls: '', user: '-t', writes: ['--2'] });
    m.expect(types(pin.editor), '--^').toBeObservable('----(p|)', values);
    pin.requests('--P');
    pin.phase(   'i');
    pin.version( '1');
    pin.dirt(    'cd');
    pin.outcomes('');
    pin.sent('b');
  }));

  test('is aborted by unsubscribing', marbles((m) => {
    const pin = committing(m, { calls: '', user: '-t', writes: ['----2'] });
    m.expect(types(pin.editor), '--^-!').toBeObservable('');
    m.expect(pin.responses.write[0]).toHaveSubscriptions('--^-!');
  }));

  test('is aborted when the editors close', marbles((m) => {
    const pin = committing(m, { calls: '', user: '-t--x', writes: ['----2'] });
    m.expect(types(pin.editor), '--^').toBeObservable('----|');
    m.expect(pin.responses.write[0]).toHaveSubscriptions('--^-!');
  }));

  test.for([
    ['no changes', '',   '',    'n'],
    ['a conflict', '-t', '--7', 'd'],
    ['a deletion', '-t', '--D', 'g'],
  ])('asks nothing after %s', ([, user, watch, outcome]) => marbles((m) => {
    const pin = committing(m, { calls: '', user, watch });
    m.expect(types(pin.editor), '---^').toBeObservable(`---(${outcome}|)`, values);
    pin.requests('');
  })());

  test.for([
    ['--C', 'v'], ['--M', 'g'], ['--F', 'r'], ['--U', 'u'], ['--#', 'u'], ['', 'u'],
  ])('owes no read after the answer "%s"', ([answer, outcome]) => marbles((m) => {
    const pin = committing(m, { calls: '', user: '-t', writes: [answer], timeoutMs: answer ? 9 : 2 });
    m.expect(types(pin.editor), '--^').toBeObservable(`----(${outcome}|)`, values);
    pin.requests('--P');
    pin.phase(   'i');
  })());

  test("under 'fields', reads to tell a refusal from a failed test, and keeps the answer out of the store", marbles((m) => {
    const pin = committing(m, {
      calls: '', user: '-t', writes: ['-I', '-I'], reads: ['-5', '-7'], failures: { I: 422 }, precondition: 'fields',
    });
    m.expect(types(pin.editor), '--^').toBeObservable('----(r|)', values);
    m.expect(types(pin.editor), '------^').toBeObservable('--------(v|)', values);
    pin.requests('--PG--PG');
    m.flush();
    expect(pin.editor.state.server.metadata.resourceVersion).toBe('1');
  }));
});
