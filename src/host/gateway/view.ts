import type { Projection } from '../../api/gateway-protocol.js';
import { MACHINERY_PATHS, SERVER_OWNED_PATHS } from '../../api/kubernetes/machinery.js';
import { type Scope, holdsSecrets } from '../../api/kubernetes/scope.js';
import type { Keys } from '../../json/path.js';
import { fromPointer } from '../../json/pointer.js';
import { invalidOption } from '../shared/option-checks.js';
import { STAMPS_PATH } from './stamps.js';

/** What a projection takes out of the objects of one resource. */
export interface View {
  readonly projection: Projection;
  /** Taken out without a trace. */
  readonly removed: readonly Keys[];
  /** Taken out and named. The key `*` stands for every key or index. */
  readonly redacted: readonly Keys[];
}

/** Every projection, from the one that shows most. */
const PROJECTIONS: readonly Projection[] = ['krm-raw/v1', 'krm-full/v1', 'krm-spec/v1'];

const SECRET_VALUES: readonly Keys[] = [
  ['data', '*'],
  ['stringData', '*'],
];

/**
 * The view of a resource. It follows from the scope alone, because an object's `kind` can be missing, and
 * a custom resource can call itself anything. `redact` holds the host's further pointers.
 */
export function viewOf(
  scope: Pick<Scope, 'group' | 'resource'>,
  projection: Projection,
  redact: readonly string[] = [],
): View {
  checkProjection(projection);
  const hidesSecret = holdsSecrets(scope) && projection !== 'krm-raw/v1';
  const redacted = [...(hidesSecret ? SECRET_VALUES : []), ...parseRedactions(redact)];
  const removed = [
    ...MACHINERY_PATHS,
    ...(projection === 'krm-spec/v1' ? [['status']] : []),
    // Also without `writeOnly`, since another gateway may have it. Putting an old stamp back could confirm a guess.
    ...(holdsSecrets(scope) && redacted.length > 0 ? [STAMPS_PATH] : []),
  ];
  return { projection, removed, redacted };
}

/** Throws for a name that is not a projection, so that a misspelt one cannot show more than was meant. */
export function checkProjection(name: unknown): void {
  if (PROJECTIONS.some((projection) => projection === name)) return;
  throw invalidOption(`projection must be one of ${PROJECTIONS.join(', ')}.`);
}

/** The keys of the host's pointers. Throws for one that would match nothing, or hide an object's identity. */
export function parseRedactions(pointers: readonly string[]): Keys[] {
  if (!Array.isArray(pointers)) throw invalidOption('redact must be a list, such as ["/spec/password"].');
  return pointers.map((pointer: unknown) => {
    if (typeof pointer !== 'string' || !/^(\/([^/~]|~[01])+)+$/.test(pointer)) {
      throw invalidOption(
        `redact takes JSON Pointers such as "/spec/password", not ${JSON.stringify(pointer)}.`,
      );
    }
    const pattern = fromPointer(pointer);
    if (SERVER_OWNED_PATHS.some((path) => mayOverlap(pattern, path))) {
      throw invalidOption(
        `redact cannot take "${pointer}", which covers a field that identifies the object.`,
      );
    }
    const slip = slipIn(pattern);
    if (slip) throw invalidOption(`redact would withhold nothing for "${pointer}": ${slip}.`);
    return pattern;
  });
}

/** What is wrong with a pointer that is well formed, but is spelt as in another notation. */
function slipIn(pattern: Keys): string | undefined {
  // A custom resource can have a key such as `kubernetes.*`, which a ConfigMap or Secret cannot.
  const wildcard = pattern[0] === 'data' ? /.\*|\*./ : /^\*\*$|\[\*\]$/;
  if (pattern.some((key) => wildcard.test(key))) {
    return 'a * stands for one whole key or index, as in "/spec/users/*/token"';
  }
  // The values of labels and annotations are text, so nothing lies below one.
  const [metadata, map = '', key = '', below] = pattern.slice(pattern.lastIndexOf('template') + 1);
  if (metadata !== 'metadata' || !['labels', 'annotations'].includes(map)) return undefined;
  if (key !== '*' && key.includes('*')) return 'a * stands for one whole key';
  const coversValue = below === undefined || (below === '*' && !key.includes('.'));
  return coversValue ? undefined : 'write a slash in a key as ~1, as in "example.com~1token"';
}

/** True when a pattern can match `path`, a parent of it or something below it. */
export function mayOverlap(pattern: Keys, path: Keys): boolean {
  return pattern.slice(0, path.length).every((key, index) => key === '*' || key === path[index]);
}
