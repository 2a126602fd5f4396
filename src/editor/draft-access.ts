import { type Observable, defer, filter, map } from 'rxjs';
import { KrmError } from '../api/error.js';
import { getInternal, internalKey } from '../api/internals.js';
import { setFields } from '../draft/actions.js';
import type { Draft } from '../draft/draft.js';
import { type Edit, editsBetween } from '../draft/edits.js';
import { keyedPath, listKeysAt, missingAncestor } from '../draft/lists/keyed-paths.js';
import { withBases } from '../draft/place-values.js';
import type { Place } from '../draft/place.js';
import { whyReadOnly } from '../draft/policy/protection.js';
import type { Placement } from '../json/overlay.js';
import type { Path } from '../json/path.js';
import type { Field } from '../json/value.js';
import type { EmissionQueue } from '../store/emissions.js';
import type { EditSession } from './session/edit-session.js';
import { phaseOf } from './session/session-state.js';

/** All that the Angular and YAML entries need of a draft, beyond the public `Editor`. */
export interface DraftAccess {
  /** For a view whose emissions are to keep their order with the editor's. */
  readonly queue: EmissionQueue;
  /** Emits when all edits are given up, even if there were none. Do not edit from here. */
  readonly discarded$: Observable<unknown>;
  /** Whether a save, a commit or an autosave is under way, now and after each event. */
  readonly saving$: Observable<boolean>;
  /** The draft now. Its `edits` are `state.changes`, with the server's values and with reorders told apart. */
  current(): Pick<Draft, 'server' | 'mine' | 'edits'>;
  /** The keys of the list at a path. A list that is one value has none. */
  listKeys(path: Path): readonly string[];
  /** A path with each keyed item named by its keys. An index counts in the draft. */
  keyedPath(path: Path): Path;
  whyReadOnly(path: Path): string | undefined;
  /** The smallest edits that turn one value into another, under the draft's list keys. */
  editsBetween(path: Path, before: Field, after: Field): Edit[];
  /** The first point on the way to a place where the draft has no item, no usable keys or another type. */
  missingAncestor(place: Place): Path | undefined;
  /** Sets several fields in one pass, and takes their values over. It throws if one is read-only. */
  setFields(values: readonly Placement[]): void;
  /** Says that edits were made against these values of the server's, and not against its present ones. */
  setBases(bases: readonly Placement[]): void;
  /** Makes several calls one change. */
  batch(work: () => void): void;
}

/** Where an editor carries its `DraftAccess`. */
export const DRAFT_ACCESS = /* @__PURE__ */ internalKey<DraftAccess>('draft');

/** The access to whichever session `current` gives. */
export function createDraftAccess(current: () => EditSession): DraftAccess {
  return {
    queue: current().core.queue,
    discarded$: defer(() => current().transitions$).pipe(
      filter(({ event }) => event.type === 'edited' && event.reverted.some((path) => path.length === 0)),
    ),
    saving$: defer(() => current().states$).pipe(
      map(
        (state) =>
          state.commits.length + state.autosaves > 0 || ['writing', 'reading'].includes(phaseOf(state)),
      ),
    ),
    current: () => current().draft,
    listKeys: (path) => listKeysAt(current().draft, path),
    keyedPath: (path) => keyedPath(current().draft, path),
    whyReadOnly: (path) => whyReadOnly(current().draft, path),
    editsBetween: (path, before, after) => editsBetween(current().draft, path, before, after),
    missingAncestor: (place) => missingAncestor(current().draft, current().draft.mine, place),
    setFields: (values) => current().edit({ apply: (draft) => setFields(draft, values) }),
    setBases: (bases) => current().edit({ apply: (draft) => withBases(draft, bases) }),
    batch: (work) => current().batch(work),
  };
}

/** The way to an editor's draft. */
export function draftAccessOf(editor: object): DraftAccess {
  const access = getInternal(editor, DRAFT_ACCESS);
  if (!access) throw new KrmError('INVALID_ARGUMENT', 'Expected an editor from conditionalEditors().');
  return access;
}
