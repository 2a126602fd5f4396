import { expect, test } from 'vitest';
import { refuseNearMisses } from '../../src/api/near-miss.js';

const known = { name: 'string', namespace: 'string', dryRun: 'boolean', resources: ['array', 'function'] };
const check = (given) => () => refuseNearMisses<any>('the options', given, known as any);

test.each([
  [{ namspace: 'shop' }, 'namespace'],
  [{ namespaces: 'shop' }, 'namespace'],
  [{ namespase: 'shop' }, 'namespace'],
  [{ namepsace: 'shop' }, 'namespace'],
  [{ name_space: 'shop' }, 'namespace'],
  [{ namspace: 'shop', namespace: undefined }, 'namespace'],
  [{ Name: 'a' }, 'name'],
  [{ 'dry-run': true }, 'dryRun'],
  [{ dryrun: false }, 'dryRun'],
  [{ resource: ['pods'] }, 'resources'],
  [{ resource: () => true }, 'resources'],
])('%j is refused, naming %s', (given, meant) => {
  const message = `Unknown key "${Object.keys(given)[0]}" in the options. Did you mean "${meant}"?`;
  expect(check(given)).toThrow(expect.objectContaining({ code: 'INVALID_ARGUMENT', message }));
});

test.each([
  ['another kind of value', { namespaced: true }],
  ['a value that is null', { namspace: null }],
  ['a key whose known neighbour is given', { namespace: 'a', namespaces: 'b' }],
  ['one edit in a short key', { game: 'a', names: 'b' }],
  ['two edits', { nmspace: 'shop' }],
  ['an unrelated key', { title: 'Pods', constructor: 'x' }],
  ['no options', undefined],
])('%s is accepted', (_, given) => {
  expect(check(given)).not.toThrow();
});
