import { compileSelector } from '../../api/kubernetes/label-selector.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { member } from '../../json/value.js';
import type { ResourceType } from '../resource-types.js';
import { Refusal } from './refusal.js';

/** Decides whether an object belongs to a list or a watch. */
export type Selection = (object: KrmObject) => boolean;

/** One term of a field selector. */
export interface FieldTerm {
  readonly field: string;
  readonly equals: boolean;
  readonly value: string;
}

/** The test for a namespace and both selectors. It refuses a selector as the server does, with a 400. */
export function selectionOf(
  type: ResourceType,
  namespace: string | undefined,
  selectors: { readonly labelSelector?: string | undefined; readonly fieldSelector?: string | undefined },
): Selection {
  const hasLabels = labelTest(selectors.labelSelector ?? '');
  const fieldTests = fieldTerms(selectors.fieldSelector ?? '').map((term) => fieldTest(type, term));
  return (object) =>
    (!namespace || object.metadata.namespace === namespace) &&
    hasLabels(object.metadata.labels) &&
    fieldTests.every((holds) => holds(object));
}

/** Parses a field selector, in whose values a backslash escapes `\`, `,` and `=`. */
export function fieldTerms(selector: string): FieldTerm[] {
  return (selector.match(/(?:\\.?|[^\\,])+/gs) ?? []).map((term) => {
    const [, field, operator, value] = /^([^=]*?)(!=|==|=)((?:\\[\\,=]|[^\\=])*)$/s.exec(term) ?? [];
    if (field === undefined || value === undefined) {
      throw new Refusal(400, `invalid selector: '${selector}'; can't understand '${term}'`);
    }
    return { field, equals: operator !== '!=', value: value.replace(/\\(.)/g, '$1') };
  });
}

function labelTest(selector: string): ReturnType<typeof compileSelector> {
  try {
    return compileSelector(selector);
  } catch (error) {
    throw new Refusal(400, (error as Error).message);
  }
}

function fieldTest(type: ResourceType, { field, equals, value }: FieldTerm): Selection {
  if (!['metadata.name', 'metadata.namespace', ...type.selectableFields].includes(field)) {
    throw new Refusal(400, `field label not supported: ${field}`);
  }
  const path = field.split('.');
  return (object) => {
    const found = path.reduce<unknown>(member, object) ?? '';
    return ((typeof found === 'string' ? found : JSON.stringify(found)) === value) === equals;
  };
}
