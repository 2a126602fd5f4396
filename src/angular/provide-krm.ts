import {
  DestroyRef,
  type EnvironmentProviders,
  InjectionToken,
  Injector,
  NgZone,
  type Signal,
  afterNextRender,
  assertInInjectionContext,
  computed,
  effect,
  inject,
  makeEnvironmentProviders,
  provideEnvironmentInitializer,
  untracked,
} from '@angular/core';
import { catchError, of } from 'rxjs';
import { KrmError, isKrmError } from '../api/error.js';
import { getInternal } from '../api/internals.js';
import type { KrmObject, Resource } from '../api/kubernetes/object.js';
import { scopeKey } from '../api/kubernetes/scope-key.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { Transport } from '../api/http/transport.js';
import { loadSchema } from '../objects/load-schema.js';
import type { ResourceSource } from '../streams/source.js';
import { warnOnUnload } from './leave-page.js';
import { Login, type SchemaLoader } from './login.js';
import { type KrmOptions, checkKeys, checkOptions } from './options.js';
import { injectSources } from './sources.js';
import { type KrmFeature, STORED_DRAFTS, type StoredDraftsFor } from './stored-drafts.js';

/** What an app shares across its collections and editors. Do not implement it: members may be added. */
export interface Krm {
  /**
   * The scope of each editor that has unsaved edits, whether or not a component shows it. With `withStoredDrafts`,
   * that includes the drafts which an earlier page left, before their editors are opened.
   */
  readonly unsaved: Signal<readonly Scope[]>;
  /** A source for the core's functions, with the app's interceptors. It stops sending when the identity changes. */
  source<T extends Resource = KrmObject>(scope: Scope): ResourceSource<T>;
}

const LOGIN = /* @__PURE__ */ new InjectionToken<Signal<Login | undefined>>('krm-rx');

/**
 * Sets up krm-rx for an app or a route. A function is called once, at the first use, and may use `inject()`.
 *
 * Every request passes the app's interceptors, and under `withRequestsMadeViaParent()` those of each ancestor.
 * `KRM_REQUEST_KIND` says what they may do with it.
 *
 * Signals update once for each batch, with and without zone.js. Watches and their timers run outside the zone. The app
 * is unstable until each scope has given its first snapshot or its first error. An open watch does not keep it so.
 *
 * On the server, each scope is listed once, without a retry or a watch, and a gateway's stream is left at its first
 * snapshot. These requests carry only the credentials that the interceptors add. See `transfer` for what the browser
 * is given.
 *
 * @example
 * ```ts
 * import type { ApplicationConfig } from '@angular/core';
 * import { consolePolicy } from 'krm-rx';
 * import { provideKrm } from 'krm-rx/angular';
 *
 * const config: ApplicationConfig = {
 *   providers: [provideKrm({ proxy: '/k8s', editor: { policy: consolePolicy } })],
 * };
 * ```
 */
export function provideKrm(
  options: KrmOptions | (() => KrmOptions),
  ...features: KrmFeature[]
): EnvironmentProviders {
  return provideLogin(options, features, loadSchema);
}

function provideLogin(
  options: KrmOptions | (() => KrmOptions),
  features: readonly KrmFeature[],
  schemaLoader: SchemaLoader,
): EnvironmentProviders {
  const injectStored = features.map((feature) => getInternal(feature, STORED_DRAFTS)).find(Boolean);
  const useFactory = (): Signal<Login | undefined> =>
    followIdentity(typeof options === 'function' ? options() : options, injectStored?.(), schemaLoader);
  return makeEnvironmentProviders([
    { provide: LOGIN, useFactory },
    injectStored ? provideEnvironmentInitializer(startAfterFirstRender) : [],
  ]);
}

/** Only a running login sees a sign-out. It waits for a render, since its options may need the app's initializers. */
function startAfterFirstRender(): void {
  const injector = inject(Injector);
  afterNextRender(() => injector.get(LOGIN));
}

/**
 * Replaces `provideKrm` in a test. It serves every scope natively from a `fakeCluster()`, with the app's interceptors
 * and without batching. Of the app's options, the addresses and `webSockets` are ignored.
 *
 * A fake cluster has no schemas. Unless an interceptor serves one, an editor with `schema: 'load'` opens with the list
 * keys of its policy.
 *
 * @example
 * ```ts
 * import { TestBed } from '@angular/core/testing';
 * import { provideKrmTesting } from 'krm-rx/angular';
 * import { fakeCluster } from 'krm-rx/testing';
 *
 * const cluster = fakeCluster();
 * TestBed.configureTestingModule({ providers: [provideKrmTesting(cluster)] });
 * ```
 */
export function provideKrmTesting(
  cluster: { readonly transport: Transport },
  options: KrmOptions | (() => KrmOptions) = {},
  ...features: KrmFeature[]
): EnvironmentProviders {
  return provideLogin(
    () => {
      const given = typeof options === 'function' ? options() : options;
      checkKeys(given);
      const { transport } = cluster;
      return { batchMs: 0, ...given, proxy: '', gateway: undefined, webSockets: false, transport };
    },
    features,
    loadSchemaIfServed,
  );
}

const loadSchemaIfServed: SchemaLoader = (source) =>
  loadSchema(source).pipe(
    catchError((error: unknown) => {
      // A fake cluster takes `/openapi/v3` for a base path, and answers with a discovery document or a 404.
      if (isKrmError(error) && ['UNEXPECTED_RESPONSE', 'NOT_FOUND'].includes(error.code))
        return of({ properties: {} });
      throw error;
    }),
  );

/**
 * The app's unsaved scopes, and its sources.
 *
 * @example
 * ```ts
 * import { type KrmObject, deleteObject } from 'krm-rx';
 * import { injectKrm } from 'krm-rx/angular';
 *
 * class PodActions {
 *   readonly krm = injectKrm();
 *
 *   delete(pod: KrmObject) {
 *     const source = this.krm.source({ version: 'v1', resource: 'pods' });
 *     deleteObject(source, pod).subscribe((outcome) => console.log(outcome.type));
 *   }
 * }
 * ```
 */
export function injectKrm(): Krm {
  assertInInjectionContext(injectKrm);
  const login = injectLogin();
  return {
    unsaved: computed(() => {
      const scopes = [...(login()?.stored?.waiting() ?? []), ...(login()?.unsaved() ?? [])];
      return [...new Map(scopes.map((scope) => [scopeKey(scope), scope])).values()];
    }),
    source<T>(scope: Scope) {
      const current = login();
      if (!current)
        throw new KrmError('UNAUTHENTICATED', 'Nobody is signed in: the identity signal is empty.');
      return current.sources.sourceFor(scope) as ResourceSource<T>;
    },
  };
}

/** The stores and drafts of whoever is signed in. */
export function injectLogin(): Signal<Login | undefined> {
  const login = inject(LOGIN, { optional: true });
  if (!login)
    throw new KrmError('INVALID_ARGUMENT', "Add provideKrm({ proxy: '/k8s' }) to the app's providers.");
  return login;
}

/** Has the browser ask before it unloads a draft that the login does not know of, unless the app has said not to. */
export function warnWhileUnsaved(unsaved: Signal<boolean>): void {
  const login = injectLogin();
  warnOnUnload(computed(() => unsaved() && login()?.options.warnOnUnload !== false));
}

/**
 * A signal has no synchronous listeners, so the old stores close in an effect. Nothing waits for that: every
 * value is derived from the login, and every request asks whether its own is still the current one.
 */
function followIdentity(
  options: KrmOptions,
  storedDraftsFor: StoredDraftsFor | undefined,
  schemaLoader: SchemaLoader,
): Signal<Login | undefined> {
  checkOptions(options);
  const zone = inject(NgZone);
  const sourcesFor = injectSources(options);
  const identity = computed(options.identity ?? (() => ''));
  const open = new Set<Login>();

  const login: Signal<Login | undefined> = computed(() => {
    const who = identity() ?? undefined;
    if (who === undefined) return undefined;
    const made: Login = new Login(
      sourcesFor(who, () => untracked(login) === made),
      options,
      storedDraftsFor?.(who),
      schemaLoader,
    );
    open.add(made);
    return made;
  });

  effect(() => {
    const current = login();
    for (const other of open) {
      if (other !== current && open.delete(other))
        untracked(() => zone.runOutsideAngular(() => other.signOut()));
    }
  });
  inject(DestroyRef).onDestroy(() => {
    const current = untracked(login);
    // The end of an app or a route is no sign-out, so the stored drafts of whoever is signed in stay.
    for (const each of open)
      zone.runOutsideAngular(() => (each === current ? each.pool.close() : each.signOut()));
  });
  if (options.warnOnUnload ?? true) warnOnUnload(computed(() => Boolean(login()?.unsaved().length)));
  return login;
}
