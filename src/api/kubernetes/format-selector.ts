import { KrmError } from '../error.js';
import { type LabelSelector, compileSelector } from './label-selector.js';

/**
 * Spells a structured selector as the text that a scope's `labelSelector` takes. Terms and values are sorted, so equal
 * selectors give equal scopes. An empty selector gives `''`, which matches everything. Throws `INVALID_ARGUMENT` for a
 * selector that Kubernetes would refuse, and for none at all.
 *
 * A Service's selector is a plain map, so pass it as `{ matchLabels: selector }`. Check first that it has one: a
 * Service without a selector has no Pods, while that call would match them all.
 *
 * @example
 * ```ts
 * import { formatSelector } from 'krm-rx';
 *
 * // 'app=web,tier in (edge,front)'
 * const labelSelector = formatSelector({
 *   matchLabels: { app: 'web' },
 *   matchExpressions: [{ key: 'tier', operator: 'In', values: ['front', 'edge'] }],
 * });
 * ```
 */
export function formatSelector(selector: LabelSelector): string {
  if (typeof selector !== 'object') {
    throw new KrmError('INVALID_ARGUMENT', 'formatSelector() needs { matchLabels, matchExpressions }.');
  }
  compileSelector(selector);
  const pairs = Object.entries(selector.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`);
  const expressions = (selector.matchExpressions ?? []).map(({ key, operator, values }) => {
    if (operator === 'Exists') return key;
    if (operator === 'DoesNotExist') return `!${key}`;
    return `${key} ${operator.toLowerCase()} (${[...new Set(values)].sort().join()})`;
  });
  return [...pairs, ...expressions].sort().join();
}
