import { KrmError } from '../api/error.js';
import { type KnownKeys, refuseNearMisses } from '../api/near-miss.js';
import { checkNumbers } from '../api/options.js';
import { type EditPolicy, defaultPolicy } from '../draft/policy/policy.js';
import type { SourcePort } from '../streams/source.js';
import { type FieldValidation, checkFieldValidation } from '../streams/writes.js';
import { withoutThrows } from './policy-errors.js';

/** Options of `conditionalEditors`. */
export interface EditorOptions {
  /** Which fields may be edited, and which lists are merged by key. Default `defaultPolicy`. */
  readonly policy?: EditPolicy | undefined;
  /**
   * How long to wait for a write's echo, or after a lost answer, until a read is due. Only time with a live watch
   * counts. Default 5,000.
   */
  readonly echoWaitMs?: number | undefined;
  /**
   * Whether a read that is due is made by itself. With `false` the phase becomes `unconfirmed`, and the page calls
   * `confirm()`. Default true.
   */
  readonly autoConfirm?: boolean | undefined;
  /** How long a write or a read may take before it is aborted. Default 30,000. */
  readonly timeoutMs?: number | undefined;
  /**
   * What becomes of typing into a field that is being saved. It is always kept, even if it goes back to the old value.
   * By default it is a `'conflict'` with the saved value at the echo. `'keep'` makes it a further edit.
   */
  readonly lateTyping?: 'conflict' | 'keep' | undefined;
  /**
   * What a write requires of the stored object.
   *
   * With `'version'`, the default, it is a merge patch that requires the UID and the version that the draft stands on.
   *
   * With `'fields'` it is a JSON Patch that tests only the UID and the old values of the edited fields. That needs a
   * native source, and `allowJsonPatch` on a host proxy. It has these limits:
   *
   * - It guards only what it writes. If you raise `max` while somebody raises `min`, both land.
   * - A list is tested whole, and so is the absence of a parent that the save adds. Somebody else's change there
   *   gives `version-stale`, with the draft already merged. `commit` then sends again.
   * - Some writes fall back to the version: one of about 5,000 fields or more, or of over 3 MiB with its tests; one
   *   that replaces an integer above 2^53, or a list with a `null` item; and one whose path has an empty key.
   * - A write whose outcome was `unknown` can land whenever its fields hold their old values, also after they were
   *   changed and changed back. The editor expects it for two minutes, and after that shows it like anybody's write.
   *
   * The choice also matters for a `null` inside a list of a custom resource, such as `cpuLimit: null` among a chart's
   * values. A draft treats `null` as absent, and the API server strips it from the lists of a merge patch.
   *
   * - Under `'fields'` the null stays, unless its item or its map is removed. An edited item is recognised by its
   *   `name`, by sharing half of its members, or by its position.
   * - Under `'version'`, or through a gateway, a save of that list is `refused`, naming the null. Nothing is sent.
   * - A save that does not write the list leaves it alone. Nulls in Kubernetes' own kinds, and unset times such as
   *   `creationTimestamp: null`, mean nothing and block no save.
   */
  readonly precondition?: 'version' | 'fields' | undefined;
  /** The name under which Kubernetes records these writes in `managedFields`. */
  readonly fieldManager?: string | undefined;
  /**
   * What the server does with a field that the kind does not have. With `'Warn'`, its default, it drops the field and
   * warns. `'Ignore'` drops the warning too. With `'Strict'` the save is `refused`, with the cause `Unknown field` at
   * that path. The host proxy and the gateway pass the option on.
   */
  readonly fieldValidation?: FieldValidation | undefined;
  /** Whether edits that the server did not keep leave the draft. `notKept` names them either way. Default false. */
  readonly dropNotKept?: boolean | undefined;
}

/** The options with their defaults filled in, and what the source omits. */
export type Settings = {
  readonly [Name in Exclude<keyof EditorOptions, 'fieldValidation'>]-?: NonNullable<EditorOptions[Name]>;
} & Pick<EditorOptions, 'fieldValidation'> &
  Required<Pick<SourcePort, 'omitted'>>;

/** The keys of `EditorOptions`, for the near-miss check. */
export const EDITOR_KEYS: KnownKeys<EditorOptions> = {
  policy: 'object',
  echoWaitMs: 'number',
  autoConfirm: 'boolean',
  timeoutMs: 'number',
  lateTyping: 'string',
  precondition: 'string',
  fieldManager: 'string',
  fieldValidation: 'string',
  dropNotKept: 'boolean',
};

/** Checks the options against the source that they are for. */
export function settingsFrom(options: EditorOptions, port: SourcePort): Settings {
  refuseNearMisses('the editor options', options, EDITOR_KEYS);
  const { policy = defaultPolicy, echoWaitMs = 5000, autoConfirm = true, timeoutMs = 30_000 } = options;
  const { lateTyping = 'conflict', precondition = 'version', fieldManager = '', fieldValidation } = options;
  const { dropNotKept = false } = options;
  checkNumbers({ echoWaitMs, timeoutMs });
  checkFieldValidation(fieldValidation);
  const problem =
    (isPolicy(options) &&
      !options.policy &&
      'Expected editor options, not a policy. Did you mean { policy }?') ||
    (!isPolicy(policy) && 'policy must be an edit policy, such as consolePolicy or regionPolicy([...]).') ||
    (!port.patch && 'A metadata source cannot be edited, nor can a custom source without write.') ||
    (!['conflict', 'keep'].includes(lateTyping) && "lateTyping must be 'conflict' or 'keep'.") ||
    (!['version', 'fields'].includes(precondition) && "precondition must be 'version' or 'fields'.") ||
    (typeof dropNotKept !== 'boolean' && 'dropNotKept must be true or false.') ||
    (precondition === 'fields' && !port.guardsFields && "precondition 'fields' needs a native source.");
  if (problem) throw new KrmError('INVALID_ARGUMENT', problem);
  return {
    policy: withoutThrows(policy),
    echoWaitMs,
    autoConfirm,
    timeoutMs,
    lateTyping,
    precondition,
    fieldManager,
    fieldValidation,
    dropNotKept,
    omitted: port.omitted ?? [],
  };
}

function isPolicy(value: unknown): boolean {
  return typeof (value as Partial<EditPolicy> | null)?.isEditable === 'function';
}
