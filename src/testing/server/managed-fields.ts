import type { KrmObject } from '../../api/kubernetes/object.js';
import { equal } from '../../json/equal.js';
import { type JsonMap, isMap, member } from '../../json/value.js';

/** Who writes, and when. */
export interface Manager {
  readonly manager: string;
  readonly subresource: string | undefined;
  readonly time: string;
}

/** Records a manager as the owner of the fields that it changed. Lists are owned whole. */
export function withManagedFields(object: KrmObject, old: KrmObject | undefined, by: Manager): KrmObject {
  const { managedFields = [], ...metadata } = object.metadata;
  const [before, after] = [old && ownable(old), ownable(object)];
  const isMine = (entry: unknown): boolean =>
    member(entry, 'manager') === by.manager && member(entry, 'subresource') === by.subresource;

  const others = managedFields.filter(isMap).flatMap((entry) => {
    const fieldsV1 = isMine(entry) ? undefined : owned(entry.fieldsV1, before, after, false);
    return fieldsV1 ? [{ ...entry, fieldsV1 }] : [];
  });
  const fieldsV1 = owned(member(managedFields.find(isMine), 'fieldsV1'), before, after, true);
  const { manager, subresource, time } = by;
  const mine = { manager, operation: 'Update', apiVersion: object.apiVersion, time, fieldsType: 'FieldsV1' };
  const entries = fieldsV1 ? [...others, { ...mine, fieldsV1, ...(subresource && { subresource }) }] : others;
  return { ...object, metadata: entries.length ? { ...metadata, managedFields: entries } : metadata };
}

function ownable({ kind, apiVersion, metadata, ...content }: KrmObject): object {
  const { labels, annotations, finalizers, ownerReferences, generateName } = metadata;
  return { ...content, metadata: { labels, annotations, finalizers, ownerReferences, generateName } };
}

/** What a manager owns after a write: what it had and nobody changed, and for the writer, what changed. */
function owned(had: unknown, before: unknown, after: unknown, writer: boolean): JsonMap | undefined {
  if (after === undefined) return undefined;
  if (equal(before, after)) return isMap(had) ? had : undefined;
  if (!isMap(after)) return writer ? {} : undefined;
  const fields = Object.keys(after).flatMap((key) => {
    const below = owned(member(had, `f:${key}`), member(before, key), member(after, key), writer);
    return below ? [[`f:${key}`, below] as const] : [];
  });
  return fields.length ? Object.fromEntries(fields) : undefined;
}
