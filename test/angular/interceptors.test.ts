// @vitest-environment jsdom
import { app, configMaps, names, objects, sent, settings, use } from './support/app.js';
import {
  HttpBackend,
  HttpClient,
  HttpErrorResponse,
  HttpResponse,
  provideHttpClient,
  withFetch,
  withInterceptors,
  withRequestsMadeViaParent,
} from '@angular/common/http';
import { HttpTestingController, provideHttpClientTesting } from '@angular/common/http/testing';
import { EnvironmentInjector, createEnvironmentInjector, runInInjectionContext, signal } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import {
  BehaviorSubject,
  NEVER,
  Subject,
  catchError,
  delay,
  finalize,
  firstValueFrom,
  of,
  retry,
  switchMap,
  tap,
  throwError,
  timeout,
  timer,
} from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import {
  KRM_REQUEST_KIND,
  injectCollection,
  injectEditor,
  krmInterceptor,
  provideKrm,
  provideKrmTesting,
} from '../../src/angular/index.js';
import { webSocketTransport } from '../../src/index.js';
import { fakeCluster } from '../../src/testing/index.js';

const intercepted = (interceptor, options = {}) =>
  app(options, [provideHttpClient(withInterceptors([interceptor]))]);
const onWrites = (change) => (request, next) =>
  request.context.get(KRM_REQUEST_KIND) === 'write' ? change(next(request)) : next(request);
const withToken = (request, token) => request.clone({ setHeaders: { authorization: token } });
const watchMaps = () => use(() => injectCollection<any>(() => configMaps));

function edited() {
  const editor = use(() => injectEditor<any>(() => settings));
  editor.set(['data', 'colour'], 'red');
  return editor;
}

describe('interceptors', () => {
  it('see every request with its kind, and what they add is sent', () => {
    const kinds = [];
    const cluster = intercepted((request, next) => {
      kinds.push(request.context.get(KRM_REQUEST_KIND));
      return next(withToken(request, 'a'));
    });
    const editor = edited();
    editor.save();
    editor.confirm();
    expect(kinds).toEqual(['list', 'watch', 'write', 'read']);
    expect(cluster.requests.map(({ headers }) => headers.authorization)).toEqual(['a', 'a', 'a', 'a']);
  });

  it("leave the app's own requests to its own backend", async () => {
    app({}, [provideHttpClient(), provideHttpClientTesting()]);
    expect(watchMaps().status()).toBe('ready');
    const answer = firstValueFrom(TestBed.inject(HttpClient).get('/me'));
    const own = TestBed.inject(HttpTestingController).expectOne(() => true);
    own.flush({ name: 'alice' });
    expect([await answer, own.request.context.get(KRM_REQUEST_KIND)]).toEqual([{ name: 'alice' }, undefined]);
  });

  it("of a parent injector run too, when a route's client asks for them", () => {
    const cluster = intercepted((request, next) => next(withToken(request, 'parent')));
    const providers = [provideHttpClient(withRequestsMadeViaParent()), provideKrmTesting(cluster)];
    const route = createEnvironmentInjector(providers, TestBed.inject(EnvironmentInjector));
    runInInjectionContext(route, () => injectCollection(() => configMaps));
    TestBed.tick();
    expect(sent(cluster, 'watch')[0].headers.authorization).toBe('parent');
    route.destroy();
  });

  it.each([
    ['route child', ['route0', 'root']],
    ['route child child', ['route0', 'root']],
    ['route route', ['route1', 'route0', 'root']],
    ['child route child route route child', ['route4', 'route3', 'route1', 'root']],
  ])('of the root run under the injectors "%s"', (levels, expected) => {
    const mark = (name) => (request, next) =>
      next(request.clone({ headers: request.headers.append('x-via', name) }));
    const cluster = intercepted(mark('root'));
    const injector = levels.split(' ').reduce((parent, level, depth, all) => {
      const client = provideHttpClient(withRequestsMadeViaParent(), withInterceptors([mark(level + depth)]));
      const krm = depth === all.length - 1 ? [provideKrmTesting(cluster)] : [];
      return createEnvironmentInjector([level === 'route' ? client : [], krm], parent);
    }, TestBed.inject(EnvironmentInjector));
    runInInjectionContext(injector, () => injectCollection(() => configMaps));
    TestBed.tick();
    expect(sent(cluster, 'watch')[0].headers['x-via']).toBe(expected.join(', '));
    injector.destroy();
  });

  it('run before krmInterceptor, which leaves the backend unpatched', () => {
    const signIn = (request, next) => next(withToken(request, 'a'));
    const http = [provideHttpClient(withInterceptors([signIn, krmInterceptor])), provideHttpClientTesting()];
    const cluster = app({ patchBackend: false }, http);
    expect([watchMaps().live(), sent(cluster, 'watch')[0].headers.authorization]).toEqual([true, 'a']);
    expect(Object.hasOwn(TestBed.inject(HttpBackend), 'handle')).toBe(false);
    TestBed.inject(HttpClient).get('/me').subscribe();
    expect(TestBed.inject(HttpTestingController).match(() => true)).toHaveLength(1);
  });

  it('say so when the backend is unpatched and krmInterceptor is missing', () => {
    app({ patchBackend: false }, [provideHttpClient(), provideHttpClientTesting()]);
    expect(watchMaps().errors()[0].error.message).toMatch(/krmInterceptor/);
    expect(TestBed.inject(HttpTestingController).expectOne(() => true).cancelled).toBe(true);
  });

  it('see the status of a refusal but not its body, which can quote a Secret', async () => {
    const seen = [];
    const cluster = intercepted((request, next) =>
      next(request).pipe(tap({ error: (error: unknown) => seen.push(error) })),
    );
    cluster.setAdmission(({ invalid }) => invalid('data[colour]', 'Invalid value: "red": too bright'));
    const editor = edited();
    editor.save();
    expect(seen).toMatchObject([{ status: 422, error: null }]);
    expect(editor.state().causes).toMatchObject([{ path: ['data', 'colour'] }]);
  });

  it('lose no event that arrives while they hold a response back', () => {
    vi.useFakeTimers();
    const cluster = intercepted((request, next) => next(request).pipe(delay(100)));
    const maps = watchMaps();
    vi.advanceTimersByTime(150);
    cluster.patch(settings, { data: { colour: 'green' } });
    vi.advanceTimersByTime(100);
    expect(maps.objects()[0].data.colour).toBe('green');
  });

  it('stop waiting for headers that a proxy holds back, and the watch goes on', () => {
    vi.useFakeTimers();
    const ended = [];
    const cluster = intercepted((request, next) =>
      next(request).pipe(finalize(() => ended.push(request.context.get(KRM_REQUEST_KIND)))),
    );
    cluster.setLatency(({ verb }) => (verb === 'watch' ? 8000 : 0));
    const maps = watchMaps();
    vi.advanceTimersByTime(5000);
    expect(ended).toEqual(['list', 'probe', 'watch']);
    cluster.patch(settings, { data: { colour: 'green' } });
    vi.advanceTimersByTime(8000);
    expect([maps.live(), sent(cluster, 'watch').length]).toEqual([true, 1]);
    expect(maps.objects()[0].data.colour).toBe('green');
  });

  it('stand in front of WebSockets without making a hanging handshake count as live', () => {
    vi.useFakeTimers();
    class Hanging extends EventTarget {
      close() {}
    }
    const cluster = fakeCluster({ objects: objects() });
    const transport = webSocketTransport({ WebSocket: Hanging as any, transport: cluster.transport });
    TestBed.configureTestingModule({ providers: [provideKrm({ proxy: 'http://localhost', transport })] });
    const maps = watchMaps();
    vi.advanceTimersByTime(20_000);
    expect([maps.live(), maps.objects().length > 0]).toEqual([false, true]);
  });

  it('may retry a read', () => {
    const cluster = intercepted((request, next) => next(request).pipe(retry(2)));
    cluster.inject({ type: 'status', status: 503, verb: 'watch', count: 2 });
    expect([watchMaps().live(), sent(cluster, 'watch').length, cluster.openWatches]).toEqual([true, 3, 1]);
  });

  it('may answer in place of the server, but not with an emptied response from a cache', () => {
    const list = {
      metadata: { resourceVersion: '1' },
      items: [{ metadata: { name: 'made', uid: 'u', resourceVersion: '1' } }],
    };
    const answers = {
      app: of(new HttpResponse({ body: list })),
      b: of(new HttpResponse()),
      c: throwError(() => new HttpErrorResponse({ status: 403 })),
    };
    intercepted((request, next) =>
      request.context.get(KRM_REQUEST_KIND) === 'list' ? answers[request.url.split('/')[4]] : next(request),
    );
    const maps = use(() =>
      injectCollection(() => Object.keys(answers).map((namespace) => ({ ...configMaps, namespace }))),
    );
    expect(names(maps.objects())).toContain('made');
    expect(
      maps
        .errors()
        .slice(-2)
        .map(({ error }) => error.code),
    ).toEqual(['UNEXPECTED_RESPONSE', 'FORBIDDEN']);
  });
});

describe('a write', () => {
  it.each([
    [{ type: 'status', status: 503 }, 'unknown'],
    [{ type: 'status', status: 429 }, 'refused'],
    [{ type: 'status', status: 409 }, 'version-stale'],
    [{ type: 'lost-response' }, 'unknown'],
    [{ type: 'lost-request' }, 'unknown'],
  ])('is sent once under a retry interceptor after %o', async (fault, type) => {
    const cluster = intercepted((request, next) => next(request).pipe(retry(3)));
    cluster.inject({ ...fault, verb: 'patch' } as never);
    expect(await firstValueFrom(edited().save())).toMatchObject({ type });
    expect(sent(cluster, 'patch')).toHaveLength(1);
  });

  it('is sent once under a timeout with retries, which hear its late answer', () => {
    vi.useFakeTimers();
    const cluster = intercepted(onWrites((response$) => response$.pipe(timeout(100), retry(3))));
    cluster.inject({ type: 'slow-response', verb: 'patch', delayMs: 250 });
    const editor = edited();
    editor.save();
    vi.advanceTimersByTime(300);
    expect([editor.state().outcome.type, sent(cluster, 'patch').length]).toEqual(['saved', 1]);
  });

  it('is sent again after a 401, with the new token', async () => {
    const cluster = intercepted((request, next) =>
      next(request).pipe(catchError(() => next(withToken(request, 'new')))),
    );
    cluster.inject({ type: 'status', status: 401, verb: 'patch' });
    expect(await firstValueFrom(edited().save())).toMatchObject({ type: 'saved' });
    expect(sent(cluster, 'patch').map(({ headers }) => headers.authorization)).toEqual([undefined, 'new']);
  });

  it('is not sent again by a token stream that never completes', () => {
    const token$ = new BehaviorSubject('a');
    const cluster = intercepted((request, next) =>
      token$.pipe(switchMap((token) => next(withToken(request, token)))),
    );
    edited().save();
    token$.next('b');
    expect(cluster.requests.map(({ verb }) => verb)).toEqual(['list', 'watch', 'patch']);
  });

  it('is refused when the server says so, whatever an interceptor answers', async () => {
    const cluster = intercepted(
      onWrites((response$) => response$.pipe(catchError(() => of(new HttpResponse({ body: {} }))))),
    );
    cluster.inject({ type: 'status', status: 403, verb: 'patch' });
    expect(await firstValueFrom(edited().save())).toMatchObject({ type: 'refused' });
  });

  it("does not go out with the next person's token", () => {
    const [identity, token$] = [signal('alice'), new Subject<string>()];
    const cluster = intercepted(
      (request, next) =>
        request.method === 'GET'
          ? next(request)
          : token$.pipe(switchMap((token) => next(withToken(request, token)))),
      { identity },
    );
    edited().save();
    identity.set('bob');
    token$.next('bob');
    expect(sent(cluster, 'patch')).toEqual([]);
  });
});

describe('provideKrm', () => {
  it('renews an expired sign-in once for five watches, and keeps the draft', () => {
    vi.useFakeTimers();
    const reauthenticate = vi.fn(() => timer(2000).pipe(tap(() => cluster.clearFaults())));
    const cluster = app({ reauthenticate });
    const editor = edited();
    const maps = use(() =>
      injectCollection(() => [...'abcd'].map((namespace) => ({ ...configMaps, namespace }))),
    );
    cluster.inject({ type: 'status', status: 401, count: Infinity });
    cluster.dropWatches('end');
    vi.advanceTimersByTime(10_000);
    expect([reauthenticate.mock.calls.length, cluster.openWatches, maps.live(), editor.canSave()]).toEqual([
      1,
      5,
      true,
      true,
    ]);
  });

  it.each([
    [{ proxy: '/k8s' }, ['/k8s', '/k8s']],
    [{ gateway: { url: '/stream', target: 'east' } }, ['/stream?target=east', '/stream?target=east']],
    [{ proxy: '/k8s', gateway: '/stream' }, ['/k8s', '/stream?version=v1']],
    [
      { proxy: '/k8s', gateway: '/stream', viaGateway: ({ resource }) => resource !== 'secrets' },
      ['/stream?version=v1', '/k8s'],
    ],
  ])('routes ConfigMaps and Secrets under %o', (options, expected) => {
    const urls = [];
    const transport = ({ url }) => (urls.push(/^\/[^/&]*/.exec(url)[0]), NEVER);
    TestBed.configureTestingModule({ providers: [provideKrm({ ...options, transport })] });
    use(() => injectCollection(() => [configMaps, { ...configMaps, resource: 'secrets' }]));
    expect(urls).toEqual(expected);
  });

  it('passes on the credentials that an interceptor asks for', () => {
    const fetch = vi.fn(() => new Promise<never>(() => undefined));
    const interceptor = (request, next) => next(request.clone({ withCredentials: true }));
    const providers = [
      provideKrm({ proxy: '/k8s', fetch }),
      provideHttpClient(withFetch(), withInterceptors([interceptor])),
    ];
    TestBed.configureTestingModule({ providers });
    watchMaps();
    expect(fetch.mock.calls).toMatchObject([
      [expect.any(String), { credentials: 'include', redirect: 'manual' }],
    ]);
  });
});
