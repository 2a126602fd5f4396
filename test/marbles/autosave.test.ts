import { debounceTime, distinctUntilChanged, map, skip, switchMap } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { autosave } from '../../src/index.js';
import { committing } from './support/committing.js';
import { marbles } from './support/editing.js';

// prettier-ignore
describe('autosave', () => {
  test('sends one write after a pause in typing', marbles((m) => {
    const pin = committing(m, {
      calls:     'a',
      user:      '-y-t',
      watch:     '---------2',
      writes:         ['--2'],
    });
    pin.requests('------P');
    pin.results( '---------C');
    pin.sent('b');
  }));

  test('is not put off by what others write', marbles((m) => {
    const pin = committing(m, {
      calls:     'a',
      user:      '-t',
      watch:     '---5---6',
      writes:       ['--6'],
    });
    pin.requests('----P');
  }));

  test('sends the edits that were there before it', marbles((m) => {
    const pin = committing(m, {
      user:      't',
      calls:     '-a',
      watch:     '-------2',
      writes:       ['--2'],
    });
    pin.requests('----P');
  }));

  const typingDuringASave = {
    user:        '-t---y',
    watch:       '------------2---3',
    writes:         ['------2', '--3'],
  };

  test('sends typing from during a save after its echo, with no conflict on the way', marbles((m) => {
    const pin = committing(m, { calls: 'a', ...typingDuringASave });
    pin.requests('----P-------P');
    pin.dirt(    'cd--------------c');
    pin.results( '------------C---C');
    pin.sent('by');
  }));

  test('differs in that from debounceTime and switchMap, which lose the last edit', marbles((m) => {
    const pin = committing(m, { calls: '', lateTyping: 'keep', ...typingDuringASave });
    const colour$ = pin.editor.state$.pipe(map(({ draft }) => draft.data.colour), distinctUntilChanged());
    colour$.pipe(skip(1), debounceTime(3), switchMap(() => pin.editor.save())).subscribe();
    pin.sent('b');
  }));

  test('sends a return to the old value that was typed during a save', marbles((m) => {
    const pin = committing(m, {
      calls:     'a',
      user:      '-t---o',
      watch:     '----------2---R',
      writes:       ['--2', '--R'],
    });
    pin.requests('----P-----P');
    pin.sent('br');
  }));

  test('sends only the last value after a time offline', marbles((m) => {
    const pin = committing(m, {
      calls:     'a', options: { debounceMs: 1 },
      user:      '-t-y',
      watch:     'X------3',
      writes:       ['--3'],
    });
    pin.requests('----P');
    pin.sent('y');
  }));

  test('does not resend a value that the server did not keep', marbles((m) => {
    const pin = committing(m, {
      calls:     'a',
      user:      '-t',
      writes:       ['--1'],
    });
    pin.requests('----P');
    pin.results( '------C');
    pin.dirt(    'cd');
  }));
});

// prettier-ignore
describe('autosave pauses', () => {
  test('after a refusal until the next edit, whatever others write', marbles((m) => {
    const pin = committing(m, {
      calls:     'a',
      user:      '-t 2000ms y',
      watch:     '--------5',
      writes:       ['--B', '--B'],
    });
    pin.requests('----P 2000ms P');
    pin.results( '------f 2000ms f');
  }));

  test('in a conflict until it is resolved, whatever is typed', marbles((m) => {
    const pin = committing(m, {
      calls:     'a----------k',
      user:      '-y---t',
      watch:     '--7--------------8',
      writes:                 ['--8'],
    });
    pin.requests('--------------P');
    pin.dirt(    'cdX--------d-----c');
  }));

  test('in a conflict that a 409 revealed', marbles((m) => {
    const pin = committing(m, {
      calls:     'a 2000ms k',
      user:      '-t',
      writes:       ['--C', '--B'],
      reads:          ['--7'],
    });
    pin.requests('----P-G 1997ms P');
    pin.results( '--------d 1997ms f');
  }));

  test('while the object is out of scope, and goes on when it is back', marbles((m) => {
    const pin = committing(m, {
      calls:     'a',
      user:      '-t',
      watch:     '--D------5---6',
      writes:            ['--6'],
    });
    pin.requests('---------P');
  }));
});

// prettier-ignore
describe('autosave tries again by itself', () => {
  test('after an unknown write, once a read has shown that it is missing', marbles((m) => {
    const pin = committing(m, {
      calls:     'a',
      user:      '-t',
      watch:     '512ms 2',
      writes:       ['--U', '--2'],
      reads:      ['--1'], autoConfirm: false,
    });
    pin.requests('----P 501ms G-P');
    pin.results( '------u 505ms C');
  }));

  test('but not when the unknown write has landed', marbles((m) => {
    const pin = committing(m, {
      calls:     'a',
      user:      '-t',
      writes:       ['--#'],
      reads:      ['--2'],
    });
    pin.requests('----P-----------G');
    pin.sent('b');
  }));

  test('with the later typing, when the unknown write has landed under it', marbles((m) => {
    const pin = committing(m, {
      calls:     'a',
      user:      '-t---y',
      watch:     '----------------3',
      writes:       ['--#', '--3'],
      reads:            ['--2'],
    });
    pin.results( '------u---------C');
    pin.sent('by');
    expect(pin.editor.state.changes).toEqual([]);
  }));

  test("but never over somebody else's value after an unknown write", marbles((m) => {
    const pin = committing(m, {
      calls:     'a',
      user:      '-t---y',
      writes:       ['--#'],
      reads:            ['--7'],
    });
    pin.results( '------u---d');
    pin.sent('b');
  }));

  test('after a 429, ever more slowly', marbles((m) => {
    const pin = committing(m, {
      calls:     'a',
      user:      '-t',
      writes:       ['T', 'T', 'B'],
    });
    pin.requests('----P 499ms P 999ms P');
  }));
});

// prettier-ignore
describe('when autosave ends', () => {
  test('by unsubscribing, the waiting edit is sent at once, and later ones are not', marbles((m) => {
    const pin = committing(m, {
      calls:     'a-z',
      user:      '-t------y',
      watch:     '-----2',
      writes:     ['--2'],
    });
    pin.requests('--P');
    pin.results( '');
  }));

  test('by unsubscribing during a save, the typing since then follows it', marbles((m) => {
    const pin = committing(m, {
      calls:     'a-----z',
      user:      '-t---y',
      watch:     '----------2---3',
      writes:       ['----2', '--3'],
    });
    pin.requests('----P-----P');
    pin.dirt(    'cd------------c');
  }));

  test('a refused edit is not sent again', marbles((m) => {
    const pin = committing(m, {
      calls:     'a-------z',
      user:      '-t',
      writes:       ['--B'],
    });
    pin.requests('----P');
  }));

  test('late typing is a conflict again', marbles((m) => {
    const pin = committing(m, {
      calls:     'az',
      user:      '--tsy',
      watch:     '------2',
      writes:      ['--2'],
    });
    pin.dirt(    'c-d---X');
  }));

  test('because the editors close, it reports the write in flight and completes', marbles((m) => {
    const pin = committing(m, {
      calls:     '',
      user:      '-t---yx',
      writes:       ['----2'],
    });
    const types$ = autosave(pin.editor, { debounceMs: 3 }).pipe(map(({ type }) => type));
    m.expect(types$).toBeObservable('--------(c|)', { c: 'committed' });
    pin.requests('----P');
  }));
});
