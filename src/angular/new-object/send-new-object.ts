import { type Observable, map, of } from 'rxjs';
import { KrmError, isKrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { type Scope, checkScope } from '../../api/kubernetes/scope.js';
import { readPath } from '../../json/path.js';
import type { Json } from '../../json/value.js';
import { type CreateOptions, type CreateOutcome, createObject } from '../../objects/create-object.js';
import type { Login } from '../login.js';

/** Options of `injectNewObject`. The defaults are those of `provideKrm`'s `editor`. */
export type NewObjectOptions = Omit<CreateOptions, 'dryRun'>;

/** Creates what a form holds. What `createObject` throws for may have been typed, so here it is a refusal. */
export function sendNewObject(
  login: Login,
  scope: Scope,
  manifest: Json,
  options: NewObjectOptions,
): Observable<CreateOutcome> {
  try {
    checkName(manifest);
    checkNamespace(manifest);
    const { fieldManager, fieldValidation, timeoutMs } = { ...login.editorOptionsOf(scope), ...options };
    const source = login.sources.sourceFor(scope);
    const outcome$ = createObject(source, manifest, { fieldManager, fieldValidation, timeoutMs });
    return (outcome$ as Observable<CreateOutcome>).pipe(map(withMissingNamespace));
  } catch (error) {
    if (!isKrmError(error)) throw error;
    return of({ type: 'refused', error });
  }
}

function checkName(manifest: Json): asserts manifest is Json & KrmObject {
  if (['name', 'generateName'].some((key) => readPath(manifest, ['metadata', key]))) return;
  const causes = causesAt('name', 'Required value');
  throw new KrmError('INVALID_ARGUMENT', 'Not sent: the object needs a name.', { causes });
}

function checkNamespace({ metadata }: KrmObject): void {
  try {
    checkScope({ version: 'v1', resource: 'pods', namespace: metadata.namespace || undefined });
  } catch {
    const causes = causesAt('namespace', 'Not a valid name for a namespace');
    throw new KrmError('INVALID_ARGUMENT', 'Not sent: no namespace can have that name.', { causes });
  }
}

/** The server's 404 for a namespace names no field. */
function withMissingNamespace(outcome: CreateOutcome): CreateOutcome {
  if (outcome.type !== 'refused') return outcome;
  const { code, message, httpStatus, status } = outcome.error;
  if (httpStatus !== 404 || readPath(status, ['details', 'kind']) !== 'namespaces') return outcome;
  const causes = causesAt('namespace', 'No such namespace');
  return { ...outcome, error: new KrmError(code, message, { httpStatus, status, causes }) };
}

function causesAt(key: string, message: string): KrmError['causes'] {
  return [{ path: ['metadata', key], field: `metadata.${key}`, message }];
}
