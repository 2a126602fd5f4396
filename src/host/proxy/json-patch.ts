import { type Scope, holdsSecrets } from '../../api/kubernetes/scope.js';
import { equal } from '../../json/equal.js';
import { formatPath } from '../../json/path.js';
import { fromPointer } from '../../json/pointer.js';
import { type Json, type JsonMap, MAX_DEPTH, isList, isMap } from '../../json/value.js';
import { parseBody } from '../shared/body.js';
import { checkMachinery, checkUid, leafPaths, touches } from '../shared/patch-rules.js';
import { refusal } from '../shared/refusal.js';

interface Operation {
  readonly op: string;
  readonly path: string[];
  readonly value: Json;
}

/** The tested paths, as a tree. `expects` is set where a test ends. */
interface Tested {
  expects?: 'absence' | 'value';
  below?: Map<string, Tested>;
}

// The API server's own limit.
const MAX_OPERATIONS = 10_000;

const UID = ['metadata', 'uid'];
const PRECONDITIONS = [UID, ['metadata', 'resourceVersion']];

/**
 * The proxy's check of a JSON Patch, for a host that has a proxy of its own. It throws a `KrmError` unless the
 * patch first tests the UID and every path that it then writes, and leaves machinery alone.
 *
 * @param body - The request's body as it came. Forward the same text, not a parsed copy.
 * @param scope - Says whether the object is a Secret.
 * @returns The paths that the patch writes.
 *
 * @example
 * ```ts
 * import { validateGuardedJsonPatch } from 'krm-rx/host';
 *
 * const body = JSON.stringify([
 *   { op: 'test', path: '/metadata/uid', value: '7c1e' },
 *   { op: 'test', path: '/data/colour', value: 'red' },
 *   { op: 'replace', path: '/data/colour', value: 'green' },
 * ]);
 * console.log(validateGuardedJsonPatch(body, { resource: 'configmaps' })); // [['data', 'colour']]
 * ```
 */
export function validateGuardedJsonPatch(
  body: string | Uint8Array,
  scope: Pick<Scope, 'group' | 'resource'>,
): readonly (readonly string[])[] {
  return checkJsonPatch(parseBody(body), scope);
}

/** `validateGuardedJsonPatch` for a body that has been parsed strictly. */
export function checkJsonPatch(patch: Json, scope: Pick<Scope, 'group' | 'resource'>): string[][] {
  if (!isList(patch)) throw refusal(400, 'A JSON Patch must be a list of operations.');
  if (patch.length > MAX_OPERATIONS)
    throw refusal(413, `A JSON Patch may hold ${MAX_OPERATIONS} operations.`);
  const operations = patch.map(parseOperation);
  const tests = operations.filter(({ op }) => op === 'test');
  const writes = operations.slice(tests.length);
  if (writes.some(({ op }) => op === 'test'))
    throw refusal(400, 'Every test must come before the first write.');
  checkUid(tests.find(({ path }) => equal(path, UID))?.value, 'A test of /metadata/uid');

  const tested = treeOf(tests);
  // A write over nothing touches only what its value holds. Any other replaces all that was there.
  const paths = leafPaths(
    writes.map(({ path, value }) => ({ path, value: demandTest(tested, path) === 'absence' ? value : null })),
  );
  for (const [root, key] of holdsSecrets(scope) ? paths : []) {
    // A Secret never holds stringData, so a test of it always passes. What it overwrites is in data.
    if (root === 'stringData') demandTest(tested, key === undefined ? ['data'] : ['data', key]);
  }
  checkMachinery(paths);
  if (PRECONDITIONS.some((precondition) => touches(paths, precondition))) {
    throw refusal(400, 'A JSON Patch must not write metadata.uid or metadata.resourceVersion.');
  }
  return paths;
}

function parseOperation(operation: Json, index: number): Operation {
  const fields: JsonMap = isMap(operation) ? operation : {};
  const { op, path: pointer, value } = fields;
  const fault = (text: string): Error => refusal(400, `Operation ${index} of the JSON Patch ${text}.`);
  if (typeof op !== 'string' || !['test', 'add', 'replace', 'remove'].includes(op)) {
    throw fault('must be a test, add, replace or remove');
  }
  const members = op === 'remove' ? ['op', 'path'] : ['op', 'path', 'value'];
  const keys = Object.keys(fields);
  if (keys.length !== members.length || !keys.every((key) => members.includes(key))) {
    throw fault(`must have exactly these members: ${members.join(', ')}`);
  }
  // Patch libraries disagree on an empty key: one of them reads it as its own parent.
  if (typeof pointer !== 'string' || !pointer.startsWith('/') || /\/(\/|$)|~(?![01])/.test(pointer)) {
    throw fault('needs a JSON Pointer to a field, with no empty key');
  }
  if (pointer.length > MAX_DEPTH && pointer.split('/', MAX_DEPTH + 2).length > MAX_DEPTH + 1) {
    throw fault(`has a path deeper than ${MAX_DEPTH} levels`);
  }
  return { op, path: fromPointer(pointer), value: value ?? null };
}

function treeOf(tests: readonly Operation[]): Tested {
  const root: Tested = {};
  // Counting the paths first keeps the tree within the limit on fields.
  leafPaths(tests.map(({ path }) => ({ path, value: null })));
  for (const { path, value } of tests) {
    let node = root;
    for (const key of path) {
      const next = node.below?.get(key) ?? {};
      (node.below ??= new Map()).set(key, next);
      node = next;
    }
    node.expects = value === null ? 'absence' : 'value';
  }
  return root;
}

/** What the test of this path, or of a parent of it, expects. Throws a refusal when there is none. */
function demandTest(root: Tested, path: readonly string[]): 'absence' | 'value' {
  let node: Tested | undefined = root;
  for (const key of path) {
    node = node?.below?.get(key);
    if (node?.expects) return node.expects;
  }
  throw refusal(400, `The JSON Patch writes ${formatPath(path).slice(0, 300)} without testing it first.`);
}
