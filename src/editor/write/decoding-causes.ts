import type { Cause } from '../../api/error.js';
import { unknownFields } from '../../api/kubernetes/refusals.js';
import { isSecret } from '../../draft/string-data.js';
import { formatPath } from '../../json/path.js';
import { type Json, isList, isMap } from '../../json/value.js';
import { isBase64 } from '../base64.js';
import { type Place, type Sent, findField, writtenPlaces } from './find-field.js';

// As in "json: cannot unmarshal number 1.5 into Go struct field DeploymentSpec.spec.replicas of type int32".
const WRONG_TYPE = /^json: cannot unmarshal (\w+)(?: (\S+))? into Go struct field \w*\.(\S+) of type (\S+)$/;

const QUANTITY = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/;
const MAPS_OF_QUANTITIES = /^(?:limits|requests|hard|capacity|overhead|default|defaultRequest|max|min)$/;

/**
 * The causes behind a body that the server could not decode. Its error names no list item or map key, and
 * often no field, so the culprit is looked for among the written values. The messages are ours and quote none.
 */
export function decodingCauses(error: string, sent: Sent): Cause[] {
  const unknown = unknownFields(error).map((field): Cause => {
    const path = findField(sent, field);
    return { ...(path && { path }), field, message: 'Unknown field' };
  });
  if (unknown.length > 0) return unknown;

  const places = writtenPlaces(sent);
  const [, kind, literal, field, goType] = WRONG_TYPE.exec(error) ?? [];
  if (kind && field && goType) {
    const suspects = places.filter(
      ({ value }) => kindOf(value) === kind && (!literal || value === Number(literal)),
    );
    const message = `Invalid value: must be ${describe(goType)}`;
    const causes = causesAt(placesNamed(field, suspects), message);
    return causes.length > 0 ? causes : [{ field, message }];
  }
  if (error.startsWith('illegal base64 data')) {
    const culprits = places.filter((place) => holdsBytes(place, sent) && !isBase64(place.value));
    return causesAt(culprits, 'Invalid value: must be base64');
  }
  if (/^(?:quantities must match|unable to parse (?:numeric part of )?quantity)/.test(error)) {
    return causesAt(places.filter(isBadQuantity), 'Invalid value: must be a quantity, such as 500m or 2Gi');
  }
  return [];
}

function causesAt(places: readonly Place[], message: string): Cause[] {
  return places.map(({ path }) => ({ path, field: formatPath(path), message }));
}

/** Go names the fields of structs only: `metadata.labels` stands for that map, or else for any value in it. */
function placesNamed(field: string, places: readonly Place[]): Place[] {
  const isNamed = (path: Place['path']): boolean =>
    `.${path.filter((key) => typeof key === 'string').join('.')}`.endsWith(`.${field}`);
  const exact = places.filter(({ path }) => isNamed(path));
  return exact.length > 0 ? exact : places.filter(({ path }) => isNamed(path.slice(0, -1)));
}

function kindOf(value: Json): string {
  if (typeof value === 'boolean') return 'bool';
  return isList(value) ? 'array' : typeof value;
}

function describe(goType: string): string {
  if (goType === 'string' || goType === '[]uint8') return 'text';
  if (goType === 'bool') return 'true or false';
  const bits = /^u?int(\d\d)$/.exec(goType)?.[1];
  if (bits) return `a whole number of at most ${bits} bits`;
  if (goType.startsWith('[]')) return 'a list';
  return goType.startsWith('map[') ? 'a map' : 'of another type';
}

function holdsBytes({ path, value }: Place, { server }: Sent): boolean {
  const map = isSecret(server) ? 'data' : 'binaryData';
  return !isMap(value) && ((path.length === 2 && path[0] === map) || path.at(-1) === 'caBundle');
}

function isBadQuantity({ path, value }: Place): boolean {
  const isQuantity = MAPS_OF_QUANTITIES.test(String(path.at(-2))) || path.at(-1) === 'sizeLimit';
  return isQuantity && typeof value === 'string' && !QUANTITY.test(value.trim());
}
