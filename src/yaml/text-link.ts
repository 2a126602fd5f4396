import { isKrmError } from '../api/error.js';
import { type Edit, placementOf } from '../draft/edits.js';
import type { DraftAccess } from '../editor/draft-access.js';
import { equal } from '../json/equal.js';
import { overlay } from '../json/overlay.js';
import { type Path, readPath, startsWith } from '../json/path.js';
import type { Json, JsonMap } from '../json/value.js';
import { type Printed, applyChanges } from './apply-text.js';
import { blanksAfter, withBlanks } from './blanks.js';
import { changesInText } from './changes.js';
import { withoutNulls } from './nulls.js';
import type { YamlProblem } from './problem.js';
import type { Parsed } from './read.js';
import { foreignProblems, outdatedProblems, readOnlyProblems } from './refusals.js';
import { decoded, encoded } from './secret-text.js';
import { visiblePart, without } from './visible.js';

const pathsOf = (edits: readonly Edit[]): Path[] => edits.map(({ path }) => path);

/** Knows what a text has shown of a draft, and so what in it was typed and what it has yet to show. */
export class TextLink {
  readonly #draft: DraftAccess;
  readonly #hidden: readonly Path[];
  readonly #decodes: boolean;
  /** The hidden fields of pasted text were right when it came. That they age is no change by the person. */
  readonly #pasted = new Map<Path, unknown>();
  #printed: Printed;
  #blanks: readonly Edit[] = [];
  /** Read-only fields that the text leaves out. They count as shown with their last value, so they stay out. */
  #omitted: readonly Edit[] = [];

  constructor(draft: DraftAccess, hidden: readonly Path[], decodes: boolean) {
    this.#draft = draft;
    this.#hidden = hidden;
    this.#decodes = decodes;
    this.#printed = this.#current();
  }

  /** True when the draft has changes that the text has not shown. */
  get behind(): boolean {
    return !equal(this.#current().shown, this.#printed.shown);
  }

  /** Takes the draft as shown. Returns whether the text has to change for that. */
  catchUp(): boolean {
    const before = this.#printed;
    this.#printed = this.#current();
    return !equal(before.shown, this.#printed.shown);
  }

  /** Forgets how the text was typed. */
  reset(): void {
    [this.#blanks, this.#omitted] = [[], []];
    this.#printed = this.#current();
  }

  /** What the text is to read as, given what it reads as now. */
  wanted(text?: JsonMap): JsonMap {
    const value = without(this.#printed.shown, pathsOf(this.#omitted));
    return this.#decodes ? decoded(value, text) : value;
  }

  /** Makes the edits that a text asks for, and returns what it may not change. */
  apply(parsed: Parsed): YamlProblem[] {
    const [draft, { shown }] = [this.#draft, this.#printed];
    const foreign = foreignProblems(parsed, shown);
    if (foreign.length > 0) return foreign;

    const value = this.#decodes ? encoded(parsed.value, shown) : parsed.value;
    const typed = visiblePart(value, this.#hidden);
    const { allowed, refused, harmless, omitted } = changesInText(draft, this.#hidden, shown, typed);
    const server = this.behind ? this.#printed.server : draft.current().server;
    let outdated: readonly Edit[];
    try {
      outdated = applyChanges(draft, { shown, server }, typed, allowed);
    } catch (error) {
      // A policy can allow a map and withhold a field inside it, which shows only when the map is set.
      if (!isKrmError(error)) throw error;
      return [{ kind: 'read-only', message: error.message, line: 1, column: 1 }];
    }

    const taken = [...allowed, ...harmless].filter(
      ({ path }) => !outdated.some((left) => startsWith(path, left.path)),
    );
    this.#omitted = omitted;
    const now =
      refused.length + outdated.length === 0
        ? this.#withOmitted(typed)
        : (overlay(shown, taken.map(placementOf)) as JsonMap);
    this.#printed = { server, shown: now };
    this.#blanks = blanksAfter(draft, this.#visible(), now, [...this.#blanks, ...taken]);
    return [
      ...readOnlyProblems(parsed, draft, [...pathsOf(refused), ...this.#changedHidden(value)]),
      ...outdatedProblems(parsed, pathsOf(outdated)),
    ];
  }

  #visible(): JsonMap {
    const mine = withoutNulls(this.#draft.current().mine as Json) as JsonMap;
    return this.#withOmitted(visiblePart(mine, this.#hidden));
  }

  #current(): Printed {
    const shown = withBlanks(this.#draft, this.#visible(), this.#blanks);
    return { shown, server: this.#draft.current().server };
  }

  #withOmitted(value: JsonMap): JsonMap {
    const kept = this.#omitted.filter((edit) => !this.#draft.missingAncestor(edit));
    return overlay(
      value,
      kept.map(({ path, base }) => ({ path, value: base })),
    ) as JsonMap;
  }

  #changedHidden(text: JsonMap): Path[] {
    return this.#hidden.filter((path) => {
      const value = readPath(text, path);
      if (equal(value, readPath(this.#draft.current().mine, path))) this.#pasted.set(path, value);
      return value !== undefined && !equal(value, this.#pasted.get(path));
    });
  }
}
