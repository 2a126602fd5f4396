import {
  DestroyRef,
  NgZone,
  PendingTasks,
  type Signal,
  computed,
  effect,
  inject,
  signal,
  untracked,
} from '@angular/core';
import {
  type Observable,
  ReplaySubject,
  Subject,
  catchError,
  defer,
  filter,
  map,
  of,
  switchMap,
  tap,
} from 'rxjs';
import { type KrmError, isKrmError } from '../api/error.js';
import { scopeKey } from '../api/kubernetes/scope-key.js';
import type { Scope } from '../api/kubernetes/scope.js';
import type { Login } from './login.js';
import { injectLogin } from './provide-krm.js';
import { outsideZone } from './zone.js';

/** How to view some scopes. */
export interface Viewer<View, Asked extends Scope = Scope> {
  readonly idle: View;
  readonly loading: View;
  /** The view of scopes that cannot be asked for, such as a namespace mistyped in the address bar. */
  refused(error: KrmError, login: Login, scopes: readonly Asked[]): View;
  open(login: Login, scopes: readonly Asked[]): Observable<View>;
  /** Text that is the same where no new view is needed. By default, that is for equal scopes. */
  readonly keyOf?: (scope: Asked) => string;
  /** True until the first answer or failure. The app is unstable for that long. */
  isWaiting(view: View): boolean;
}

/** One view, as a signal and as an Observable that completes on destroy. */
export interface Followed<View> {
  readonly view: Signal<View>;
  readonly view$: Observable<View>;
}

/**
 * Keeps a view open on the scopes that `read` gives, until the injection context is destroyed. Each value is
 * tagged with what it was asked for, so none is ever shown under another scope or identity.
 */
export function followScopes<View, Asked extends Scope = Scope>(
  read: () => Asked | readonly Asked[] | null | undefined,
  viewer: Viewer<View, Asked>,
): Followed<View> {
  type Wanted =
    { readonly login: Login; readonly scopes: readonly Asked[]; readonly key: string } | undefined;
  const want = (login: Login | undefined, given: ReturnType<typeof read>): Wanted => {
    if (!login || !given) return undefined;
    const scopes = [given].flat() as Asked[];
    return { login, scopes, key: scopes.map(viewer.keyOf ?? scopeKey).join() };
  };

  const login = injectLogin();
  const tasks = inject(PendingTasks);
  const zone = inject(NgZone);
  const wanted = computed(() => want(login(), read()), {
    equal: (a, b) => a?.login === b?.login && a?.key === b?.key,
  });

  const open = ({ login, scopes }: NonNullable<Wanted>): Observable<View> => {
    let endTask: (() => void) | undefined = tasks.add();
    const stabilise = (): void => {
      endTask?.();
      endTask = undefined;
    };
    return defer(() => viewer.open(login, scopes)).pipe(
      catchError((error: unknown) => {
        if (!isKrmError(error)) throw error;
        return of(viewer.refused(error, login, scopes));
      }),
      tap({ next: (view) => (viewer.isWaiting(view) ? undefined : stabilise()), finalize: stabilise }),
    );
  };

  const latest = signal<{ readonly of: Wanted; readonly view: View } | undefined>(undefined);
  const latest$ = new ReplaySubject<{ readonly of: Wanted; readonly view: View }>(1);
  const wanted$ = new Subject<Wanted>();
  const subscription = wanted$
    .pipe(
      outsideZone(zone),
      switchMap((asked) =>
        (asked ? open(asked) : of(viewer.idle)).pipe(map((view) => ({ of: asked, view }))),
      ),
    )
    .subscribe((tagged) =>
      untracked(() => {
        latest.set(tagged);
        latest$.next(tagged);
      }),
    );
  effect(() => {
    const asked = wanted();
    untracked(() => wanted$.next(asked));
  });
  inject(DestroyRef).onDestroy(() => {
    zone.runOutsideAngular(() => subscription.unsubscribe());
    latest$.complete();
  });

  return {
    view: computed(() => {
      const [asked, tagged] = [wanted(), latest()];
      if (!asked) return viewer.idle;
      return tagged?.of === asked ? tagged.view : viewer.loading;
    }),
    view$: latest$.pipe(
      filter((tagged) => tagged.of === untracked(wanted)),
      map(({ view }) => view),
    ),
  };
}
