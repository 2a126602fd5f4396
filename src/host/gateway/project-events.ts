import { type OperatorFunction, defer, filter, map } from 'rxjs';
import type { KrmObject } from '../../api/kubernetes/object.js';
import type { StreamEvent } from '../../streams/events.js';
import { project } from './project.js';
import { type Revisions, digestOf, revise } from './revisions.js';
import { stampsByPointer } from './stamps.js';
import type { View } from './view.js';
import { SYNCED, type Update, bodyOf } from './wire.js';

/** An update, or an object that looks as it did before. Only a later snapshot needs its new version. */
export type Change =
  Update | { readonly type: 'suppressed'; readonly uid: string; readonly body: Uint8Array };

interface Seen {
  /** The snapshot in which it was last seen, counted from 1. */
  readonly cycle: number;
  /** Of the projected content without its version, and of the redaction records. */
  readonly digest: string;
  readonly revisions: Revisions;
}

/** Projects and serialises a watch's events, and tells which of them show nothing new. It keeps no object. */
export function projectEvents(view: View, reset: Update): OperatorFunction<StreamEvent, Change> {
  return (events$) =>
    defer(() => {
      // Kept across snapshots, so that a rotation during a gap in the watch still raises its revision.
      const seen = new Map<string, Seen>();
      let cycle = 0;

      const upsert = (whole: KrmObject): Change => {
        const { uid } = whole.metadata;
        const before = seen.get(uid);
        const sent = before?.cycle === cycle ? before : undefined;

        const { object, withheld } = project(whole, view);
        const revisions = revise(before?.revisions, withheld, stampsByPointer(whole));
        const redacted = withheld.map(({ pointer }) => ({ path: pointer, rev: revisions.get(pointer)?.rev }));
        const digest = digestOf([
          { ...object, metadata: { ...object.metadata, resourceVersion: '' } },
          redacted,
        ]);
        seen.set(uid, { cycle, digest, revisions });
        const type = !sent ? 'added' : sent.digest === digest ? 'suppressed' : 'modified';
        return { type, uid, body: bodyOf({ object, redacted }) };
      };

      const apply = (event: StreamEvent): Change | undefined => {
        switch (event.type) {
          case 'added':
          case 'modified':
            return upsert(event.object);
          case 'deleted': {
            const { identity } = event;
            if (!seen.delete(identity.uid)) return undefined;
            return { type: 'deleted', uid: identity.uid, body: bodyOf({ identity }) };
          }
          case 'reset':
            cycle++;
            return reset;
          case 'synced':
            for (const [uid, entry] of seen) if (entry.cycle !== cycle) seen.delete(uid);
            return SYNCED;
          case 'connection':
            return undefined;
        }
      };
      return events$.pipe(
        map(apply),
        filter((change) => change !== undefined),
      );
    });
}

/** True for a change that subscribers are sent. */
export function isUpdate(change: Change): change is Update {
  return change.type !== 'suppressed';
}
