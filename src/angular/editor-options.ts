import { KrmError } from '../api/error.js';
import { refuseNearMisses } from '../api/near-miss.js';
import { EDITOR_KEYS, type EditorOptions } from '../editor/options.js';

/**
 * Options of `injectEditor`. The editor options go on top of those of `provideKrm`. A shared draft has the
 * options and the schema with which it was first opened, so give all its users the same.
 */
export interface InjectEditorOptions extends EditorOptions {
  /**
   * A `'shared'` draft, the default, is the same for every user of the scope, and outlives them while it is unsaved.
   * A `'private'` one is for an action or a dialog: it holds nobody else's typing, is never stored, and ends with its
   * component, or after that once its saves have ended.
   */
  readonly draft?: 'shared' | 'private' | undefined;
  /**
   * With `'load'`, the kind's OpenAPI schema is fetched through the proxy, once for each identity, and lists are
   * merged by the keys that it declares. The status is `loading` until then. If the schema cannot be had, it is
   * `failed` or `forbidden` until `reconnect()`.
   */
  readonly schema?: 'load' | undefined;
}

/** Throws for a misspelt key or value. The editor checks the values of its own options. */
export function checkEditorOptions(options: InjectEditorOptions): void {
  const keys = { ...EDITOR_KEYS, draft: 'string', schema: 'string' } as const;
  refuseNearMisses('the options of injectEditor()', options, keys);
  const { draft = 'shared', schema } = options;
  const problem =
    ('isEditable' in options && 'takes options, not a policy. Did you mean { policy }?') ||
    (!['shared', 'private'].includes(draft) && "takes draft as 'shared' or 'private'.") ||
    (![undefined, 'load'].includes(schema) &&
      "takes schema as 'load'. For your own, use withOpenAPIKeyedLists.");
  if (problem) throw new KrmError('INVALID_ARGUMENT', `injectEditor() ${problem}`);
}
