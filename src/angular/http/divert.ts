import {
  HttpBackend,
  HttpContextToken,
  type HttpEvent,
  HttpEventType,
  HttpHandler,
  type HttpInterceptorFn,
  type HttpRequest,
} from '@angular/common/http';
import { EnvironmentInjector, inject } from '@angular/core';
import { type MonoTypeOperatorFunction, type Observable, identity, tap } from 'rxjs';
import { KrmError } from '../../api/error.js';

/** What stands in for the backend. */
export type Send = (request: HttpRequest<unknown>) => Observable<HttpEvent<unknown>>;

/** Each of this library's requests carries its own `Send` past the interceptors. */
export const SEND = /* @__PURE__ */ new HttpContextToken<Send | undefined>(() => undefined);

const patched = /* @__PURE__ */ new WeakSet<HttpBackend>();

/**
 * Sends this library's requests, and passes all others on. It is needed only with `patchBackend: false`. Put it
 * last among the root's interceptors, since those behind it do not see this library's requests.
 *
 * @example
 * ```ts
 * import { type HttpInterceptorFn, provideHttpClient, withInterceptors } from '@angular/common/http';
 * import { krmInterceptor, provideKrm } from 'krm-rx/angular';
 *
 * declare const signIn: HttpInterceptorFn;
 *
 * const providers = [
 *   provideHttpClient(withInterceptors([signIn, krmInterceptor])),
 *   provideKrm({ proxy: '/k8s', patchBackend: false }),
 * ];
 * ```
 */
export const krmInterceptor: HttpInterceptorFn = (request, next) =>
  (request.context.get(SEND) ?? next)(request);

/** Has requests that carry a `Send` reach it. The result is for their events, and fails where one did not. */
export function divertRequests(patchBackend: boolean): MonoTypeOperatorFunction<HttpEvent<unknown>> {
  if (patchBackend) {
    patch(injectLastBackend());
    return identity;
  }
  // Only Angular's own backends report that they have sent a request.
  return tap(({ type }) => {
    if (type !== HttpEventType.Sent) return;
    const message = "With patchBackend: false, put krmInterceptor last among the root's interceptors.";
    throw new KrmError('INVALID_ARGUMENT', message);
  });
}

/** Under `withRequestsMadeViaParent()`, the backend is an ancestor's chain of interceptors, at any depth. */
function injectLastBackend(): HttpBackend {
  const parentOf = (injector: EnvironmentInjector): EnvironmentInjector | null =>
    injector.get(EnvironmentInjector, null, { skipSelf: true });
  let backend = inject(HttpBackend);
  for (let above = parentOf(inject(EnvironmentInjector)); above; above = parentOf(above)) {
    if (backend === above.get(HttpHandler, null)) backend = above.get(HttpBackend);
  }
  return backend;
}

/** Wraps the backend in place. A provider could not reach the one it replaces, and would depend on its order. */
function patch(backend: HttpBackend): void {
  if (patched.has(backend)) return;
  patched.add(backend);
  const handle: Send = backend.handle.bind(backend);
  backend.handle = (request: HttpRequest<unknown>) => krmInterceptor(request, handle);
}
