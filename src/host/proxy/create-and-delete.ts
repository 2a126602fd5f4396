import { MACHINERY_PATHS } from '../../api/kubernetes/machinery.js';
import { equal } from '../../json/equal.js';
import { formatPath, readPath } from '../../json/path.js';
import { type Json, isMap, member } from '../../json/value.js';
import { checkUid, mergePatchPaths } from '../shared/patch-rules.js';
import { refusal } from '../shared/refusal.js';

const ADDRESS = [['apiVersion'], ['kind'], ['metadata', 'name'], ['metadata', 'namespace']];

const DELETE_OPTIONS = [
  'apiVersion',
  'kind',
  'preconditions',
  'dryRun',
  'propagationPolicy',
  'gracePeriodSeconds',
];

/** Checks the body of a create, and gives the object's name and the fields that it sets. */
export function checkCreate(object: Json): { paths: string[][]; name: string | undefined } {
  if (!isMap(object)) throw refusal(400, 'The body must be one Kubernetes object.');
  const machinery = MACHINERY_PATHS.find((path) => readPath(object, path) !== undefined);
  if (machinery) throw refusal(400, `A new object must not bring ${formatPath(machinery)}. Remove it.`);
  const name = readPath(object, ['metadata', 'name']);
  if (name !== undefined && typeof name !== 'string') throw refusal(400, 'metadata.name must be text.');
  const paths = mergePatchPaths(object).filter((path) => !ADDRESS.some((field) => equal(field, path)));
  return { paths, name };
}

/** Checks the body of a delete. Its one path is the root, so that a policy on fields does not let it by. */
export function checkDelete(options: Json): { paths: string[][]; dryRun: boolean } {
  checkUid(readPath(options, ['preconditions', 'uid']), 'preconditions.uid');
  // Kubernetes ignores a misspelt dryRun, and deletes.
  if (Object.keys(options ?? {}).some((key) => !DELETE_OPTIONS.includes(key))) {
    throw refusal(400, `The body of a DELETE may hold only ${DELETE_OPTIONS.join(', ')}.`);
  }
  const dryRun = member(options, 'dryRun');
  if (dryRun !== undefined && !equal(dryRun, ['All'])) throw refusal(400, 'dryRun must be ["All"].');
  return { paths: [[]], dryRun: dryRun !== undefined };
}
