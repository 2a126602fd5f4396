import { app, configMap, configMaps, render, settings } from './app.js';
import { ApplicationRef, NgZone, afterEveryRender, signal } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { expect, it, vi } from 'vitest';
import { injectCollection, injectEditor } from '../../../src/angular/index.js';

/** What must hold under each way of detecting changes. */
export function testRendering(provider) {
  const outside = (work) => TestBed.inject(NgZone).runOutsideAngular(work);
  const until = (check) => outside(() => vi.waitFor(check, { timeout: 60_000, interval: 5 }));

  it('becomes stable at the first snapshot, and stays so while the watch is open', async () => {
    const cluster = app({ batchMs: 16 }, [provider], { latencyMs: 20 });
    const page = await render('{{ maps.status() }} {{ maps.objects().length }}', () => ({
      maps: injectCollection(() => configMaps),
    }));
    expect([page.element.textContent, cluster.openWatches]).toEqual(['ready 1', 1]);
    expect(TestBed.inject(NgZone).hasPendingMacrotasks).toBe(false);
  });

  it('becomes stable when the server cannot be reached', async () => {
    app({}, [provider]).inject({ type: 'lost-request', count: Infinity });
    const page = await render('{{ maps.status() }}', () => ({ maps: injectCollection(() => configMaps) }));
    expect([page.element.textContent, page.maps.live()]).toEqual(['loading', false]);
  });

  it('renders an OnPush view once for a burst of events from outside the zone', async () => {
    const cluster = app({}, [provider]);
    let ticks = 0;
    const page = await render('{{ maps.objects().length }} {{ plain() }}', () => {
      afterEveryRender(() => ticks++);
      return { maps: injectCollection(() => configMaps), plain: signal('a') };
    });
    const texts = [];
    new MutationObserver((records) => texts.push(...records.map(({ oldValue }) => oldValue))).observe(
      page.element,
      { subtree: true, characterDataOldValue: true },
    );
    const ticksFor = async (change, text) => {
      ticks = 0;
      outside(change);
      await until(() => expect(page.element.textContent).toBe(text));
      await page.settled();
      return ticks;
    };
    const burst = () => Array.from({ length: 50 }, (_, index) => cluster.create(configMap(`map-${index}`)));
    // Under zone.js Angular follows any such tick with another, so the measure is one plain signal.
    expect(await ticksFor(burst, '51 a')).toBe(await ticksFor(() => page.plain.set('b'), '51 b'));
    expect(texts).toEqual(['1 a', '51 a']);
  });

  it('leaves no timer in the zone after a save, a reconnect or a destroy that began there', async () => {
    const cluster = app({}, [provider]);
    const zone = TestBed.inject(NgZone);
    const page = await render('{{ editor.status() }}', () => ({
      editor: injectEditor<any>(() => settings),
      maps: injectCollection(() => configMaps),
    }));
    cluster.holdEvents();
    zone.run(() => {
      page.editor.set(['data', 'colour'], 'red');
      page.editor.save();
      page.maps.scopes()[0].store.reconnect();
      page.destroy();
    });
    await TestBed.inject(ApplicationRef).whenStable();
    expect([page.editor.editor().state.phase, cluster.openWatches]).toEqual(['awaiting-echo', 2]);
  });
}
