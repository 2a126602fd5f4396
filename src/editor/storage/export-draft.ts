import { MACHINERY_PATHS } from '../../api/kubernetes/machinery.js';
import { identityOf } from '../../api/kubernetes/object.js';
import type { Draft } from '../../draft/draft.js';
import { type Place, covers, treeOf } from '../../draft/place.js';
import { isSecret } from '../../draft/string-data.js';
import type { UnsettledWrite } from '../../draft/unsettled-write.js';
import { equal } from '../../json/equal.js';
import { groupBy } from '../../json/group-by.js';
import { type Keys, overlaps, readPath, startsWith, upToList } from '../../json/path.js';
import { deepFreeze } from '../../json/share.js';
import type { Json } from '../../json/value.js';
import { type Editor, sessionOf } from '../editor.js';
import { type SessionState, isUnsaved } from '../session/session-state.js';
import type { SavedDraft } from './saved-draft.js';

// One slip in a YAML pane, such as `stringDat:` or a lost line, puts a Secret's values under any other name.
const PLAIN_IN_SECRET = [
  ['metadata', 'labels'],
  ['metadata', 'annotations'],
  ['metadata', 'finalizers'],
  ['metadata', 'ownerReferences'],
  ['type'],
  ['immutable'],
];

/**
 * An editor's unsaved work as JSON for `restoreDraft`, or `undefined` when there is none. It holds the edited
 * fields with their bases, and the writes that have not settled. It never holds a redacted value, the last-applied
 * annotation, or an edit of a Secret that may be one of its values: `omitted` says where edits were left out.
 *
 * @example
 * ```ts
 * import { type Editor, exportDraft } from 'krm-rx';
 *
 * declare const editor: Editor;
 *
 * const saved = exportDraft(editor);
 * if (saved) await fetch('/my-drafts', { method: 'POST', body: JSON.stringify(saved) });
 * ```
 */
export function exportDraft<T>(editor: Editor<T>): SavedDraft | undefined {
  const session = sessionOf(editor);
  session.checkNotInBatch('exportDraft()');
  return savedOf(session.current);
}

/** `exportDraft` for a session's state. */
export function savedOf(state: SessionState): SavedDraft | undefined {
  const { draft, removed, lastWrite, lastSave } = state;
  // A restored draft reads again for the sake of its writes. Once those are gone, the next page need not.
  const owesRead = state.owesRead && (draft.writes.length > 0 || lastSave === 'unknown');
  if (!isUnsaved(state) && draft.typed.length === 0 && (removed || !owesRead)) return undefined;

  const edited = storable(draft, [...draft.edits, ...draft.typed], draft.base, draft.mine);
  const written = draft.writes.map((write) => ({
    write,
    ...storable(draft, write.edits, write.from, write.sent),
  }));
  const replaced = [draft, ...draft.writes].some(({ replacements }) => replacements?.length)
    ? [['data']]
    : [];
  const kept = treeOf(edited.paths.map((path) => ({ path })));
  return deepFreeze({
    format: 1,
    object: identityOf(draft.server),
    fields: edited.paths.map((path) => {
      const [base, theirs] = [valueAt(draft.base, path), valueAt(draft.server, path)];
      return { path, base, mine: valueAt(draft.mine, path), ...(!equal(base, theirs) && { theirs }) };
    }),
    typed: draft.typed
      .filter((mark) => covers(kept, mark))
      .map(({ path, order }) => ({ path, ...(order && { order }) })),
    writes: written
      .filter(({ paths }) => paths.length > 0)
      .map(({ write, paths }) => ({
        ...savedWrite(write, paths),
        ...((write.id !== lastWrite?.id || 'answered' in write) && { reported: true }),
        ...('answered' in write && { answered: true }),
        ...(removed && write.status === 'accepted' && { takenOut: true }),
      })),
    owesRead:
      owesRead || written.some(({ write, paths }) => write.status !== 'accepted' || paths.length === 0),
    omitted: distinct([...[edited, ...written].flatMap(({ omitted }) => omitted), ...replaced]),
  });
}

function savedWrite(write: UnsettledWrite, paths: readonly Keys[]): SavedDraft['writes'][number] {
  const unanswered = write.status === 'unknown' && write.landing !== 'unseen' ? 'seen' : 'unknown';
  return {
    status: write.status === 'accepted' || write.status === 'rejected' ? write.status : unanswered,
    fromVersion: write.from.metadata.resourceVersion,
    ...(write.status === 'accepted' && write.version && { version: write.version }),
    fields: paths.map((path) => ({ path, from: valueAt(write.from, path), sent: valueAt(write.sent, path) })),
  };
}

/** The fields around some places that may be stored, and the maps of those that may not. */
function storable(
  { server, redacted }: Draft,
  places: readonly Place[],
  before: object,
  after: object,
): { paths: Keys[]; omitted: Keys[] } {
  const fields = distinct(places.map(({ path }) => upToList(path)));
  const all = treeOf(fields.map((path) => ({ path })));
  const outermost = fields.filter((path) => !covers(all, { path: path.slice(0, -1) }));

  const mayBeValue = (path: Keys): boolean =>
    isSecret(server) && !PLAIN_IN_SECRET.some((plain) => startsWith(path, plain));
  const withheld = [...MACHINERY_PATHS, ...redacted.map(({ path }) => path)];
  const isWithheld = (path: Keys): boolean =>
    mayBeValue(path) || withheld.some((other) => overlaps(path, other));
  const mapAround = (path: Keys): Keys => {
    if (mayBeValue(path)) return path[0] === 'stringData' ? ['stringData'] : ['data'];
    return path.length > 1 ? path.slice(0, -1) : path;
  };
  const omitted = distinct(outermost.filter(isWithheld).map(mapAround));

  // A key that comes or goes beside a withheld one may be the other half of a rename.
  const mayBeHalf = (path: Keys): boolean =>
    omitted.some((map) => equal(map, mapAround(path))) &&
    [before, after].some((object) => readPath(object, path) === undefined);
  return { paths: outermost.filter((path) => !isWithheld(path) && !mayBeHalf(path)), omitted };
}

function valueAt(object: object, path: Keys): Json {
  return readPath(object, path) ?? null;
}

function distinct(paths: readonly Keys[]): Keys[] {
  return groupBy(paths, (path) => path).map(([path]) => path);
}
