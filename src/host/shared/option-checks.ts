import { KrmError } from '../../api/error.js';
import { isList, isMap } from '../../json/value.js';

/** The error for something that a host must not start with. */
export function invalidOption(message: string, cause?: unknown): KrmError {
  return new KrmError('INVALID_ARGUMENT', message, { cause });
}

/** Throws unless each given option has this type. The text "false" would otherwise count as true. */
export function checkTypes(options: Readonly<Record<string, unknown>>, type: 'boolean' | 'function'): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || typeof value === type) continue;
    throw invalidOption(`${name} must be ${type === 'boolean' ? 'true or false' : 'a function'}.`);
  }
}

/** Throws unless `resources` lists objects with only these fields. One that was ignored could be a restriction. */
export function checkResourceFields(resources: unknown, fields: readonly string[]): void {
  if (!isList(resources) || !resources.every(isMap)) {
    throw invalidOption("resources must list objects, such as [{ group: 'apps', resource: 'deployments' }].");
  }
  const unknown = resources.flatMap((entry) => Object.keys(entry)).find((key) => !fields.includes(key));
  if (unknown === undefined) return;
  throw invalidOption(`resources has the unknown field "${unknown}". An entry takes ${fields.join(', ')}.`);
}
