// @vitest-environment jsdom
import { app, configMap, configMaps, names, sent, settings, use } from './support/app.js';
import { Component, signal } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { Router, provideRouter } from '@angular/router';
import { RouterTestingHarness } from '@angular/router/testing';
import { firstValueFrom } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { injectCollection, injectEditor, injectKrm, leavePageGuard } from '../../src/angular/index.js';
import { LiveResourceStore } from '../../src/index.js';

const open = (scope = settings) => use(() => injectEditor<any>(() => scope));
const colour = ['data', 'colour'];

describe('injectEditor', () => {
  it('edits and saves', async () => {
    const cluster = app();
    const editor = open();
    const outcomes = [];
    editor.outcome$.subscribe(({ type }) => outcomes.push(type));
    editor.set(colour, 'red');
    expect([editor.draft().data.colour, editor.server().data.colour]).toEqual(['red', 'blue']);
    expect([editor.canSave(), editor.unsaved(), editor.changes().length]).toEqual([true, true, 1]);
    expect(await firstValueFrom(editor.save())).toMatchObject({ type: 'saved' });
    expect([cluster.get<any>(settings).data.colour, editor.unsaved(), outcomes]).toEqual([
      'red',
      false,
      ['saved'],
    ]);
  });

  it('tells loading, not found, deleted and replaced apart', () => {
    vi.useFakeTimers();
    const cluster = app({}, [], { latencyMs: 10 });
    const late = { ...configMaps, name: 'late' };
    const editor = open(late);
    const seen = [];
    editor.status$.subscribe((status) => seen.push(status));
    const steps = [
      () => undefined,
      () => cluster.create(configMap('late')),
      () => (editor.set(colour, 'red'), cluster.delete(late)),
      () => cluster.create(configMap('late', { colour: 'new' })),
    ];
    for (const step of steps) {
      step();
      vi.advanceTimersByTime(100);
    }
    expect(editor.draft().data).toEqual({ colour: 'red' });
    editor.openReplacement();
    expect(seen).toEqual(['loading', 'not-found', 'ready', 'deleted', 'replaced', 'ready']);
    expect([editor.draft().data, use(injectKrm).unsaved()]).toEqual([{ colour: 'new' }, []]);
  });

  it('tells forbidden from failed, and has no draft to edit or save in either', async () => {
    app({}, [], { authorize: () => false });
    const [forbidden, nameless] = [open(), open(configMaps as never)];
    expect([forbidden.status(), forbidden.error().code]).toEqual(['forbidden', 'FORBIDDEN']);
    expect([nameless.status(), nameless.error().message]).toEqual([
      'failed',
      expect.stringMatching(/with a name/),
    ]);
    expect(() => forbidden.set(colour, 'red')).toThrow(/status is 'forbidden'/);
    expect(forbidden.isEditable(colour)).toBe(false);
    expect(await firstValueFrom(forbidden.save())).toEqual({ type: 'unavailable' });
  });

  it('keeps the draft in view when the watch stops for good', () => {
    const cluster = app({ maxRetries: 0 });
    const editor = open();
    editor.set(colour, 'red');
    cluster.dropWatches();
    expect([editor.status(), editor.connection().status, editor.canSave()]).toEqual([
      'ready',
      'terminal',
      false,
    ]);
    editor.reconnect();
    expect([editor.error(), editor.canSave()]).toEqual([undefined, true]);
  });

  it('keeps a draft after its component has gone, and reconciles it', () => {
    vi.useFakeTimers();
    const cluster = app();
    const first = open();
    first.set(colour, 'red');
    first.destroy();
    vi.advanceTimersByTime(3_600_000);
    cluster.patch(settings, { data: { size: 'large' } });
    expect(use(injectKrm).unsaved()).toEqual([settings]);

    const second = open();
    expect(second.draft().data).toEqual({ colour: 'red', size: 'large' });
    second.discard();
    second.destroy();
    vi.advanceTimersByTime(5000);
    expect(cluster.openWatches).toBe(0);
  });

  it('shows the recovery copy to a person who returns after a replacement', () => {
    const cluster = app();
    const first = open();
    first.set(colour, 'red');
    first.destroy();
    cluster.recreate(settings);
    const second = open();
    expect([second.status(), second.draft().data.colour]).toEqual(['replaced', 'red']);
  });

  it('takes its options from the scope', () => {
    app({ editor: ({ name }) => ({ policy: { isEditable: () => name !== 'settings' } }) }).create(
      configMap('b'),
    );
    expect([open(), open({ ...settings, name: 'b' })].map((each) => each.isEditable(colour))).toEqual([
      false,
      true,
    ]);
  });
});

describe('a change of identity', () => {
  it('clears every signal before any effect runs, and closes every store', () => {
    const identity = signal<string | null>('alice');
    const cluster = app({ identity });
    const [editor, maps, krm] = [open(), use(() => injectCollection(() => configMaps)), use(injectKrm)];
    editor.set(colour, 'red');
    const store = maps.scopes()[0].store;

    identity.set('bob');
    expect([editor.draft(), maps.objects(), krm.unsaved()]).toEqual([undefined, [], []]);
    TestBed.tick();
    expect([store.connection.status, cluster.openWatches]).toEqual(['closed', 2]);
    expect([editor.draft().data.colour, names(maps.objects())]).toEqual(['blue', ['settings']]);

    identity.set(null);
    TestBed.tick();
    expect([editor.status(), maps.status(), cluster.openWatches]).toEqual(['idle', 'idle', 0]);
    expect(() => krm.source(configMaps)).toThrow(/Nobody is signed in/);
  });

  it("never sends one person's draft or request as the next person", () => {
    const identity = signal('alice');
    const cluster = app({ identity, maxRetries: 0 });
    const editor = open();
    editor.set(colour, 'red');
    const [held, source] = [editor.editor(), use(injectKrm).source(configMaps)];
    cluster.clearRequests();
    identity.set('bob');
    editor.save();
    held.save();
    expect(new LiveResourceStore(source).connection.status).toBe('terminal');
    expect(cluster.requests).toEqual([]);
  });

  it('closes everything with the app', () => {
    const cluster = app();
    open().set(colour, 'red');
    TestBed.resetTestingModule();
    expect([sent(cluster, 'watch').length, cluster.openWatches]).toEqual([1, 0]);
  });
});

describe('leaving', () => {
  const unloadIsQueried = () => {
    TestBed.tick();
    return !window.dispatchEvent(new Event('beforeunload', { cancelable: true }));
  };

  it.each([true, false])(
    'with warnOnUnload %s, the browser asks only while a draft is unsaved',
    (warnOnUnload) => {
      app({ warnOnUnload });
      const editor = open();
      const before = unloadIsQueried();
      editor.set(colour, 'red');
      const during = unloadIsQueried();
      editor.save();
      expect([before, during, unloadIsQueried()]).toEqual([false, warnOnUnload, false]);
    },
  );

  it('the browser does not ask a page that leaves right after a save, a discard or a sign-out', () => {
    const identity = signal<string | null>('alice');
    app({ identity });
    const editor = open();
    const asked = [() => editor.save(), () => editor.discard(), () => identity.set(null)].map(
      (end, index) => {
        editor.set(colour, `shade ${index}`);
        TestBed.tick();
        end();
        return !window.dispatchEvent(new Event('beforeunload', { cancelable: true }));
      },
    );
    expect(asked).toEqual([false, false, false]);
  });

  it('the route guard asks only about unsaved edits, and obeys the answer', async () => {
    class Page {
      editor = injectEditor<any>(() => settings);
    }
    const canDeactivate = [leavePageGuard((page: Page) => page.editor)];
    const routes = [
      { path: 'edit', component: Component({ template: '' })(Page), canDeactivate },
      { path: 'away', children: [] },
    ];
    app({}, [provideRouter(routes)]);
    const confirm = vi.spyOn(window, 'confirm').mockReturnValueOnce(false).mockReturnValueOnce(true);
    const harness = await RouterTestingHarness.create('/edit');
    const leave = () => TestBed.inject(Router).navigateByUrl('/away');
    expect(await leave()).toBe(true);
    (await harness.navigateByUrl('/edit', Page)).editor.set(colour, 'red');
    expect([await leave(), await leave(), confirm.mock.calls.length]).toEqual([false, true, 2]);
    expect((await harness.navigateByUrl('/edit', Page)).editor.draft().data.colour).toBe('red');
  });
});
