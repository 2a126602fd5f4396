import { type Scope, checkScope } from '../../api/kubernetes/scope.js';
import { refusal } from './refusal.js';

/** Kubernetes reads these as verbs where a resource would stand: /api/v1/watch/secrets watches every Secret. */
export const VERB_SEGMENTS = ['watch', 'proxy'];

/** After /namespaces/NAME these are subresources of the Namespace, and not resources within it. */
export const NAMESPACE_SUBRESOURCES = ['status', 'finalize'];

// No namespace can have another name. Kubernetes answers for one with an empty list, which would hide the slip.
const NAMESPACE = /^[^.]{0,63}$/;

/** The scope itself, or a refusal that says which part of it is malformed. */
export function checkedScope(scope: Scope): Scope {
  try {
    checkScope(scope);
  } catch (error) {
    throw refusal(400, (error as Error).message.slice(0, 600));
  }
  if (NAMESPACE.test(scope.namespace ?? '')) return scope;
  throw refusal(
    400,
    'scope.namespace must be a namespace name, which has no dots and at most 63 characters.',
  );
}
