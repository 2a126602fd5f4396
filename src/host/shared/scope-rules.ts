import { type Scope, checkScope } from '../../api/kubernetes/scope.js';
import { refusal } from './refusal.js';

/** Kubernetes reads these as verbs where a resource would stand: /api/v1/watch/secrets watches every Secret. */
export const VERB_SEGMENTS = ['watch', 'proxy'];

/** After /namespaces/NAME these are subresources of the Namespace, and not resources within it. */
export const NAMESPACE_SUBRESOURCES = ['status', 'finalize'];

/** The scope itself, or a refusal that says which part of it is malformed. */
export function checkedScope(scope: Scope): Scope {
  try {
    checkScope(scope);
    return scope;
  } catch (error) {
    throw refusal(400, (error as Error).message.slice(0, 600));
  }
}
