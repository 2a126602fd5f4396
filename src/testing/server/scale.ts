import type { KrmObject } from '../../api/kubernetes/object.js';
import { readPath } from '../../json/path.js';
import { type Json, member } from '../../json/value.js';
import type { ResourceType } from '../resource-types.js';
import { merged } from './patch.js';
import { Refusal, conflict, invalid, invalidValue } from './refusal.js';

/** What an object's scale subresource shows. A count of 0 is left out of its spec. */
export function scaleOf(object: KrmObject): KrmObject {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = object.metadata;
  const replicas = readPath(object, ['spec', 'replicas']) ?? 1;
  return {
    kind: 'Scale',
    apiVersion: 'autoscaling/v1',
    metadata: { name, ...(namespace && { namespace }), uid, resourceVersion, creationTimestamp },
    spec: replicas ? { replicas } : {},
    status: { replicas: readPath(object, ['status', 'replicas']) ?? 0 },
  };
}

/** The object with the count of a Scale, and with the version that the Scale requires. */
export function scaled(type: ResourceType, old: KrmObject, scale: Json | undefined): KrmObject {
  const { name, uid } = old.metadata;
  const replicas = readPath(scale, ['spec', 'replicas']) ?? 0;
  if (typeof replicas !== 'number' || !Number.isInteger(replicas)) {
    throw new Refusal(400, 'the body cannot be handled as a Scale: spec.replicas is not a whole number');
  }
  if (replicas < 0) {
    const cause = invalidValue('spec.replicas', replicas, 'must be greater than or equal to 0');
    throw invalid({ group: 'autoscaling', kind: 'Scale' }, name, [cause]);
  }
  const sent = member(scale, 'metadata');
  if ((member(sent, 'uid') || uid) !== uid)
    throw conflict(type, name, 'Precondition failed: UID in precondition');
  const resourceVersion = member(sent, 'resourceVersion') || old.metadata.resourceVersion;
  return merged(old, { metadata: { resourceVersion }, spec: { replicas } }) as unknown as KrmObject;
}
