import type { KrmObject } from '../../api/kubernetes/object.js';
import { isAtLeast, isOlder } from '../../api/kubernetes/version.js';
import { holdingGaps } from '../../draft/asked.js';
import type { Draft } from '../../draft/draft.js';
import { followServer } from '../../draft/follow-server.js';
import { isNeeded, marksHeldAgainst } from '../../draft/marks.js';
import { onTopOf } from '../../draft/own-values.js';
import { marked } from '../../draft/place-values.js';
import { settle } from '../../draft/settle.js';
import { withoutSubmitted } from '../../draft/still-submitted.js';
import {
  type UnsettledWrite,
  type WriteStatus,
  pendingWrite,
  withStatus,
} from '../../draft/unsettled-write.js';
import { storedPart } from '../../draft/written-fields.js';
import type { Path } from '../../json/path.js';
import { verdictOn } from '../write/verdict.js';
import type { SessionEvent } from './events.js';
import { type SessionState, rulesOf } from './session-state.js';

/** A draft after one event. `notKept` is present when that settled the accepted write. */
export interface DraftStep {
  readonly draft: Draft;
  readonly notKept?: readonly Path[];
}

type Accepted = Extract<UnsettledWrite, { status: 'accepted' }>;

/** A write that owes no read, but whose values the watch may still bring. */
const MAY_YET_SHOW: WriteStatus = { status: 'unknown', checked: true, landing: 'unseen', answered: true };

/** What the store, a request or a timer does to a draft, be it the person's or that of a waiting commit. */
export function reduceDraft(state: SessionState, draft: Draft, event: SessionEvent): DraftStep {
  const step = apply(state, draft, event);
  return step.draft === draft ? step : { ...step, draft: withDoubtsResolved(state, step.draft) };
}

function apply(state: SessionState, draft: Draft, event: SessionEvent): DraftStep {
  const pending = pendingWrite(draft.writes);
  switch (event.type) {
    case 'object-changed': {
      const writes = withSightings(draft, event.server);
      const next = followServer({ ...draft, writes }, event);
      return pending?.status === 'accepted'
        ? settleAtEcho(state, next, pending, [event.server])
        : { draft: next };
    }
    case 'object-removed':
      // The write stays, because an object that has only left a selector can return with the echo still to come.
      return {
        draft: pending?.status === 'accepted' && !state.removed ? withoutSubmitted(draft, pending) : draft,
      };
    case 'write-started': {
      const write = withStatus(event.write, { status: 'in-flight', seen: [draft.server] });
      const next = { ...draft, writes: [...draft.writes, write] };
      return { draft: event.by === 'commit' ? holdingGaps(next, write) : next };
    }
    case 'write-accepted': {
      if (pending?.status !== 'in-flight') return { draft };
      const { version, response } = event;
      const write = withStatus(pending, { status: 'accepted', version, response }) as Accepted;
      const step = settleAtEcho(state, withWriteStatus(draft, pending, write), write, pending.seen);
      return state.removed && !step.notKept ? { draft: withoutSubmitted(step.draft, write) } : step;
    }
    case 'write-refused': {
      // If the browser sent it twice, the object may have gone after the first copy, whose echo is yet to come.
      const isGone = verdictOn(event.error, state.settings.precondition) === 'gone';
      return { draft: withWriteStatus(draft, pending, isGone ? MAY_YET_SHOW : undefined) };
    }
    case 'write-rejected':
      return { draft: withWriteStatus(draft, pending, { status: 'rejected' }) };
    case 'write-unanswered': {
      const landing = pending && isStoredIn(draft, pending, draft.server) ? 'showing' : 'unseen';
      return { draft: withWriteStatus(draft, pending, { status: 'unknown', checked: false, landing }) };
    }
    case 'read-ended':
      return event.result.type === 'confirmed' ? afterRead(state, draft) : { draft };
    case 'landing-timed-out':
      return { draft: { ...draft, writes: draft.writes.filter(({ id }) => id !== event.writeId) } };
    default:
      return { draft };
  }
}

/** The draft with something new known of one write, or without that write. */
function withWriteStatus(
  draft: Draft,
  write: UnsettledWrite | undefined,
  status: WriteStatus | undefined,
): Draft {
  const next = write && status ? [withStatus(write, status)] : [];
  return { ...draft, writes: draft.writes.flatMap((other) => (other === write ? next : other)) };
}

/** A draft's writes, having seen the server's next object. */
function withSightings(draft: Draft, next: KrmObject): UnsettledWrite[] {
  // When two writes have the values that arrive, either may be the one that is still on its way.
  const arrived = draft.writes.filter((write) => {
    const part = storedPart(draft, write, next);
    return (part === 'stored' || part === 'partly-stored') && part !== storedPart(draft, write, draft.server);
  });
  return draft.writes.map((write) => {
    if (write.status === 'in-flight') return { ...write, seen: [...write.seen, next] };
    if (write.status !== 'unknown') return write;
    if (write.landing === 'showing' && !isStoredIn(draft, write, next)) return { ...write, landing: 'past' };
    const isSighted = write.landing === 'unseen' && arrived.length === 1 && arrived[0] === write;
    return isSighted && isStoredIn(draft, write, next) ? { ...write, landing: 'showing' } : write;
  });
}

function isStoredIn(draft: Draft, write: UnsettledWrite, object: KrmObject): boolean {
  return storedPart(draft, write, object) === 'stored';
}

/** Settles an accepted write if the draft's server object includes it. `seen` may hold the echo itself. */
function settleAtEcho(
  state: SessionState,
  draft: Draft,
  write: Accepted,
  seen: readonly KrmObject[],
): DraftStep {
  const { version } = write;
  // A gateway can show one version twice, with other values withheld.
  const echo = seen.findLast((object) => versionOf(object) === version);
  if (echo && removesLastFinalizer(draft, write, echo)) return { draft };
  const isPast = version
    ? isAtLeast(versionOf(draft.server), version)
    : hasMissedItsVersion(state, draft, write);
  const since = echo ? seen.slice(seen.indexOf(echo)) : [];
  return echo || isPast ? settled(state, draft, write, since) : { draft };
}

/** A write that leaves a terminating object without finalizers makes no version. Its echo is the deletion. */
function removesLastFinalizer(draft: Draft, write: Accepted, object: KrmObject): boolean {
  const isLast = object.metadata.deletionTimestamp !== undefined && !write.sent.metadata.finalizers?.length;
  return isLast && storedPart(draft, write, object) === 'not-stored';
}

/**
 * A read can get ahead of the watch. Where versions have no order, the store then takes the older events that
 * follow for new ones, and the write seems to land a second time. So it goes on holding fields for a while.
 */
function mayBeReplayed(draft: Draft, write: UnsettledWrite): boolean {
  return !isAtLeast(versionOf(draft.server), versionOf(write.from));
}

function settled(
  state: SessionState,
  draft: Draft,
  write: UnsettledWrite,
  since: readonly KrmObject[],
): DraftStep {
  // The earlier writes have had their read, or this one would not have left. A restored draft learns that here.
  const writes = draft.writes.map((other) =>
    other.status === 'unknown' ? { ...other, checked: true } : other,
  );
  const step = settle({ ...draft, writes }, write, since, rulesOf(state));
  if (!state.reading || !mayBeReplayed(draft, write)) return step;
  const lingering = withStatus(write, MAY_YET_SHOW);
  const held = marksHeldAgainst(draft, [lingering]);
  return { ...step, draft: marked({ ...step.draft, writes: [...step.draft.writes, lingering] }, held) };
}

/** A successful read shows what every write has done so far. */
function afterRead(state: SessionState, draft: Draft): DraftStep {
  const pending = pendingWrite(draft.writes);
  const step = pending ? settled(state, draft, pending, []) : { draft };
  const writes = step.draft.writes.flatMap((write) => {
    if (write.status === 'unknown') return { ...write, checked: true };
    // The first copy of a rejected write may have landed, and then it lingers as an accepted one does.
    const lingers = mayBeReplayed(draft, write) && isStoredIn(draft, write, draft.server);
    return lingers ? withStatus(write, MAY_YET_SHOW) : [];
  });
  return { ...step, draft: { ...step.draft, writes } };
}

/** Takes in what has become of the writes that got no clear answer, and lets go of what none can still replace. */
function withDoubtsResolved(state: SessionState, draft: Draft): Draft {
  const mayBeOwn = (write: UnsettledWrite): boolean =>
    write.status === 'rejected' || (write.status === 'unknown' && write.landing !== 'past');
  // Without autosave the person is asked, since a colleague may have made the same change.
  const own = state.autosaves > 0 ? draft.writes.filter(mayBeOwn).reduce(onTopOf, draft) : draft;
  const writes = own.writes.filter(
    (write) => write.status !== 'unknown' || !hasMissedItsVersion(state, own, write),
  );
  const next = { ...own, writes };
  return { ...next, typed: next.typed.filter((mark) => isNeeded(next, mark)) };
}

/** True once a write that required a version has either made the next one, or can never land. */
function hasMissedItsVersion({ settings }: SessionState, draft: Draft, write: UnsettledWrite): boolean {
  return settings.precondition === 'version' && isOlder(versionOf(write.from), versionOf(draft.server));
}

function versionOf(object: KrmObject): string {
  return object.metadata.resourceVersion;
}
