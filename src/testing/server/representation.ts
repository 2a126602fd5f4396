import type { KrmObject } from '../../api/kubernetes/object.js';
import type { FakeRequest } from '../request.js';
import type { ResourceType } from '../resource-types.js';
import { Refusal } from './refusal.js';

/** The form in which a client asked for objects. */
export type Representation = 'whole' | 'PartialObjectMetadata' | 'PartialObjectMetadataList';

/** The first form in the Accept header that the fake can give. */
export function representationOf({ headers }: FakeRequest): Representation {
  for (const range of (headers.accept?.trim() ? headers.accept : '*/*').split(',')) {
    const [type = '', ...parameters] = range.split(';').map((part) => part.trim());
    if (!['application/json', 'application/*', '*/*'].includes(type)) continue;
    const form = parameters.find((parameter) => parameter.startsWith('as='))?.slice(3);
    if (form === undefined) return 'whole';
    const known = form === 'PartialObjectMetadata' || form === 'PartialObjectMetadataList';
    if (known && parameters.includes('g=meta.k8s.io') && parameters.includes('v=v1')) return form;
  }
  throw new Refusal(406, 'only the following media types are accepted: application/json');
}

/** One object in the form asked for. */
export function represent(
  object: Pick<KrmObject, 'kind'> & { metadata: object },
  form: Representation,
): object {
  if (form === 'whole') return object;
  if (form === 'PartialObjectMetadataList') throw wrongForm(form);
  return { kind: form, apiVersion: 'meta.k8s.io/v1', metadata: object.metadata };
}

/** An object without the metadata that its type lacks. The storage keeps all of it. */
export function asServed({ lacks }: ResourceType, object: KrmObject): KrmObject {
  if (!lacks.length) return object;
  const served = Object.entries(object.metadata).filter(([key]) => !lacks.some((lacked) => lacked === key));
  return { ...object, metadata: Object.fromEntries(served) as unknown as KrmObject['metadata'] };
}

/** The 406 for the list form on one object, or the object form on a list. */
export function wrongForm(form: Representation): Refusal {
  const actual = form === 'PartialObjectMetadata' ? 'a list' : 'not a list';
  return new Refusal(406, `you requested ${form}, but the requested object is ${actual}`);
}
