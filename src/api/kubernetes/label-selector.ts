import { isList, isMap, member } from '../../json/value.js';
import { KrmError } from '../error.js';

/** The structured spelling of a label selector, as in a Deployment's `spec.selector`. */
export interface LabelSelector {
  readonly matchLabels?: Readonly<Record<string, string>> | undefined;
  readonly matchExpressions?:
    | readonly {
        readonly key: string;
        /** `In`, `NotIn`, `Exists` or `DoesNotExist`. */
        readonly operator: string;
        readonly values?: readonly string[] | undefined;
      }[]
    | undefined;
}

type Labels = Readonly<Record<string, string>> | null | undefined;

type Requirement = (labels: Labels) => boolean;

const NAME = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;
const DNS_SUBDOMAIN = /^(?=.{1,253}$)[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/;
const TOKEN = /[!=]=|[!=<>(),]|[^!=<>(), \t\r\n]+/g;
const SYMBOL = /^[!=<>(),]/;
const INTEGER = /^[+-]?\d{1,19}$/;

/**
 * True when the labels satisfy a selector, given as text (`app=web,tier in (a,b)`) or as `{ matchLabels,
 * matchExpressions }`. An empty selector matches everything. Throws `INVALID_ARGUMENT` for a selector that
 * Kubernetes would refuse.
 *
 * @example
 * ```ts
 * import { matchesSelector } from 'krm-rx';
 *
 * matchesSelector('app=web,tier in (edge,front)', { app: 'web', tier: 'edge' }); // true
 * matchesSelector({ matchLabels: { app: 'web' } }, undefined); // false
 * ```
 */
export function matchesSelector(
  selector: string | LabelSelector,
  labels: Readonly<Record<string, string>> | null | undefined,
): boolean {
  return compileSelector(selector)(labels);
}

/** Checks a selector once, and returns its test. */
export function compileSelector(selector: string | LabelSelector): Requirement {
  const requirements = typeof selector === 'string' ? fromText(selector) : fromStructure(selector);
  return (labels) => requirements.every((holds) => holds(labels));
}

/** True for a name of up to 63 characters, with an optional DNS prefix and a slash before it. */
export function isLabelKey(key: unknown): key is string {
  if (typeof key !== 'string') return false;
  const slash = key.indexOf('/');
  return NAME.test(key.slice(slash + 1)) && (slash < 0 || isDnsSubdomain(key.slice(0, slash)));
}

/** True for a value that a label may have. The empty string is one. */
export function isLabelValue(value: unknown): value is string {
  return typeof value === 'string' && (value === '' || NAME.test(value));
}

/** True for a lowercase RFC 1123 subdomain, as the names of most objects are. */
export function isDnsSubdomain(name: string): boolean {
  return DNS_SUBDOMAIN.test(name);
}

function fromText(text: string): Requirement[] {
  const tokens = text.match(TOKEN) ?? [];
  let at = 0;
  const take = (token: string): boolean => tokens[at] === token && ++at > 0;
  const word = (): string => (SYMBOL.test(tokens[at] ?? ',') ? '' : (tokens[at++] ?? ''));
  const expected = (what: string): never =>
    refuse(`expected ${what}, but found ${at < tokens.length ? quote(tokens[at]) : 'the end'}`);

  const next = (): Requirement => {
    const absent = take('!');
    const key = word() || expected('a label key');
    if (absent) return requirement(key, 'DoesNotExist', []);
    if ((tokens[at] ?? ',') === ',') return requirement(key, 'Exists', []);
    if (take('=') || take('==')) return requirement(key, 'In', [word()]);
    if (take('!=')) return requirement(key, 'NotIn', [word()]);
    if (take('>')) return comparison(key, word(), 1n);
    if (take('<')) return comparison(key, word(), -1n);
    const operator = take('in') ? 'In' : take('notin') ? 'NotIn' : undefined;
    if (!operator) return expected(`=, !=, in, notin, > or < after ${quote(key)}`);
    if (!take('(')) expected('"("');
    const values = [word()];
    while (take(',')) values.push(word());
    // Kubernetes reads commas in pairs, and wants a value after a pair: `(a,)` passes, and `(a,,)` does not.
    let commas = 0;
    while (tokens[at - 1 - commas] === ',') commas++;
    if (commas && commas % 2 === 0) expected('a value');
    return take(')') ? requirement(key, operator, values) : expected('"," or ")"');
  };

  const requirements = tokens.length ? [next()] : [];
  while (at < tokens.length) requirements.push(take(',') ? next() : expected('"," or the end'));
  return requirements;
}

function fromStructure(selector: unknown): Requirement[] {
  if (!isMap(selector)) return refuse('expected text, or { matchLabels, matchExpressions }');
  const { matchLabels, matchExpressions, ...rest } = selector;
  // Read as a structured selector, a Service's plain map would match everything.
  const [stray] = Object.keys(rest);
  if (stray !== undefined) refuse(`${quote(stray)} is no part of one. Put plain labels under matchLabels`);
  const [pairs, expressions] = [matchLabels ?? {}, matchExpressions ?? []];
  if (!isMap(pairs)) return refuse('matchLabels must be a map');
  if (!isList(expressions)) return refuse('matchExpressions must be a list');
  return [
    ...Object.entries(pairs).map(([key, value]) => requirement(key, 'In', [value])),
    ...expressions.map((expression) => {
      const values = member(expression, 'values') ?? [];
      if (!isList(values)) return refuse('values must be a list');
      return requirement(member(expression, 'key'), member(expression, 'operator'), values);
    }),
  ];
}

function requirement(key: unknown, operator: unknown, values: readonly unknown[]): Requirement {
  if (!isLabelKey(key)) return refuse(`${quote(key)} is not a label key`);
  for (const value of values) if (!isLabelValue(value)) refuse(`${quote(value)} is not a label value`);
  if (operator === 'In' || operator === 'NotIn') {
    if (!values.length) refuse(`${operator} needs at least one value for ${quote(key)}`);
    return (labels) => values.includes(member(labels, key)) === (operator === 'In');
  }
  if (operator !== 'Exists' && operator !== 'DoesNotExist') {
    return refuse(`${quote(operator)} is not In, NotIn, Exists or DoesNotExist`);
  }
  if (values.length) refuse(`${operator} takes no values for ${quote(key)}`);
  return (labels) => (member(labels, key) !== undefined) === (operator === 'Exists');
}

function comparison(key: string, bound: string, sign: bigint): Requirement {
  const comparable = requirement(key, 'Exists', []);
  const limit = isLabelValue(bound) ? toInt64(bound) : undefined;
  if (limit === undefined) return refuse(`> and < need a whole number, not ${quote(bound)}`);
  return (labels) => comparable(labels) && ((toInt64(labels?.[key] ?? '') ?? limit) - limit) * sign > 0n;
}

function toInt64(text: string): bigint | undefined {
  const digits = text.replace(/^0+(?=\d)/, '');
  const value = INTEGER.test(digits) ? BigInt(digits) : undefined;
  return value !== undefined && BigInt.asIntN(64, value) === value ? value : undefined;
}

/** Quotes a part of a selector, with invisible characters spelled out. */
function quote(value: unknown): string {
  if (typeof value !== 'string') return `a value of type ${value === null ? 'null' : typeof value}`;
  return JSON.stringify(value.slice(0, 80)).replace(
    /[^ -~]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function refuse(reason: string): never {
  throw new KrmError('INVALID_ARGUMENT', `Invalid label selector: ${reason}.`);
}
