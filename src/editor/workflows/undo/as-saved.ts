import type { KrmObject } from '../../../api/kubernetes/object.js';
import { editsBetween } from '../../../draft/edits.js';
import { type Place, type PlaceTree, agree, covers, isItem, touches, treeOf } from '../../../draft/place.js';
import { isSecret, storedAt, storedPath, storedValue, textPaths } from '../../../draft/string-data.js';
import { type Submission, type UnsettledWrite, pendingWrite } from '../../../draft/unsettled-write.js';
import { writtenPlaces } from '../../../draft/written-fields.js';
import { equal } from '../../../json/equal.js';
import { groupBy } from '../../../json/group-by.js';
import { overlay } from '../../../json/overlay.js';
import { type Path, readPath, upToList } from '../../../json/path.js';
import type { Field } from '../../../json/value.js';
import type { Transition } from '../../session/events.js';
import { rulesOf } from '../../session/session-state.js';
import type { Step } from './step.js';

type Rewrite = (document: Field) => Field;

/**
 * Rewrites a step in the form that the server has stored, if a transition shows one. Say `0.5` was saved as
 * `500m`: that is still the person's own value, and undoing it is no conflict.
 */
export function asSaved(transition: Transition): ((step: Step) => Step) | undefined {
  const rewrites = [asEchoed(transition), asArrived(transition)].filter((each) => each !== undefined);
  if (rewrites.length === 0) return undefined;
  const rewrite: Rewrite = (document) => rewrites.reduce((result, each) => each(result), document);
  return (step) => ({ ...step, before: rewrite(step.before), after: rewrite(step.after) });
}

/** What was sent becomes what the echo holds. */
function asEchoed(transition: Transition): Rewrite | undefined {
  const { write, echo } = settledBy(transition) ?? {};
  if (!write || !echo) return undefined;
  const { from, sent, expected } = write;
  const adjusted = groupBy(write.edits, ({ path }) => upToList(path))
    .flatMap(([path]) =>
      editsBetween(transition.after.draft, path, readPath(expected, path), readPath(echo, path)),
    )
    // What the server ignored is still an edit, as it was typed.
    .filter(({ path, order, mine }) => !order && !equal(mine, readPath(from, path)));

  return (document) => {
    const isAsSent = (path: Path): boolean =>
      equal(readPath(document, path), readPath(sent, path)) &&
      readPath(document, path.slice(0, -1)) !== undefined;
    const values = adjusted
      .filter(({ path }) => isAsSent(path))
      .map(({ path, mine }) => ({ path, value: mine }));
    return movedToData(overlay(document, values), textPaths(sent).filter(isAsSent), echo);
  };
}

/** A Secret's text is stored once `data` changes to it, whatever became of the answer. */
function asArrived({ before, after }: Transition): Rewrite | undefined {
  const [was, is] = [before.draft.server, after.draft.server];
  if (was === is || !isSecret(is)) return undefined;
  return (document) => {
    const isIn = (server: KrmObject, path: Path): boolean =>
      storedAt(server, path) === storedValue(server, path, readPath(document, path));
    const arrived = textPaths(document as KrmObject).filter((path) => isIn(is, path) && !isIn(was, path));
    return movedToData(document, arrived, is);
  };
}

function movedToData(document: Field, texts: readonly Path[], server: KrmObject): Field {
  const moves = texts.flatMap((path) => [
    { path, value: undefined },
    { path: storedPath(server, path), value: storedAt(server, path) },
  ]);
  return overlay(document, moves);
}

/** What one of the person's own saves has put on the server. */
export interface Saved {
  readonly places: PlaceTree | undefined;
  readonly object: KrmObject;
  readonly write: Pick<Submission, 'from' | 'expected'>;
  /** Otherwise it was refused or its answer was lost, and `object` is only what it was to leave. */
  readonly accepted: boolean;
  /** Typing during it was kept, and so was never in conflict with it. */
  readonly keptTyping: boolean;
}

/** The save that a transition settles, if any. */
export function savedBy(transition: Transition): Saved[] {
  const { write, echo } = settledBy(transition) ?? {};
  if (!write) return [];
  const { from, expected } = write;
  const accepted = write.status === 'accepted' || transition.event.type === 'write-accepted';
  const keptTyping = rulesOf(transition.before).lateTyping === 'keep';
  return [
    {
      places: treeOf(writtenPlaces(write)),
      object: echo ?? expected,
      write: { from, expected },
      accepted,
      keptTyping,
    },
  ];
}

/** The latest save of a place, if that stored this value there. */
export function saveOf(saves: readonly Saved[], place: Place, value: Field): Saved | undefined {
  // A list is written whole, so an item is the save's own if any of its fields is.
  const holds = isItem(place.path) ? touches : covers;
  const isAt = (object: KrmObject): boolean => agree(place, value, readPath(object, place.path));
  // What the server kept against a save's wish, or because that never arrived, is not that save's work.
  const wasIgnored = ({ write, object, accepted }: Saved): boolean =>
    isAt(write.from) && (isAt(object) || !accepted) && !isAt(write.expected);
  const save = saves.findLast((each) => holds(each.places, place) && !wasIgnored(each));
  return save && isAt(save.object) ? save : undefined;
}

/** The accepted write that a transition settles, with the version that it made if that was seen. */
function settledBy({
  before,
  event,
  after,
}: Transition): { write: UnsettledWrite; echo: KrmObject | undefined } | undefined {
  const write = pendingWrite(before.draft.writes);
  if (!write || pendingWrite(after.draft.writes)) return undefined;
  const version = event.type === 'write-accepted' ? event.version : 'version' in write && write.version;
  const seen = [after.draft.server, ...('seen' in write ? write.seen : [])];
  return { write, echo: seen.find(({ metadata }) => metadata.resourceVersion === version) };
}
