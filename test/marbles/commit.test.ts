import { retry } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { commit } from '../../src/index.js';
import { committing } from './support/committing.js';
import { marbles } from './support/editing.js';

// prettier-ignore
describe('commit emits once', () => {
  test('after the echo', marbles((m) => {
    const pin = committing(m, {
      user:      '-t',
      calls:     '--c',
      watch:     '------2',
      writes:     ['--2'],
    });
    pin.requests('--P');
    pin.results( '------C');
  }));

  test('after the response, when the echo beat it', marbles((m) => {
    const pin = committing(m, {
      user:      '-t',
      calls:     '--c',
      watch:     '---2',
      writes:     ['----2'],
    });
    pin.results( '------C');
  }));

  test.for([true, false])('after the confirming read, with autoConfirm %s', (autoConfirm) => marbles((m) => {
    const pin = committing(m, {
      user:      '-t',
      calls:     '--c',
      writes:     ['--2'],
      reads:                  ['--2'], autoConfirm,
    });
    pin.requests('--P-----------G');
    pin.results( '----------------C');
  })());

  test('at once when there is nothing to write, even offline', marbles((m) => {
    const pin = committing(m, {
      watch:     '-X',
      calls:     '--c',
    });
    pin.requests('');
    pin.results( '--n');
  }));

  test('and neither needs a subscriber nor writes again for one', marbles((m) => {
    const pin = committing(m, { calls: '', watch: '----2', writes: ['--2'] });
    pin.editor.set(['data', 'colour'], 'blue');
    const outcome$ = commit(pin.editor);
    outcome$.subscribe().unsubscribe();
    pin.requests('P');
    m.flush();
    const seen = [];
    for (const time of [1, 2]) outcome$.pipe(retry(2)).subscribe(({ type }) => seen.push([time, type]));
    expect(seen).toEqual([[1, 'committed'], [2, 'committed']]);
    expect(pin.bodies).toHaveLength(1);
  }));
});

// prettier-ignore
describe('commit waits', () => {
  test('for the watch to be live', marbles((m) => {
    const pin = committing(m, {
      user:      '-t',
      calls:     '---c',
      watch:     '--X------2',
      writes:         ['--2'],
    });
    pin.requests('------P');
    pin.results( '---------C');
  }));

  test('no longer than waitMs, and then never writes', marbles((m) => {
    const pin = committing(m, {
      user:      '-t',
      calls:     '---c',
      watch:     '--X', options: { waitMs: 2 },
    });
    pin.requests('');
    pin.results( '-----r');
    pin.dirt(    'cd');
  }));

  test('for an earlier save, and does not repeat it', marbles((m) => {
    const pin = committing(m, {
      user:      '-ts',
      calls:     '---c',
      watch:     '------2',
      writes:     ['--2'],
    });
    pin.requests('--P');
    pin.results( '------n');
  }));

  test('for an earlier save no longer than waitMs', marbles((m) => {
    const pin = committing(m, {
      user:      '-ts',
      calls:     '---c', options: { waitMs: 2 },
      watch:     '---------2',
      writes:     ['------2'],
    });
    pin.results( '-----b');
  }));

  test('for the read that an unknown write left owing, which it makes itself', marbles((m) => {
    const pin = committing(m, {
      user:      '-ts',
      calls:     '-----c',
      watch:     '----------2',
      writes:     ['--U', '--2'],
      reads:         ['--1'],
    });
    pin.requests('--P--G-P');
    pin.results( '----------C');
  }));

  test('for earlier commits, so that values arrive in the order they were typed', marbles((m) => {
    const pin = committing(m, {
      user:      '-t-y',
      calls:     '--c-c',
      watch:     '----------6--9',
      writes:     ['---C', '--6', '--9'],
      reads:         ['--5'], lateTyping: 'keep',
    });
    pin.requests('--P--G-P--P');
    pin.results( '----------C--C');
    pin.sent('bby');
  }));
});

// prettier-ignore
describe('commit sends again', () => {
  test('after a 409 that left no conflict', marbles((m) => {
    const pin = committing(m, {
      user:      '-t',
      calls:     '--c',
      watch:     '---------6',
      writes:     ['--C', '--6'],
      reads:        ['--5'],
    });
    pin.requests('--P-G-P');
    pin.results( '---------C');
    m.flush();
    expect(pin.bodies.map(({ metadata }) => metadata.resourceVersion)).toEqual(['1', '5']);
  }));

  test('at most staleRetries times', marbles((m) => {
    const pin = committing(m, {
      user:      '-t',
      calls:     '--c', options: { staleRetries: 1 },
      writes:     ['--C', '--C'],
      reads:        ['--5', '--5'],
    });
    pin.requests('--P-G-P-G');
    pin.results( '----------v');
  }));

  test('only after a read, when the watch dropped under the first one', marbles((m) => {
    const pin = committing(m, {
      user:      '-t',
      calls:     '--c',
      watch:     '-----X--------6',
      writes:     ['--C', '--6'],
      reads:        ['--5', '--5'],
    });
    pin.requests('--P-G----G-P');
    pin.results( '--------------C');
  }));

  test.for([
    ['a conflict',    ['--C'], ['--7'], '--P-G', '------d'],
    ['a failed read', ['--C'], ['--U'], '--P-G', '------e'],
    ['a refusal',     ['--F'], [],      '--P',   '----f'],
    ['a 404',         ['--M'], [],      '--P',   '----g'],
    ['a 502',         ['--U'], [],      '--P',   '----u'],
    ['a lost answer', ['--#'], [],      '--P',   '----u'],
  ])('never after %s', ([, writes, reads, requests, results]) => marbles((m) => {
    const pin = committing(m, { user: '-t', calls: '--c', writes, reads, autoConfirm: false });
    pin.requests(requests);
    pin.results(results);
  })());

  test('only the edits that it was called for, as they were then', marbles((m) => {
    const pin = committing(m, {
      user:      '-t---y',
      calls:     '--cl',
      watch:     '---------6',
      writes:     ['--C', '--6'],
      reads:        ['--5'], lateTyping: 'keep',
    });
    pin.results( '---------C');
    pin.sent('bb');
    expect(pin.bodies[1].metadata.labels).toBeUndefined();
    expect(pin.editor.state.patch).toEqual({ data: { colour: 'yellow' }, metadata: { labels: { late: 'yes' } } });
  }));

  test('nothing that has been discarded since', marbles((m) => {
    const pin = committing(m, {
      user:      '-t',
      calls:     '--c--d',
      writes:     ['--C'],
      reads:        ['--5'],
    });
    pin.requests('--P-G');
    pin.results( '------n');
  }));
});

// prettier-ignore
describe('a commit that is cut short', () => {
  test.for([
    ['the editors close', '-t--x', '--X', '----r'],
    ['the editors had closed', '-tx', '', '---r'],
    ['the object had gone', '-t', '--D', '---g'],
  ])('writes nothing when %s', ([, user, watch, results]) => marbles((m) => {
    const pin = committing(m, { user, watch, calls: '---c' });
    pin.requests('');
    pin.results(results);
  })());

  test.for([
    ['the editors close during the write', '-t-x',   '',       {},            '----A'],
    ['the editors close before the echo',  '-t---x', '',       {},            '-----A'],
    ['the object goes before the echo',    '-t',     '-----D', {},            '-----A'],
    ['waitMs passes without an echo',      '-t',     '',       { waitMs: 3 }, '-------A'],
  ])('still reports an accepted write when %s', ([, user, watch, options, results]) => marbles((m) => {
    const pin = committing(m, { user, watch, options, calls: '--c', writes: ['--2'], reads: ['-2'] });
    pin.results(results);
  })());

  test('still reports an accepted write when the confirming read fails', marbles((m) => {
    const pin = committing(m, {
      user:      '-t',
      calls:     '--c',
      writes:     ['--2'],
      reads:                  ['--U'], autoConfirm: false,
    });
    pin.requests('--P-----------G');
    pin.results( '----------------A');
  }));
});
