// @vitest-environment jsdom
import 'zone.js/node';
import { app, settings, use } from './support/app.js';
import { testRendering } from './support/rendering.js';
import { NgZone, provideZoneChangeDetection } from '@angular/core';
import { firstValueFrom, map } from 'rxjs';
import { expect, it } from 'vitest';
import { injectEditor } from '../../src/angular/index.js';

testRendering(provideZoneChangeDetection());

it("gives a save's outcome inside the zone, and states outside it", async () => {
  const cluster = app({}, [provideZoneChangeDetection()]);
  const editor = use(() => injectEditor<any>(() => settings));
  const states = new Set();
  editor.state$.subscribe(() => states.add(NgZone.isInAngularZone()));
  cluster.setLatency(10);
  editor.set(['data', 'colour'], 'red');
  const outcome = await firstValueFrom(editor.save().pipe(map(() => NgZone.isInAngularZone())));
  expect([outcome, [...states]]).toEqual([true, [false]]);
});
