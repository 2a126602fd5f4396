import { AsyncSubject, type Observable } from 'rxjs';
import { KrmError } from '../api/error.js';
import type { KrmObject } from '../api/kubernetes/object.js';
import { type Scope, holdsSecrets } from '../api/kubernetes/scope.js';
import { type KnownKeys, refuseNearMisses } from '../api/near-miss.js';
import { checkNumbers } from '../api/options.js';
import { explainRefusal } from '../editor/write/refusal.js';

/** The values with which a misspelt `dryRun` is refused. `dryrun: 'All'`, as Kubernetes has it, must not write. */
export const DRY_RUN_KINDS = ['boolean', 'string', 'array'] as const;

/** Throws where a function that has no dry run is asked for one, in any spelling. It would write for real. */
export function refuseDryRun(options: object | undefined, message: string): void {
  const asked = Object.entries(options ?? {}).some(([key, value]) => /^dry[-_]?run$/i.test(key) && value);
  if (asked) throw new KrmError('INVALID_ARGUMENT', message);
}

/** Throws for a misspelt option of the function `caller` or a bad `timeoutMs`, and fills in the default of that. */
export function checkWriteOptions<Options extends { readonly timeoutMs?: number | undefined }>(
  caller: string,
  options: Options,
  ownKeys: NoInfer<KnownKeys<Omit<Options, 'timeoutMs'>>>,
): { readonly timeoutMs: number } {
  refuseNearMisses<object>(`the options of ${caller}()`, options, { ...ownKeys, timeoutMs: 'number' });
  const { timeoutMs = 30_000 } = options;
  checkNumbers({ timeoutMs });
  return { timeoutMs };
}

/** Starts a write now and returns a replay of its outcome, so that no subscriber can repeat or cancel it. */
export function writeOnce<Outcome>(write$: Observable<Outcome>): Observable<Outcome> {
  const replay$ = new AsyncSubject<Outcome>();
  write$.subscribe(replay$);
  return replay$.asObservable();
}

/** `explainRefusal` for a write without a draft. What is sent as a Secret is guarded as one, whatever its kind. */
export function explainFor(error: KrmError, object: KrmObject, scope: Scope): KrmError {
  const sent = holdsSecrets(scope) ? { ...object, apiVersion: 'v1', kind: 'Secret' } : object;
  const nothing = { apiVersion: sent.apiVersion, kind: sent.kind } as KrmObject;
  return explainRefusal(error, { server: nothing, value: sent });
}
