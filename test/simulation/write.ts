import type { FakeRequest } from '../../src/testing/index.js';
import { type Fields, asStored, differences, fieldsOf, isOrder, ordinal, stored } from './fields.js';
import { LAST_APPLIED, isAdmissionsOwn } from './kinds.js';
import type { Verdict } from './verdict.js';

/** One PATCH: what its author had before them, what the cluster did with it, and what the author heard. */
export class Write {
  readonly uid: string;
  /** The server's fields and the draft's, as the editor showed them. */
  readonly base: Fields;
  readonly mine: Fields;
  readonly from: number;
  request: FakeRequest | undefined;
  landed: { version: number; fields: Fields } | undefined;
  /** The status that reached the client, or 0 when the request ended without one. */
  heard: number | undefined;
  /** The client has given it up, and has since been shown another version. */
  writtenOff = false;
  /** Its author has changed the draft since. */
  editedSince = false;
  /** The editor has been idle since it was accepted. */
  settled = false;

  /** `seen` has, for each field, the server's values that the author has been shown and may replace. */
  constructor(
    readonly state,
    readonly seen: (id: string, value: string | undefined) => boolean,
  ) {
    this.uid = state.server.metadata.uid;
    this.base = fieldsOf(state.server);
    this.mine = fieldsOf(state.draft);
    this.from = ordinal(state.server);
  }

  get accepted(): boolean {
    return this.request?.status === 200;
  }

  get unknown(): boolean {
    return this.heard === 0 || (this.heard ?? 0) >= 500;
  }

  changes(id: string): boolean {
    return this.mine.get(id) !== this.base.get(id);
  }

  /** Checks the request's body, for invariant 6. `isOwn` knows the texts that belong to this UID. */
  checkBody(body: string, isOwn: (text: string) => boolean, verdict: Verdict): void {
    const json = JSON.parse(body);
    const targets = Array.isArray(json)
      ? json.filter(({ op }) => op !== 'test').map(({ path }) => path)
      : pointersIn(json);
    const guarded = [
      '/metadata/managedFields',
      `/metadata/annotations/${LAST_APPLIED.replace('/', '~1')}`,
      ...this.state.redacted.map(({ path }) => `/${path.join('/')}`),
    ];
    for (const target of targets) {
      const path = `/${stored(target.slice(1))}`;
      // JSON Patch must create an absent map whole, under a test that it is absent.
      const creates = Array.isArray(json) && json.some((op) => op.path === target && op.value === null);
      if (!creates && guarded.some((each) => `${each}/`.startsWith(`${path}/`))) {
        verdict.fail('cleanPatch', `the patch writes ${target}`);
      }
    }
    for (const [, text] of body.matchAll(/"((?:t|T|bad)\d+)"/g)) {
      if (!isOwn(text)) verdict.fail('cleanPatch', `the patch holds ${text}, which was typed elsewhere`);
    }
  }

  /** Checks what the cluster applied against what the author was shown, for invariants 4 and 6. */
  checkLanding(before, after, normalising: boolean, verdict: Verdict): void {
    const [old, now, wanted] = [fieldsOf(before), fieldsOf(after), asStored(this.mine)];
    this.landed = { version: ordinal(after), fields: now };
    if (before.metadata.uid !== this.uid) verdict.fail('cleanPatch', 'the patch changed another UID');
    if (this.unknown) verdict.reach('late landing');

    for (const id of differences(old, now)) {
      const [replaced, intended] = [old.get(id), wanted.get(id) !== this.base.get(id)];
      if (normalising && id.endsWith('/pull')) continue;
      // A writer that admission does not see can leave text that the next write has normalised.
      if (normalising && !intended && replaced?.toLowerCase() === now.get(id)) continue;
      const shown = replaced === this.base.get(id) && (isOrder(id) || this.seen(id, replaced));
      if (!shown) verdict.fail('nothingUnseen', `${id} was ${replaced}, and became ${now.get(id)}`);
      else if (!intended) verdict.fail('nothingUnseen', `${id} changed, though the draft did not change it`);
    }
    for (const id of differences(this.base, wanted)) {
      if (now.get(id) === wanted.get(id) || (normalising && isAdmissionsOwn(id))) continue;
      if (normalising && now.get(id) === wanted.get(id)?.toLowerCase()) verdict.reach('normalised write');
      else verdict.fail('truthful', `the draft had ${wanted.get(id)} at ${id}, the write ${now.get(id)}`);
    }
  }
}

function pointersIn(patch, above = ''): string[] {
  if (typeof patch !== 'object' || patch === null || Array.isArray(patch)) return [above];
  return Object.keys(patch).flatMap((key) => pointersIn(patch[key], `${above}/${key.replace('/', '~1')}`));
}
