import type { JsonMap } from '../../json/value.js';
import { cloneJson } from '../clone.js';
import type { AdmissionHook } from '../hooks.js';
import type { FakeRequest } from '../request.js';
import type { ResourceType } from '../resource-types.js';
import { decodeObject } from './decode.js';
import { Refusal, invalid } from './refusal.js';
import type { Write } from './writes.js';

/** Runs a test's hook on a copy of the object, and reads what it leaves as the server reads a body. */
export function admission(
  hook: AdmissionHook,
  context: { type: ResourceType; request: FakeRequest; dryRun: boolean; warnings: string[] },
): NonNullable<Write['admit']> {
  const { type, request, dryRun, warnings } = context;
  return (operation, proposed, oldObject) => {
    const object = cloneJson(proposed);
    const result: unknown = (hook as (...review: Parameters<AdmissionHook>) => unknown)({
      operation,
      object,
      oldObject,
      dryRun,
      request,
      warn: (text) => void warnings.push(text),
      deny(message, status = 403) {
        throw new Refusal(status, `admission webhook "fake" denied the request: ${message}`, {
          reason: undefined,
        });
      },
      invalid(field, message) {
        throw invalid(type, proposed.metadata.name, [{ reason: 'FieldValueInvalid', field, message }]);
      },
    });
    if (result instanceof Promise) throw new Error('the admission hook must not be async');
    const decoded = decodeObject(type, cloneJson(object) as unknown as JsonMap);
    if (decoded.malformed) throw new Error(`after the admission hook, ${decoded.malformed}`);
    return decoded.object;
  };
}
