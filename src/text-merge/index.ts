export { type TextMergeOptions, withTextMerge } from './with-text-merge.js';
