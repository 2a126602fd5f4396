/**
 * A policy that merges edited texts line by line.
 *
 * @module krm-rx/text-merge
 */

export { type TextMergeOptions, withTextMerge } from './with-text-merge.js';
