import type { KrmObject } from '../../../api/kubernetes/object.js';
import { editsBetween } from '../../../draft/edits.js';
import { storedAt, storedPath, textPaths } from '../../../draft/string-data.js';
import { type Submission, pendingWrite } from '../../../draft/unsettled-write.js';
import { equal } from '../../../json/equal.js';
import { groupBy } from '../../../json/group-by.js';
import { overlay } from '../../../json/overlay.js';
import { type Path, readPath, upToList } from '../../../json/path.js';
import type { Field } from '../../../json/value.js';
import type { Transition } from '../../session/events.js';
import type { Step } from './step.js';

/**
 * For a transition that settles a write, rewrites a step in the form that the server stored. Say `0.5` was saved
 * as `500m`: that is still the person's own value, and undoing it is no conflict.
 */
export function asSaved(transition: Transition): ((step: Step) => Step) | undefined {
  const { write, echo } = settledBy(transition) ?? {};
  if (!write || !echo) return undefined;
  const { from, sent, expected } = write;
  const adjusted = groupBy(write.edits, ({ path }) => upToList(path))
    .flatMap(([path]) =>
      editsBetween(transition.after.draft, path, readPath(expected, path), readPath(echo, path)),
    )
    // What the server ignored is still an edit, as it was typed.
    .filter(({ path, order, mine }) => !order && !equal(mine, readPath(from, path)));

  const rewrite = (document: Field): Field => {
    const isAsSent = (path: Path): boolean =>
      equal(readPath(document, path), readPath(sent, path)) &&
      readPath(document, path.slice(0, -1)) !== undefined;
    const values = adjusted
      .filter(({ path }) => isAsSent(path))
      .map(({ path, mine }) => ({ path, value: mine }));
    const texts = textPaths(sent)
      .filter(isAsSent)
      .flatMap((path) => [
        { path, value: undefined },
        { path: storedPath(sent, path), value: storedAt(echo, path) },
      ]);
    return overlay(overlay(document, values), texts);
  };
  return (step) => ({ ...step, before: rewrite(step.before), after: rewrite(step.after) });
}

/** The write that a transition settles, with the version that it made if that was seen. */
function settledBy({
  before,
  event,
  after,
}: Transition): { write: Submission; echo: KrmObject | undefined } | undefined {
  // A write that the browser sent twice is rejected for its own first copy. It is known by its values alone.
  const twice = before.draft.writes.find(({ status }) => status === 'rejected');
  if (twice && event.type === 'read-ended' && after.lastSave === 'stored') {
    return { write: twice, echo: twice.expected };
  }
  const write = pendingWrite(before.draft.writes);
  if (!write || pendingWrite(after.draft.writes)) return undefined;
  const version = event.type === 'write-accepted' ? event.version : 'version' in write && write.version;
  const seen = [after.draft.server, ...('seen' in write ? write.seen : [])];
  return { write, echo: seen.find(({ metadata }) => metadata.resourceVersion === version) };
}
