import { expect, test } from 'vitest';
import { app, mesh, open, web } from './open-view.js';

const containers = ['spec', 'containers'];
const marked = (view, path) => {
  const range = view.rangeOf(path);
  return range && [range.line, view.state.text.slice(range.from, range.to)];
};

test.each([
  ['a field', ['spec', 'replicas'], [8, 'replicas: 1']],
  ['a field of an item', [...containers, { name: 'mesh' }, 'image'], [13, 'image: mesh:1']],
  ['an item by its index', [...containers, 0], [10, 'name: app\n    image: app:1']],
  ['a block', ['spec', 'file'], [14, 'file: |\n    a']],
  ['an absent field', ['spec', 'paused', 'since'], [7, 'spec']],
  ['an absent item', [...containers, { name: 'logs' }, 'image'], [9, 'containers']],
  ['an absent field of an item', [...containers, 1, 'tty'], [12, 'name']],
  ['a field without any parent', ['data', 'a'], undefined],
])('the range of %s', (_, path, expected) => {
  const { view } = open(web(1, { containers: [app, mesh], file: 'a\n' }));
  expect(marked(view, path)).toEqual(expected);
});

test('a range counts in the text as it was pasted, and leaves comments out', () => {
  const { view } = open(web(1));
  const commented = view.state.text.replace('app:1', 'app:1 # why');
  view.setText(`\ufeff${commented.replace(/^(?=.)/gm, '  ').replaceAll('\n', '\r\n')}`);
  expect(marked(view, ['apiVersion'])).toEqual([1, expect.stringMatching(/^apiVersion: \S+$/)]);
  expect(marked(view, [...containers, 0])).toEqual([10, 'name: app\r\n      image: app:1']);
});

test('ranges follow the text, and there are none while it does not parse', () => {
  const { view, type, push } = open(web(1));
  push(web(2, { containers: [mesh, app] }));
  expect(marked(view, [...containers, { name: 'app' }, 'image'])).toEqual([13, 'image: app:1']);
  type('replicas: 1', 'replicas: [');
  expect(view.rangeOf(['spec'])).toBeUndefined();
  expect(() => view.rangeOf('spec' as never)).toThrow('A path is an array');
});
