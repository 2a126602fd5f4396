import '@angular/compiler';
import {
  Component,
  ErrorHandler,
  createEnvironmentInjector,
  EnvironmentInjector,
  runInInjectionContext,
} from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { BrowserTestingModule, platformBrowserTesting } from '@angular/platform-browser/testing';
import { afterEach, vi } from 'vitest';
import { provideKrmTesting } from '../../../src/angular/index.js';
import { type FakeClusterOptions, fakeCluster } from '../../../src/testing/index.js';

export * from './cluster.js';
import { objects } from './cluster.js';

TestBed.initTestEnvironment(BrowserTestingModule, platformBrowserTesting());

const errors: unknown[] = [];
afterEach(() => {
  TestBed.resetTestingModule();
  vi.useRealTimers();
  vi.restoreAllMocks();
  const [first] = errors.splice(0);
  if (first) throw first;
});

/** An app on a fake cluster. An error that reaches Angular's handler fails the test. */
export function app(options = {}, providers: any[] = [], clusterOptions: FakeClusterOptions = {}) {
  const cluster = fakeCluster({ objects: objects(), ...clusterOptions });
  const handler = { provide: ErrorHandler, useValue: { handleError: (error) => errors.push(error) } };
  TestBed.configureTestingModule({ providers: [provideKrmTesting(cluster, options), handler, ...providers] });
  return cluster;
}

/** Runs `make` as a service's constructor would, then the effects. */
export function use<T extends object>(make: () => T): T & { destroy(): void } {
  const injector = createEnvironmentInjector([], TestBed.inject(EnvironmentInjector));
  const made = runInInjectionContext(injector, make);
  TestBed.tick();
  return Object.assign(made, { destroy: () => injector.destroy() });
}

/** Renders an OnPush component whose fields are those that `make` returns. */
export async function render<T extends object>(template: string, make: () => T, imports: any[] = []) {
  class Page {
    constructor() {
      Object.assign(this, make());
    }
  }
  const fixture = TestBed.createComponent(Component({ template, imports, changeDetection: 0 })(Page));
  fixture.autoDetectChanges();
  await fixture.whenStable();
  const element: HTMLElement = fixture.nativeElement;
  return {
    ...(fixture.componentInstance as T),
    element,
    settled: () => fixture.whenStable(),
    destroy: () => fixture.destroy(),
    inputs: (selector = 'input') => [...element.querySelectorAll<HTMLInputElement>(selector)],
  };
}

/** Replaces an input's text as a person would. */
export function type(input: HTMLInputElement, text: string) {
  input.focus();
  input.value = text;
  input.dispatchEvent(new Event('input'));
}
