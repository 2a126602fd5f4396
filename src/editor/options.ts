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
  /** How much live time may pass before an owed read is due. Default 5,000. */
  readonly echoWaitMs?: number | undefined;
  /** Whether a read that is due is made by itself. Without it the phase becomes `unconfirmed`. Default true. */
  readonly autoConfirm?: boolean | undefined;
  /** How long a write or a read may take. Default 30,000. */
  readonly timeoutMs?: number | undefined;
  /** Whether typing into a field that is being saved is a conflict (the default) or a further edit. */
  readonly lateTyping?: 'conflict' | 'keep' | undefined;
  /** Whether a write requires the object's version (the default), or only the fields that it writes. */
  readonly precondition?: 'version' | 'fields' | undefined;
  /** The name under which Kubernetes records these writes in `managedFields`. */
  readonly fieldManager?: string | undefined;
  /** With `'Strict'`, a field that the kind does not have refuses the save. The server's default is `'Warn'`. */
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
