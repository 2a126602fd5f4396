import { createHash } from 'node:crypto';
import { isMap } from '../../json/value.js';
import type { Withheld } from './project.js';

/** What is remembered of one object's withheld values, by pointer. A value that has gone has no digest. */
export type Revisions = ReadonlyMap<string, { readonly rev: number; readonly digest?: string }>;

// A key that comes back must not reuse a revision, but keys that keep changing must not pile up either.
const MAX_GONE = 64;

const NONE: Revisions = new Map();

/** The revisions after an object has been seen with these values. Each starts at 1, and rises with a new value or stamp. */
export function revise(
  before: Revisions = NONE,
  withheld: readonly Withheld[],
  stamps?: ReadonlyMap<string, unknown>,
): Revisions {
  if (before.size + withheld.length === 0) return NONE;
  const present = new Map(
    withheld.map(({ pointer, value }) => {
      const [known, digest] = [before.get(pointer), digestOf([value, stamps?.get(pointer)])];
      return [pointer, known?.digest === digest ? known : { rev: (known?.rev ?? 0) + 1, digest }];
    }),
  );
  const gone = [...before].filter(([pointer]) => !present.has(pointer)).slice(-MAX_GONE);
  return new Map([...gone.map(([pointer, { rev }]) => [pointer, { rev }] as const), ...present]);
}

/** Equal for equal JSON values, whatever the order of their keys. It stays on the host. */
export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value, inKeyOrder)).digest('base64');
}

function inKeyOrder(_key: string, value: unknown): unknown {
  return isMap(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
}
