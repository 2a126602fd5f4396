import type { DraftAccess } from '../editor/draft-access.js';
import { type Path, formatPath, readPath } from '../json/path.js';
import type { JsonMap } from '../json/value.js';
import { locate } from './locate.js';
import type { YamlProblem } from './problem.js';
import type { Parsed } from './read.js';
import { pathInText } from './secret-text.js';

// Finding a field's line takes a pass over the text, and nobody reads more than these.
const MAX_PROBLEMS = 100;

const IDENTITY: readonly Path[] = [['apiVersion'], ['kind'], ['metadata', 'name']];
const NAMESPACE: Path = ['metadata', 'namespace'];

/** The problems of a text that is about another object, none of which belongs in this draft. */
export function foreignProblems(parsed: Parsed, shown: JsonMap): YamlProblem[] {
  // A manifest often leaves its namespace out.
  const named = readPath(parsed.value, NAMESPACE) === undefined ? IDENTITY : [...IDENTITY, NAMESPACE];
  const differing = named.filter((path) => {
    const own = readPath(shown, path);
    return own !== undefined && own !== readPath(parsed.value, path);
  });
  return problems('read-only', parsed, differing, () => 'it names the object, so nothing was applied');
}

/** The problems of changes to fields that are read-only or hidden. */
export function readOnlyProblems(parsed: Parsed, draft: DraftAccess, paths: readonly Path[]): YamlProblem[] {
  const why = (path: Path): string => draft.whyReadOnly(path) ?? 'this view hides it or a part of it';
  return problems('read-only', parsed, paths, why);
}

/** The problems of changes to lists that cannot be merged with a form's. */
export function outdatedProblems(parsed: Parsed, paths: readonly Path[]): YamlProblem[] {
  const why = 'it has been edited elsewhere since this text was shown. Undo the change here to see that edit';
  return problems('outdated', parsed, paths, () => why);
}

function problems(
  kind: YamlProblem['kind'],
  parsed: Parsed,
  paths: readonly Path[],
  why: (path: Path) => string,
): YamlProblem[] {
  return paths.slice(0, MAX_PROBLEMS).map((path) => ({
    kind,
    message: `${formatPath(path)} cannot be changed: ${why(path)}.`,
    path,
    ...locate(parsed, pathInText(parsed.value, path)),
  }));
}
