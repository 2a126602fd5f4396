import { type Resource, metadataText } from '../api/kubernetes/object.js';
import { listAt, textAt } from '../json/path.js';
import { member } from '../json/value.js';

/** What keeps an object in line with something else. More types may be added. */
export interface ManagedBy {
  readonly type: 'owner' | 'argo-cd' | 'flux' | 'helm';
  /** Where a lasting change belongs: the owner's kind, `Application`, `Kustomization`, `HelmRelease` or `Release`. */
  readonly kind: string;
  readonly name: string;
  /** Its namespace, where the marks give one. */
  readonly namespace?: string;
}

/**
 * What may revert an edit of this object: a controlling owner, Argo CD, Flux or Helm, in that order. It reads their
 * usual labels and annotations, which do not tell whether the tool is running or set to undo changes.
 *
 * @example
 * ```ts
 * import { type Editor, managedBy } from 'krm-rx';
 *
 * declare const editor: Editor;
 *
 * const by = managedBy(editor.state.server);
 * if (by) console.warn(`The ${by.kind} ${by.name} manages this object and may revert your edit.`);
 * ```
 */
export function managedBy(object: Resource): ManagedBy | undefined {
  // The owner comes first, because controllers copy the marks of tools onto what they create.
  return owner(object) ?? argoCd(object) ?? flux(object) ?? helm(object);
}

function owner(object: Resource): ManagedBy | undefined {
  const reference = listAt(object, ['metadata', 'ownerReferences']).find(
    (item) => member(item, 'controller') === true,
  );
  return found('owner', textAt(reference, ['kind']), textAt(reference, ['name']));
}

function argoCd(object: Resource): ManagedBy | undefined {
  // Argo CD takes an id such as `shop:apps/Deployment:prod/web` for a copy, unless it names this very object.
  const id = annotation(object, 'argocd.argoproj.io/tracking-id');
  const isOwn =
    id?.includes(`/${textAt(object, ['kind']) ?? ''}:`) &&
    id.endsWith(`/${metadataText(object, 'name') ?? ''}`);
  // Most Helm charts set this label too, so it counts only where Argo CD has written.
  const hasWritten = listAt(object, ['metadata', 'managedFields']).some((entry) =>
    /^argocd-(?:application-)?controller$/.test(textAt(entry, ['manager']) ?? ''),
  );
  const application =
    (isOwn ? id?.split(':')[0] : undefined) ??
    label(object, 'argocd.argoproj.io/instance') ??
    (hasWritten ? label(object, 'app.kubernetes.io/instance') : undefined);
  // An Application outside Argo CD's own namespace is written `namespace_name`.
  const [name, namespace] = application?.split('_').reverse() ?? [];
  return found('argo-cd', 'Application', name, namespace);
}

function flux(object: Resource): ManagedBy | undefined {
  const by = (kind: string, prefix: string): ManagedBy | undefined =>
    found('flux', kind, label(object, `${prefix}/name`), label(object, `${prefix}/namespace`));
  const isPaused = [label, annotation].some(
    (mark) => mark(object, 'kustomize.toolkit.fluxcd.io/reconcile') === 'disabled',
  );
  return (
    by('HelmRelease', 'helm.toolkit.fluxcd.io') ??
    (isPaused ? undefined : by('Kustomization', 'kustomize.toolkit.fluxcd.io'))
  );
}

/** The label `managed-by: Helm` is no sign, since `helm template` prints it too. */
function helm(object: Resource): ManagedBy | undefined {
  const [name, namespace] = ['name', 'namespace'].map((part) =>
    annotation(object, `meta.helm.sh/release-${part}`),
  );
  return found('helm', 'Release', name, namespace);
}

function found(
  type: ManagedBy['type'],
  kind?: string,
  name?: string,
  namespace?: string,
): ManagedBy | undefined {
  return kind && name ? { type, kind, name, ...(namespace && { namespace }) } : undefined;
}

function label(object: Resource, key: string): string | undefined {
  return textAt(object, ['metadata', 'labels', key]);
}

function annotation(object: Resource, key: string): string | undefined {
  return textAt(object, ['metadata', 'annotations', key]);
}
