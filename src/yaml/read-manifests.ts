import { YAMLSeq, isMap as isYamlMap } from 'yaml';
import { KrmError } from '../api/error.js';
import { metadataText } from '../api/kubernetes/object.js';
import { nullsMatterIn } from '../editor/write/nulls.js';
import { deepFreeze } from '../json/share.js';
import { type Json, type JsonMap, isList, isMap, member, textOf } from '../json/value.js';
import type { NewObject } from '../objects/create-object.js';
import { withoutNulls } from './nulls.js';
import { Unreadable, type YamlProblem } from './problem.js';
import { parseDocuments, readText } from './read.js';
import { offsetOf, toJson } from './to-json.js';

/** What a text of manifests holds. With a problem there are no objects, so that half of a paste is never created. */
export interface Manifests {
  /** In the order of the text, and frozen. */
  readonly objects: readonly NewObject[];
  /** The first thing that is wrong. */
  readonly problem?: YamlProblem;
}

// On a line that cannot be read, these are a likelier cause than what the parser stumbled over.
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^[-–—]+$/, 'Put exactly "---" between two objects, at the start of its line.'],
  [/^(\$ )?(kubectl|cat|helm) |^EOF$/, 'This line belongs to a shell command. Keep only the manifests.'],
  [/\{\{/, 'This line is a template. Render it first, or put the text in quotes.'],
  [/^\/\//, 'JSON has no comments. Remove this line.'],
];

/**
 * Reads the objects in a text, for `createObject`: YAML documents with `---` between them, JSON, or a `List` as
 * `kubectl get -o yaml` prints it. Values are read as kubectl reads them, and nulls as the server stores them.
 * Empty documents are skipped, and each object needs `apiVersion`, `kind` and a name.
 *
 * @example
 * ```ts
 * import { type LiveResourceStore, createObject } from 'krm-rx';
 * import { readManifests } from 'krm-rx/yaml';
 *
 * declare const configMaps: LiveResourceStore;
 * declare const textarea: HTMLTextAreaElement;
 *
 * const { objects, problem } = readManifests(textarea.value);
 * if (problem) console.log(`Line ${problem.line}: ${problem.message}`);
 * for (const object of objects.filter(({ kind }) => kind === 'ConfigMap')) createObject(configMaps, object);
 * ```
 */
export function readManifests(text: string): Manifests {
  if (typeof text !== 'string') throw new KrmError('INVALID_ARGUMENT', 'readManifests() needs text.');
  const result = readText(withDocumentsApart(text), (cleaned) => {
    const roots = parseDocuments(cleaned.text).map(({ contents }) => contents);
    // Converted as one list, so that the limit on aliases holds for the whole text.
    const list = Object.assign(new YAMLSeq(), { items: roots });
    const values = deepFreeze(toJson(list, { keepNulls: true })) as readonly Json[];
    const objects = values.flatMap((value, index) => objectsIn(value, roots[index]));
    if (objects.length === 0) throw new Unreadable('The text holds no object.');
    return { objects };
  });
  return 'objects' in result ? result : { objects: [], problem: explained(result, text) };
}

/** Mends what joining files leaves: a byte order mark before each, and JSON objects one after the other. */
function withDocumentsApart(text: string): string {
  const unmarked = text.replace(/^\ufeff/gm, '');
  return /^\s*\{/.test(unmarked) ? unmarked.replace(/\}(\s*\n)\{/g, '}$1--- {') : unmarked;
}

function explained(problem: YamlProblem, text: string): YamlProblem {
  const line =
    text
      .split(/\r\n?|\n/, problem.line)
      .at(-1)
      ?.trim() ?? '';
  if (/^(apiVersion|kind):/.test(line) && problem.message.includes('twice')) {
    return { ...problem, message: 'Another object seems to begin here. Put a line of "---" before it.' };
  }
  // An object on one line, as JSON may be, can hold anything. Its own problem says more.
  const slip = line.startsWith('{"') ? undefined : SLIPS.find(([mark]) => mark.test(line));
  return slip ? { ...problem, message: slip[1] } : problem;
}

/** The objects of one document, or of one item of a List. `node` is where it stands in the text. */
function objectsIn(value: Json, node: unknown): NewObject[] {
  const refuse = (message: string): never => {
    throw new Unreadable(message, offsetOf(node));
  };
  if (value === null) return [];
  if (!isMap(value)) refuse('Each document must be a map of fields, such as "kind: ConfigMap".');
  const [apiVersion, kind] = [textOf(value, 'apiVersion'), textOf(value, 'kind')];
  if (!apiVersion || !kind) refuse(`This object needs ${apiVersion ? 'kind' : 'apiVersion'}, as text.`);

  const named = metadataText(value, 'name') ?? metadataText(value, 'generateName');
  const items = member(value, 'items') ?? [];
  if (kind.endsWith('List') && isList(items) && (kind === 'List' || !named)) {
    // The API server leaves out the kind and version of the items in a list such as a PodList.
    const implied: JsonMap = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
    return items.flatMap((item, index) =>
      objectsIn(isMap(item) ? deepFreeze({ ...implied, ...item }) : item, itemNode(node, index)),
    );
  }
  if (!named) refuse('This object needs metadata.name or metadata.generateName, as text.');
  return [(nullsMatterIn({ apiVersion }) ? value : deepFreeze(withoutNulls(value))) as NewObject];
}

function itemNode(list: unknown, index: number): unknown {
  return (isYamlMap(list) ? list.getIn(['items', index], true) : undefined) ?? list;
}
