import { equal } from '../../json/equal.js';
import { type Path, formatPath, readPath } from '../../json/path.js';
import { type Json, isList, isMap, member } from '../../json/value.js';
import type { AdmissionHook } from '../../testing/hooks.js';

type Fault = readonly [path: Path, message: string];

const CONTAINERS = ['spec', 'template', 'spec', 'containers'];
const REQUIRED = 'Required value';

const invalid = (value: Json | undefined, rule: string): string =>
  `Invalid value: ${JSON.stringify(value)}: ${rule}`;

const isBetween = (value: Json | undefined, least: number, most: number): boolean =>
  typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most;

const itemsOf = (list: Json | undefined): [number, Json][] => (isList(list) ? [...list.entries()] : []);

/** Defaults and validates a Deployment's common fields, and spells each fault as the API server does. */
export const admitDeployments: AdmissionHook = ({ operation, object, oldObject, invalid: refuse }) => {
  if (object.kind !== 'Deployment' || operation === 'delete') return;
  if (isMap(object.spec)) object.spec = { ...object.spec, replicas: object.spec.replicas ?? 1 };
  for (const [path, message] of deploymentFaults(object, oldObject)) refuse(formatPath(path), message);
};

function* deploymentFaults(deployment: unknown, old: unknown): Generator<Fault> {
  const replicas = readPath(deployment, ['spec', 'replicas']) ?? 1;
  if (!isBetween(replicas, 0, 2 ** 31 - 1)) {
    const rule =
      typeof replicas === 'number' && replicas < 0 ? 'greater than or equal to 0' : 'a 32-bit integer';
    yield [['spec', 'replicas'], invalid(replicas, `must be ${rule}`)];
  }
  const selector = readPath(deployment, ['spec', 'selector']);
  if (!isMap(selector)) yield [['spec', 'selector'], REQUIRED];
  if (old && !equal(selector, readPath(old, ['spec', 'selector']))) {
    yield [['spec', 'selector'], invalid(selector, 'field is immutable')];
  }
  const labelsPath = ['spec', 'template', 'metadata', 'labels'];
  const labels = readPath(deployment, labelsPath) ?? null;
  if (
    Object.entries(member(selector, 'matchLabels') ?? {}).some(
      ([key, value]) => member(labels, key) !== value,
    )
  ) {
    yield [labelsPath, invalid(labels, '`selector` does not match template `labels`')];
  }
  const containers = itemsOf(readPath(deployment, CONTAINERS));
  if (containers.length === 0) yield [CONTAINERS, REQUIRED];
  const names = new Set<unknown>();
  for (const [index, container] of containers) {
    const name = member(container, 'name');
    yield* containerFaults(container, [...CONTAINERS, index]);
    if (names.has(name)) yield [[...CONTAINERS, index, 'name'], `Duplicate value: ${JSON.stringify(name)}`];
    names.add(name);
  }
}

function* containerFaults(container: Json, path: Path): Generator<Fault> {
  const [name, image] = [member(container, 'name'), member(container, 'image')];
  if (!name) yield [[...path, 'name'], REQUIRED];
  if (typeof name !== 'string' || !/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(name)) {
    yield [[...path, 'name'], invalid(name, 'must be a lowercase RFC 1123 label')];
  }
  if (typeof image !== 'string' || !image) yield [[...path, 'image'], REQUIRED];
  for (const [index, variable] of itemsOf(member(container, 'env'))) {
    if (!member(variable, 'name')) yield [[...path, 'env', index, 'name'], REQUIRED];
  }
  for (const [index, port] of itemsOf(member(container, 'ports'))) {
    const [field, number] = [[...path, 'ports', index, 'containerPort'], member(port, 'containerPort')];
    if (!number) yield [field, REQUIRED];
    if (!isBetween(number, 1, 65_535))
      yield [field, invalid(number, 'must be between 1 and 65535, inclusive')];
  }
}
