import type { KrmObject } from '../../api/kubernetes/object.js';
import type { Draft } from '../../draft/draft.js';
import { editsBetween } from '../../draft/edits.js';
import { followServer } from '../../draft/follow-server.js';
import { listKeysAt, selectorOf } from '../../draft/lists/keyed-paths.js';
import { marked } from '../../draft/place-values.js';
import type { Place } from '../../draft/place.js';
import { rebase } from '../../draft/rebase.js';
import { type UnsettledWrite, type WriteStatus, withStatus } from '../../draft/unsettled-write.js';
import { equal } from '../../json/equal.js';
import { overlay } from '../../json/overlay.js';
import { type Keys, type Path, readPath } from '../../json/path.js';
import { deepFreeze } from '../../json/share.js';
import { type Json, isList } from '../../json/value.js';
import { submissionOf } from '../session/write-of.js';
import type { SavedDraft } from './saved-draft.js';

type SavedField = SavedDraft['fields'][number];
type SavedWrite = SavedDraft['writes'][number];

/**
 * A draft with saved work in it. The saved fields are first put back as they stood, the server's side included.
 * The present object then arrives as any other would, so the usual rules decide what merges and what conflicts.
 */
export function withSaved(draft: Draft, saved: SavedDraft): Draft {
  const { fields } = saved;
  const asItStood = (object: KrmObject): KrmObject => withFields(object, fields, theirsOf);
  const server = asItStood(draft.server);
  const earlier = {
    ...draft,
    server,
    base: withFields(asItStood(draft.base), fields, ({ base }) => base),
    mine: withFields(asItStood(draft.mine), fields, ({ mine }) => mine),
    // Ids count up from the latest write, so the ones below zero are free.
    writes: saved.writes.map((write, at) => writeOf({ ...draft, server }, write, at - saved.writes.length)),
    // The rebase takes only the order of typing from these.
    edits: [...draft.edits, ...fields.map(({ path }) => ({ path, base: null, mine: null, theirs: null }))],
  };
  const marks = saved.typed.flatMap((mark) => marksFor(earlier, mark));
  return followServer(rebase(marked(earlier, marks)), draft);
}

/** A saved mark in the terms of this page's policy, which may know the keys of a list that was one value then. */
function marksFor(draft: Draft, mark: Place): Place[] {
  const path = withKeysInOrder(draft, mark.path);
  const [base, mine] = [readPath(draft.base, path), readPath(draft.mine, path)];
  const inside = !mark.order && isList(mine) ? editsBetween(draft, path, base, mine) : [];
  const reorders = inside.filter(({ order }) => order);
  return [{ ...mark, path }, ...reorders].map(({ path, order }) => ({ path, order }));
}

/** A draft tells items apart by their keys in the policy's order, and a database may sort the members of JSON. */
function withKeysInOrder(draft: Draft, path: Path): Path {
  return path.reduce<Path>((parent, segment) => {
    if (typeof segment !== 'object') return [...parent, segment];
    const selector = selectorOf(segment, listKeysAt(draft, parent));
    return [...parent, equal(selector, segment) ? selector : segment];
  }, []);
}

/** What is known of an object that has gone: its identity and its edited fields. */
export function remainsOf({ object, fields }: SavedDraft): KrmObject {
  const { apiVersion, kind, uid, name, namespace } = object;
  const metadata = { uid, name, ...(namespace && { namespace }), resourceVersion: '' };
  return withFields(deepFreeze({ apiVersion, kind, metadata }), fields, theirsOf);
}

function writeOf(draft: Draft, write: SavedWrite, id: number): UnsettledWrite {
  const { fields, fromVersion } = write;
  const versioned = { path: ['metadata', 'resourceVersion'], from: fromVersion };
  const server = withFields(draft.server, [...fields, versioned], ({ from }) => from);
  const mine = withFields(server, fields, ({ sent }) => sent);
  const edits = fields.flatMap(({ path, from, sent }) =>
    editsBetween(draft, path, from ?? undefined, sent ?? undefined),
  );
  return withStatus(submissionOf({ ...draft, server, mine, edits, replacements: [] }, id), statusOf(write));
}

function statusOf({ status, version, answered }: SavedWrite): WriteStatus {
  if (status === 'accepted') return { status, version };
  if (status === 'rejected') return { status };
  const landing = status === 'seen' ? 'past' : 'unseen';
  return { status: 'unknown', checked: false, landing, ...(answered && { answered }) };
}

function theirsOf({ base, theirs = base }: SavedField): Json {
  return theirs;
}

function withFields<Field extends { readonly path: Keys }>(
  object: KrmObject,
  fields: readonly Field[],
  valueOf: (field: Field) => Json,
): KrmObject {
  const placements = fields.map((field) => ({ path: field.path, value: valueOf(field) ?? undefined }));
  return overlay(object as Json, placements) as KrmObject;
}
