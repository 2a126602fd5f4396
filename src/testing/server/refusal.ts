import type { Status } from '../../api/error.js';
import type { ResourceType } from '../resource-types.js';

/** One entry of a 422's `details.causes`. */
export interface FieldError {
  readonly reason: string;
  readonly field: string;
  readonly message: string;
}

const REASONS: Readonly<Record<number, string>> = {
  400: 'BadRequest',
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  405: 'MethodNotAllowed',
  406: 'NotAcceptable',
  409: 'Conflict',
  410: 'Expired',
  413: 'RequestEntityTooLarge',
  415: 'UnsupportedMediaType',
  422: 'Invalid',
  429: 'TooManyRequests',
  500: 'InternalError',
  503: 'ServiceUnavailable',
  504: 'Timeout',
};

/** Thrown inside the server to answer with a Status. */
export class Refusal extends Error {
  readonly status: Status & { readonly code: number; readonly metadata: object };

  constructor(code: number, message: string, extra: Pick<Status, 'reason' | 'details'> = {}) {
    super(message);
    const head = { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure' };
    this.status = { ...head, message, reason: REASONS[code], ...extra, code };
  }
}

/** A 500 without a reason, as errors from storage have. */
export function storageError(message: string): Refusal {
  return new Refusal(500, message, { reason: undefined });
}

/** The `details` that name one object. */
export function detailsOf({ group, resource }: Named, name: string | undefined): Status['details'] & object {
  return { name, group: group || undefined, kind: resource };
}

type Named = Pick<ResourceType, 'group' | 'resource'>;

/** A resource as messages name it, such as `deployments.apps`. */
export function qualified({ group, resource }: Named): string {
  return group ? `${resource}.${group}` : resource;
}

/** The 404 for an object. */
export function notFound(type: Named, name: string): Refusal {
  return new Refusal(404, `${qualified(type)} "${name}" not found`, { details: detailsOf(type, name) });
}

/** The 409 for a failed precondition. */
export function conflict(type: Named, name: string, why: string): Refusal {
  const message = `Operation cannot be fulfilled on ${qualified(type)} "${name}": ${why}`;
  return new Refusal(409, message, { details: detailsOf(type, name) });
}

/** The 422 for fields that fail validation. */
export function invalid(
  { group, kind }: Pick<ResourceType, 'group' | 'kind'>,
  name: string,
  causes: readonly FieldError[],
): Refusal {
  const named = { group, resource: kind };
  const all = causes.map(({ field, message }) => `${field}: ${message}`).join(', ');
  const message = `${qualified(named)} "${name}" is invalid: ${causes.length > 1 ? `[${all}]` : all}`;
  const details = { ...detailsOf(named, name || undefined), kind: kind || undefined, causes };
  return new Refusal(422, message, { details });
}

/** The 422 for a query parameter. `kind` is such as `PatchOptions`. */
export function invalidOption(kind: string, cause: FieldError): Refusal {
  return invalid({ group: 'meta.k8s.io', kind }, '', [cause]);
}

/** A cause that quotes the rejected value, as Kubernetes does. */
export function invalidValue(field: string, value: unknown, why: string): FieldError {
  return { reason: 'FieldValueInvalid', field, message: `Invalid value: ${JSON.stringify(value)}: ${why}` };
}

/** A cause for a change that is not allowed. */
export function forbiddenValue(field: string, why: string): FieldError {
  return { reason: 'FieldValueForbidden', field, message: `Forbidden: ${why}` };
}

/** The 504 for a read from a version that the server has not reached. */
export function versionTooLarge(wanted: number, current: number): Refusal {
  const causes = [{ reason: 'ResourceVersionTooLarge', message: 'Too large resource version' }];
  const message = `Timeout: Too large resource version: ${wanted}, current: ${current}`;
  return new Refusal(504, message, { details: { causes, retryAfterSeconds: 1 } });
}
