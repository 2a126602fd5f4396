import type { Scope } from './scope.js';

/** Text that is the same for equal scopes. An empty field equals an absent one; selectors compare as text. */
export function scopeKey(scope: Scope): string {
  const { group, version, resource, namespace, name, labelSelector, fieldSelector } = scope;
  const fields = [group, version, resource, namespace, name, labelSelector, fieldSelector];
  return JSON.stringify(fields.map((field) => field ?? ''));
}
