import { retry } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { configMap } from '../support/objects.js';
import { editing, marbles } from './support/editing.js';

const objects = {
  1: configMap(1, { colour: 'red' }),
  // The echo of the write.
  2: configMap(2, { colour: 'blue' }),
  // The echo from a server that normalises the value.
  N: configMap(2, { colour: 'BLUE' }),
  // Somebody else writes another field, or this one.
  3: configMap(3, { colour: 'red', size: 'm' }),
  4: configMap(4, { colour: 'green' }),
  // A 2xx that names no version.
  E: {},
};
const failures = { C: 409, F: 403, M: 404, U: 502 };
const server = { objects, failures };

// prettier-ignore
describe('the echo', () => {
  test('settles the write', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      watch:     '------2',
      writes:     ['--2'], ...server,
    });
    pin.requests('--P');
    pin.phase(   'i-w-a-i');
    pin.version( '1-----2');
    pin.dirt(    'cd----c');
    pin.outcomes('----s');
  }));

  test('may beat the response, and shows no conflict in its normalised form', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      watch:     '----N',
      writes:     ['----N'], ...server,
    });
    pin.requests('--P');
    pin.phase(   'i-w---i');
    pin.draft(   'rb----B');
    pin.dirt(    'cd----c');
    pin.outcomes('------s');
  }));

  test('one frame before the timeout needs no read', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      watch:     '-------------2',
      writes:     ['--2'], ...server,
    });
    pin.requests('--P');
    pin.phase(   'i-w-a--------i');
  }));

  test('one frame after the timeout overtakes the read, which still confirms', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      watch:     '---------------N',
      writes:     ['--N'],
      reads:                  ['---N'], ...server,
    });
    pin.requests('--P-----------G');
    pin.phase(   'i-w-a---------r--i');
    pin.dirt(    'cd-------------c');
    pin.outcomes('----s------------c');
  }));

  test('after the confirming read changes nothing', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      watch:     '-------------------2-4',
      writes:     ['--2'],
      reads:                  ['--4'], ...server,
    });
    pin.requests('--P-----------G');
    pin.version( '1---------------4');
    pin.draft(   'rb--------------g');
    pin.dirt(    'cd--------------c');
    pin.outcomes('----s-----------c');
  }));

  test('is not waited for when the version stayed the same', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      writes:     ['--1'], ...server,
    });
    pin.requests('--P');
    pin.phase(   'i-w-i');
    pin.dirt(    'cd');
    m.flush();
    expect(pin.editor.state.notKept).toEqual([['data', 'colour']]);
  }));

  test('is any later version when the response names none', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      watch:     '------2',
      writes:     ['--E'], ...server,
    });
    pin.requests('--P');
    pin.phase(   'i-w-a-i');
  }));

  test('is waited for only in live time', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      watch:     '-------X',
      writes:     ['--2'],
      reads:                      ['-2'], ...server,
    });
    pin.requests('--P---------------G');
    pin.phase(   'i-w-a-------------ri');
  }));

  test('without autoConfirm, is given up on without a read, and is still taken when it comes', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      watch:     '------------------------------N',
      writes:     ['--N'], ...server, autoConfirm: false,
    });
    pin.requests('--P');
    pin.phase(   'i-w-a---------u---------------i');
    pin.dirt(    'cd----------------------------c');
  }));

  test('while it is owed, Save reads instead of writing', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts---s',
      writes:     ['--2'],
      reads:          ['--2'], ...server,
    });
    pin.requests('--P---G');
    pin.outcomes('----s---c');
  }));

  test('never comes when the object is removed, and the saved edit is no recovery copy', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      watch:     '------D',
      writes:     ['--2'], ...server,
    });
    pin.requests('--P');
    pin.phase(   'i-w-a-i');
    pin.dirt(    'cd----c');
  }));
});

// prettier-ignore
describe("under the precondition 'fields'", () => {
  test('a version before the receipt is not the echo', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      watch:     '------3-5',
      writes:     ['--5'], objects: { ...objects, 5: configMap(5, { colour: 'blue' }) }, precondition: 'fields',
    });
    pin.requests('--P');
    pin.phase(   'i-w-a---i');
  }));

  test('a response without a version needs a read', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      watch:     '------2',
      writes:     ['--E'],
      reads:                  ['-2'], ...server, precondition: 'fields',
    });
    pin.requests('--P-----------G');
  }));

  test.each([
    ['a changed field', '4', 'd'],
    ['nothing that the tests cover', '3', 'f'],
  ])('a 422 without causes is explained by a read that shows %s', (_, read, outcome) => marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      writes:     ['--I'],
      reads:        [`--${read}`], objects, failures: { I: 422 }, precondition: 'fields',
    });
    pin.requests('--P-G');
    pin.outcomes(`------${outcome}`);
  })());
});

// prettier-ignore
describe('a write that did not succeed', () => {
  test('after an unknown outcome, Save reads, and only the next one writes', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts---s---s',
      writes:     ['--#', '--2'],
      reads:          ['--1'], ...server, autoConfirm: false,
    });
    pin.requests('--P---G---P');
    pin.phase(   'i-w-u-r-i-w-a---------u');
    pin.outcomes('----u---c---s');
  }));

  test('an echo does not settle an unknown outcome', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      watch:     '------2',
      writes:     ['--U'],
      reads:                  ['-2'], ...server,
    });
    pin.requests('--P-----------G');
    pin.phase(   'i-w-u---------ri');
    pin.dirt(    'cd----c');
  }));

  test('no answer in timeoutMs is unknown, and a failed read is tried again', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      writes:     ['-'],
      reads:                   ['-U',      '-1'], ...server, timeoutMs: 3,
    });
    pin.requests('--P------------G----------G');
    pin.phase(   'i-w--u---------ru---------ri');
    pin.outcomes('-----u----------e----------c');
  }));

  test('typing the old value is held against an unknown write that lands after the read', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts--oc',
      watch:     '----------2',
      writes:     ['--#'],
      reads:          ['-1'], ...server,
    });
    pin.requests('--P---G');
    pin.draft(   'rb---r');
    pin.dirt(    'cd---c----X');
  }));

  test('a 409 is followed by one read and no second write, until Save', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts-----s',
      writes:     ['--C', '-F'],
      reads:        ['--3'], ...server,
    });
    pin.requests('--P-G---P');
    pin.phase(   'i-w-r-i-wi');
    pin.outcomes('------v--f');
    m.flush();
    expect(pin.bodies.map(({ metadata }) => metadata.resourceVersion)).toEqual(['1', '3']);
  }));

  test('a 409 shows the conflict that was hidden while writing', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts------s',
      watch:     '---4',
      writes:     ['---C'],
      reads:         ['--4'], ...server,
    });
    pin.requests('--P--G');
    pin.dirt(    'cd---X');
    pin.outcomes('-------d-d');
  }));

  test('a 409 while the watch is down leaves the read owed', marbles((m) => {
    const pin = editing(m, {
      user:      '-ts------s',
      watch:     '---X',
      writes:     ['--C'],
      reads:             ['-3'], ...server,
    });
    pin.requests('--P------G');
    pin.outcomes('----r-----c');
  }));

  test.each([['F', 'f'], ['M', 'g']])('a definite refusal (%s) owes no read', (answer, outcome) => marbles((m) => {
    const pin = editing(m, {
      user:      '-ts',
      writes:     [`--${answer}`], ...server,
    });
    pin.requests('--P');
    pin.phase(   'i-w-i');
    pin.dirt(    'cd');
    pin.outcomes(`----${outcome}`);
  })());
});

// prettier-ignore
describe('save()', () => {
  test('sends nothing when unchanged, busy, not live or gone', marbles((m) => {
    const pin = editing(m, {
      user:      '-sts-s---s------s',
      watch:     '--------X------D',
      writes:      ['----F'], ...server,
    });
    pin.requests('---P');
    pin.returned('-n---b-f-r------g');
  }));

  test('sends once, whether nobody subscribes or somebody retries', marbles((m) => {
    const pin = editing(m, { user: '', writes: ['--#'], autoConfirm: false });
    pin.editor.set(['data', 'colour'], 'blue');
    const outcome$ = pin.editor.save();
    pin.requests('P');
    const unknown = { u: { type: 'unknown', error: expect.objectContaining({ code: 'NETWORK' }) } };
    m.expect(outcome$.pipe(retry(2)), '-^').toBeObservable('--(u|)', unknown);
    m.expect(outcome$, '-----^').toBeObservable('-----(u|)', unknown);
  }));
});

// prettier-ignore
describe('typing during a save', () => {
  test.each([['y', 'y', 'cd----X'], ['o', 'r', 'cd-c--X']])('(%s) is kept, as a conflict', (key, colour, dirt) => marbles((m) => {
    const pin = editing(m, {
      user:      `-ts${key}`,
      watch:     '------2',
      writes:     ['--2'], ...server,
    });
    pin.requests('--P');
    pin.draft(   `rb-${colour}`);
    pin.dirt(    dirt);
  })());

  test.each([['------N', '--N'], ['----N', '----N']])("is a plain edit with 'keep' (echo %s)", (watch, write) => marbles((m) => {
    const pin = editing(m, { user: '-tsy', watch, writes: [write], ...server, lateTyping: 'keep' });
    pin.requests('--P');
    pin.draft(   'rb-y');
    pin.dirt(    'cd');
  })());

  test("with 'keep', still conflicts with what somebody wrote after the echo", marbles((m) => {
    const pin = editing(m, {
      user:      '-tsy',
      watch:     '----24',
      writes:     ['-----2'], ...server, lateTyping: 'keep',
    });
    pin.dirt(    'cd-----X');
  }));

  test.each([['blue', 'cd'], ['green', 'cd----X']])("with 'keep' and the echo unseen, trusts only the submitted value (%s)", (colour, dirt) => marbles((m) => {
    const pin = editing(m, {
      user:      '-tsy',
      watch:     '------9',
      writes:     ['--2'], objects: { ...objects, 9: configMap(9, { colour }) }, lateTyping: 'keep',
    });
    pin.dirt(dirt);
  })());

  test('back to the old value is no change once the write is refused', marbles((m) => {
    const pin = editing(m, {
      user:      '-tso',
      watch:     '------4',
      writes:     ['--F'], ...server,
    });
    pin.draft(   'rb-r--g');
    pin.dirt(    'cd-c');
  }));
});

// prettier-ignore
describe('close', () => {
  test('while idle completes, and a later Save sends nothing', marbles((m) => {
    const pin = editing(m, { user: '-tx-s' });
    pin.requests('');
    pin.phase(   'i-|');
    pin.returned('----r');
  }));

  test.each([['2', 's'], ['C', 'r'], ['U', 'u']])('while writing lets the write finish (%s), and changes nothing', (answer, outcome) => marbles((m) => {
    const pin = editing(m, {
      user:      '-tsx',
      writes:     [`----${answer}`], ...server,
    });
    pin.requests('--P');
    pin.phase(   'i-w|');
    pin.outcomes('---|');
    pin.returned(`------${outcome}`);
    m.expect(pin.responses.write[0]).toHaveSubscriptions('--^---!');
  })());

  test.each([['2', 'a'], ['U', 'u']])('while a read is owed (%s) stops the timer', (answer, phase) => marbles((m) => {
    const pin = editing(m, {
      user:      '-ts---x',
      writes:     [`--${answer}`], ...server,
    });
    pin.requests('--P');
    pin.phase(   `i-w-${phase}-|`);
  })());

  test('while reading aborts the read', marbles((m) => {
    const pin = editing(m, {
      user:      '-c-x',
      reads:     ['----2'], ...server,
    });
    pin.phase(   'ir-|');
    pin.version( '1--|');
    pin.returned('---r');
    m.expect(pin.responses.read[0]).toHaveSubscriptions('-^-!');
  }));
});
