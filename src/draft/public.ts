export { withKeyedLists } from './lists/keyed-lists.js';
export { withOpenAPIKeyedLists } from './policy/openapi-policy.js';
export {
  type EditPolicy,
  type ListKeys,
  defaultPolicy,
  readOnlyPolicy,
  regionPolicy,
} from './policy/policy.js';
export type { Change, Conflict } from './review.js';
export type { FieldAt, PathOf, ValueAt } from './typed-path.js';
export { consolePolicy } from './policy/console-policy.js';
