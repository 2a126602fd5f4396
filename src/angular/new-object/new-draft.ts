import { type Cause, KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { scopeKey } from '../../api/kubernetes/scope-key.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { checkPath, checkReachable, copyJson } from '../../draft/input.js';
import { nullsMatterIn, withNullsOf } from '../../editor/write/nulls.js';
import { equal } from '../../json/equal.js';
import { overlay } from '../../json/overlay.js';
import { type Path, formatPath, readPath } from '../../json/path.js';
import { deepFreeze } from '../../json/share.js';
import { type Json, isMap, member } from '../../json/value.js';
import type { CreateOutcome } from '../../objects/create-object.js';

/** A person's work on an object that does not exist yet. Nobody else writes to it, so there is nothing to merge. */
export interface NewDraft {
  readonly manifest: Json;
  /** What the manifest is compared with: the template, or what was created last. */
  readonly clean: Json;
  /** The template with its nulls, which a form shows as absent. */
  readonly template: Json;
  readonly saving: boolean;
  /** The last save that has ended. */
  readonly last?: EndedSave | undefined;
}

/** What was sent, where to, and how that ended. */
export interface EndedSave {
  readonly sent: Json;
  readonly scope: Scope;
  readonly outcome: CreateOutcome;
}

/** A draft without edits. It throws for a template that is no manifest. */
export function draftFrom(template: unknown): NewDraft {
  if (!member(template, 'apiVersion') || !member(template, 'kind')) {
    throw new KrmError('INVALID_ARGUMENT', 'injectNewObject() needs a template with apiVersion and kind.');
  }
  const manifest = deepFreeze(copyJson(template, []));
  const nulls = nullsMatterIn(template as KrmObject) ? (template as Json) : undefined;
  return { manifest, clean: manifest, template: withNullsOf(nulls, manifest), saving: false };
}

/** What a save sends. */
export function manifestToSend({ template, manifest }: NewDraft): Json {
  return withNullsOf(template, manifest);
}

/** Sets a field, or removes it for `null`. */
export function withField(draft: NewDraft, path: Path, input: unknown): NewDraft {
  checkPath(path);
  const value = deepFreeze(copyJson(input, path)) ?? undefined;
  if (value !== undefined) checkReachable(draft.manifest, path);
  const manifest = overlay(draft.manifest, [{ path, value }]);
  if (!isMap(manifest)) throw new KrmError('INVALID_ARGUMENT', 'A new object must be a map.');
  return { ...draft, manifest: withoutEmptied(manifest, draft.clean, value === undefined ? path : []) };
}

/** Moves a map's entry to a key that is not in use. */
export function withRenamed(draft: NewDraft, map: Path, from: string, to: string): NewDraft {
  checkPath(map);
  const [source, target] = [
    [...map, from],
    [...map, to],
  ];
  const value = readPath(draft.manifest, source);
  if (value !== undefined && from === to) return draft;
  const problem =
    (value === undefined && `there is no ${formatPath(source)} to rename`) ||
    (readPath(draft.manifest, target) !== undefined && 'that key is in use');
  if (problem) throw new KrmError('INVALID_ARGUMENT', `Cannot set ${formatPath(target)}: ${problem}.`);
  return withField(withField(draft, target, value), source, null);
}

/** A map that typing brought into being goes with its last member, so that a cleared form is clean. */
function withoutEmptied(manifest: Json, clean: Json, removed: Path): Json {
  const parent = removed.slice(0, -1);
  const isEmptied =
    typeof parent.at(-1) === 'string' &&
    [{}, []].some((empty) => equal(readPath(manifest, parent), empty)) &&
    readPath(clean, parent) === undefined;
  if (!isEmptied) return manifest;
  return withoutEmptied(overlay(manifest, [{ path: parent, value: undefined }]) as Json, clean, parent);
}

/** The draft once a save has ended. Typing during the save stays, as an edit. */
export function afterSave(draft: NewDraft, last: EndedSave): NewDraft {
  return { ...draft, saving: false, clean: last.outcome.type === 'saved' ? last.sent : draft.clean, last };
}

/** The draft without a save that went to another scope. A name that is taken in one namespace may be free in the next. */
export function seenFrom(draft: NewDraft, scope: () => Scope | undefined): NewDraft {
  const now = draft.last && scope();
  return now && scopeKey(now) !== scopeKey(draft.last.scope) ? { ...draft, last: undefined } : draft;
}

/** Why the last save was refused. A cause goes once its field no longer holds what was refused. */
export function causesOf({ manifest, saving, last }: NewDraft): readonly Cause[] {
  if (saving || last?.outcome.type !== 'refused') return [];
  const isAsSent = (path: Path): boolean => equal(readPath(manifest, path), readPath(last.sent, path));
  const { code, causes } = last.outcome.error;
  // A name that is taken may be free in another namespace.
  if (code === 'CONFLICT' && !isAsSent(['metadata', 'namespace'])) return [];
  return causes.filter(({ path = [] }) => isAsSent(path));
}

/** Why a save would send nothing. */
export function blockerOf({ manifest, saving, last }: NewDraft): 'busy' | 'unchanged' | undefined {
  if (saving) return 'busy';
  // With `generateName`, a second click would make a second object.
  return last?.outcome.type === 'saved' && equal(manifest, last.sent) ? 'unchanged' : undefined;
}
