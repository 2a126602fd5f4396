import { describe } from 'vitest';
import { access, admission, discovery } from './access.js';
import { type Backend, testOn } from './client.js';
import { creating, deleting } from './create-delete.js';
import { jsonPatches } from './json-patch.js';
import { lists } from './list.js';
import { mergePatches, patchOptions, preconditions } from './patch.js';
import { polling } from './polling.js';
import { selectors } from './selectors.js';
import { subresources } from './subresources.js';
import { watches } from './watch.js';

/** What an API server does. The fake and the real one are held to these same expectations. */
export function contract(connect: () => Promise<Backend>) {
  const it = testOn(connect);
  describe('lists', () => lists(it));
  describe('selectors', () => selectors(it));
  describe('watches', () => watches(it));
  describe('polling', () => polling(it));
  describe('preconditions', () => preconditions(it));
  describe('merge patches', () => mergePatches(it));
  describe('patch options and refusals', () => patchOptions(it));
  describe('JSON Patches', () => jsonPatches(it));
  describe('creating', () => creating(it));
  describe('deleting', () => deleting(it));
  describe('subresources', () => subresources(it));
  describe('admission', () => admission(it));
  describe('access', () => access(it));
  describe('discovery', () => discovery(it));
}
