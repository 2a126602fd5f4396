import { auditTime, buffer, connect, filter, map } from 'rxjs';
import { configure } from 'rxjs-marbles';
import { expect } from 'vitest';

export const { marbles } = configure({
  frameworkMatcher: true,
  assertDeepEqual: (actual, expected) => expect(actual).toStrictEqual(expected),
});

/** Joins the texts of one frame, which keeps diagrams aligned: a group in brackets takes up frames. */
export const perFrame = connect((texts$) =>
  texts$.pipe(
    buffer(texts$.pipe(auditTime(0))),
    filter((texts) => texts.length > 0),
    map((texts) => texts.join(', ')),
  ),
);
