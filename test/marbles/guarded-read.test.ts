import { test } from 'vitest';
import { configMap } from '../support/objects.js';
import { editing, marbles } from './support/editing.js';

const objects = {
  5: configMap(5, { colour: 'green' }),
  6: configMap(6, { colour: 'purple' }),
  7: configMap(7, { colour: 'white' }),
  a: configMap('a', { colour: 'green' }),
  b: configMap('b', { colour: 'purple' }),
  n: configMap(7, { colour: 'white' }, { uid: 'u2' }),
};

// prettier-ignore
{
  test('an older answer does not undo the event that overtook it, and counts as done', marbles((m) => {
    const pin = editing(m, {
      user:      '-c',
      watch:     '---6',
      reads:     ['----5'], objects,
    });
    pin.requests('-G');
    pin.version( '1--6');
    pin.outcomes('-----c');
  }));

  test('an overtaken answer is applied when it is provably newer', marbles((m) => {
    const pin = editing(m, {
      user:      '-c',
      watch:     '---5',
      reads:     ['----6'], objects,
    });
    pin.requests('-G');
    pin.version( '1--5-6');
    pin.outcomes('-----c');
  }));

  test('events behind a read are late, until the watch has caught up with it', marbles((m) => {
    const pin = editing(m, {
      user:      '-c',
      watch:     '----567-5',
      reads:     ['-7'], objects,
    });
    pin.version( '1-7-----5');
  }));

  test('an overtaken answer is dropped when the versions have no order', marbles((m) => {
    const pin = editing(m, {
      user:      '-c',
      watch:     '---a',
      reads:     ['----b'], objects,
    });
    pin.requests('-G');
    pin.version( '1--a');
    pin.outcomes('-----r');
  }));

  test('an answer is dropped when a snapshot came since the read began', marbles((m) => {
    const pin = editing(m, {
      user:      '-c',
      watch:     '--G',
      reads:     ['-------6'], objects,
    });
    pin.requests('-G');
    pin.version( '1');
    pin.outcomes('--------r');
  }));

  test('an answer does not bring back an object that was deleted since', marbles((m) => {
    const pin = editing(m, {
      user:      '-c-----c',
      watch:     '---D',
      reads:     ['----6'], objects,
    });
    pin.requests('-G');
    pin.version( '1');
    pin.outcomes('-----r-g');
  }));

  test('a read neither starts nor applies while the watch is down', marbles((m) => {
    const pin = editing(m, {
      user:      '-c---c',
      watch:     '--X',
      reads:     ['---6'], objects,
    });
    pin.requests('-G');
    pin.version( '1');
    pin.outcomes('----rr');
  }));

  test('after a read, the older events that the watch still owed are ignored', marbles((m) => {
    const pin = editing(m, {
      user:      '-c',
      watch:     '-----5-6-7',
      reads:     ['--6'], objects,
    });
    pin.requests('-G');
    pin.version( '1--6-----7');
  }));

  test('a 404 and another UID are both unavailable, and change nothing', marbles((m) => {
    const pin = editing(m, {
      user:      '-c--c',
      reads:     ['--f', '--n'], objects, failures: { f: 404 },
    });
    pin.requests('-G--G');
    pin.version( '1');
    pin.outcomes('---g--g');
  }));

  test('a fresh read that is behind the watch starts a new snapshot', marbles((m) => {
    const pin = editing(m, {
      user:      '---c',
      watch:     '-7----5',
      reads:     ['--5'], objects,
    });
    pin.requests('---G');
    pin.version( '17----5');
    pin.outcomes('-----r');
  }));

  test('a read gives up after timeoutMs', marbles((m) => {
    const pin = editing(m, {
      user:      '-c',
      reads:     ['-'], timeoutMs: 5,
    });
    pin.outcomes('------e');
    m.expect(pin.responses.read[0]).toHaveSubscriptions('-^----!');
  }));
}
