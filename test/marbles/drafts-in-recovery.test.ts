import { describe, expect, test } from 'vitest';
import { configMap } from '../support/objects.js';
import { editing, marbles } from './support/editing.js';

const objects = { 2: configMap(2, { colour: 'blue' }), 4: configMap(4, { colour: 'green' }) };

// prettier-ignore
describe.each([['a dropped watch', 'X'], ['an expired history', 'G']])('through %s', (_, fault) => {
  test('a draft stays, and Save waits until the watch is live', marbles((m) => {
    const pin = editing(m, {
      user:       '-t--s----s',
      watch:      `---${fault}`,
      writes:              ['-F'], failures: { F: 403 },
    });
    pin.requests( '---------P');
    pin.returned( '----r-----f');
    pin.draft(    'rb');
    pin.dirt(     'cd');
  }));

  test('a conflict stays, and is what Save reports only once the watch is live', marbles((m) => {
    const pin = editing(m, {
      user:       '-t--s----s',
      watch:      `--4${fault}`, objects,
    });
    pin.requests( '');
    pin.returned( '----r----d');
    pin.dirt(     'cdX');
  }));
});

// prettier-ignore
describe('the order of the checks in save()', () => {
  test('a request in flight comes before a deletion', marbles((m) => {
    const pin = editing(m, { user: '-ts-s', watch: '---D', writes: ['----M'], failures: { M: 404 } });
    pin.returned('----b-g');
  }));

  test('a deletion comes before a watch that is down', marbles((m) => {
    editing(m, { user: '-t--s', watch: '--DX' }).returned('----g');
  }));

  test('a conflict comes before an owed read', marbles((m) => {
    const pin = editing(m, { user: '-ts--s', watch: '----4', writes: ['-#'], objects, autoConfirm: false });
    pin.requests('--P');
    pin.returned('---u-d');
  }));
});

// prettier-ignore
test('by default an echo is given 5 s, and a request 30 s', marbles((m) => {
  const pin = editing(m, { user: 'ts', writes: ['-2'], objects, echoWaitMs: undefined, reads: ['-', '-2'] });
  pin.requests('-P- 4999ms G 34999ms G');
  pin.outcomes('--s 34999ms e 5000ms c');
  m.flush();
  expect(pin.editor.state.changes).toEqual([]);
}));
