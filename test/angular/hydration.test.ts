// @vitest-environment jsdom
import { app, configMaps, settings, use } from './support/app.js';
import { PLATFORM_ID, TransferState, makeStateKey } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { expect, it, vi } from 'vitest';
import { injectCollection } from '../../src/angular/index.js';

/** A browser app that holds the state of a server render for alice, and whose own cluster is slow. */
function afterServerRender(user) {
  app({ identity: () => 'alice' }, [{ provide: PLATFORM_ID, useValue: 'server' }]);
  use(() => injectCollection(() => configMaps));
  const transferred = JSON.parse(TestBed.inject(TransferState).toJson());
  TestBed.resetTestingModule();

  vi.useFakeTimers();
  const cluster = app({ identity: () => user }, [], { latencyMs: 100 });
  for (const [key, value] of Object.entries(transferred))
    TestBed.inject(TransferState).set(makeStateKey<unknown>(key), value);
  return cluster;
}

it("shows the server's rows at once, and then the live ones", () => {
  afterServerRender('alice').patch(settings, { data: { colour: 'green' } });
  const maps = use(() => injectCollection<any>(() => configMaps));
  const shown = () => [maps.status(), maps.live(), maps.objects().map(({ data }) => data.colour)];
  expect(shown()).toEqual(['ready', false, ['blue']]);
  vi.advanceTimersByTime(300);
  expect(shown()).toEqual(['ready', true, ['green']]);
  expect(TestBed.inject(TransferState).isEmpty).toBe(true);
});

it("does not show one person's rows to another", () => {
  afterServerRender('bob');
  expect(use(() => injectCollection(() => configMaps)).objects()).toEqual([]);
});
