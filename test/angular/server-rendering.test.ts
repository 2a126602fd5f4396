import '@angular/compiler';
import { provideHttpClient, withFetch } from '@angular/common/http';
import { Component } from '@angular/core';
import { bootstrapApplication, provideClientHydration } from '@angular/platform-browser';
import { provideServerRendering, renderApplication } from '@angular/platform-server';
import { NEVER, startWith } from 'rxjs';
import { expect, it } from 'vitest';
import { injectCollection, injectEditor, provideKrm } from '../../src/angular/index.js';
import { fakeCluster } from '../../src/testing/index.js';
import { configMaps, objects, settings } from './support/cluster.js';

const secrets = { ...configMaps, resource: 'secrets' };
const password = btoa('correct horse');
const secret = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'login', namespace: 'app' },
  data: { password },
};

class Page {
  lists = injectCollection(() => [configMaps, secrets]);
  editor = injectEditor<any>(() => settings);
}
Component({
  selector: 'app-page',
  template: `{{ lists.status() }}:@for (each of lists.objects(); track each) { {{ each.metadata.name }} }
    {{ editor.draft()?.data.colour }}`,
})(Page);

async function renderPage(options) {
  const all = [
    provideServerRendering(),
    provideClientHydration(),
    provideHttpClient(withFetch()),
    provideKrm(options),
  ];
  const html = await renderApplication((context) => bootstrapApplication(Page, { providers: all }, context), {
    document: '<app-page></app-page>',
    url: 'http://localhost/',
    allowedHosts: ['localhost'],
  });
  const [, body, state = '{}'] =
    /<app-page[^>]*>(.*)<\/app-page>(?:.*application\/json">(.*)<\/script>)?/s.exec(html);
  return {
    html,
    state,
    text: body
      .replace(/<!--.*?-->/g, ' ')
      .replace(/\s+/g, ' ')
      .trim(),
  };
}

const start = () => fakeCluster({ objects: [...objects(), secret], latencyMs: 10 });

it('lists each scope once, watches nothing, and renders what it found', async () => {
  const { transport, ...cluster } = start();
  const requests = [];
  cluster.requests$.subscribe(({ verb, url }) => requests.push(`${verb} ${new URL(url).origin}`));
  const { text } = await renderPage({ proxy: '/k8s', transport });
  expect(text).toBe('ready: settings login blue');
  expect(requests).toEqual(Array(3).fill('list http://localhost'));
});

it('transfers what it listed, apart from Secrets and what the app excludes', async () => {
  const { transport } = start();
  const { html, state } = await renderPage({ proxy: '/k8s', transport });
  expect(state).toContain('small');
  expect(state).not.toContain('login');
  expect(html).not.toContain(password);
  expect((await renderPage({ proxy: '/k8s', transport, transfer: () => false })).state).not.toContain(
    'small',
  );
});

it('does not retry, so a failure does not hold up the page', async () => {
  const cluster = start();
  cluster.inject({ type: 'status', status: 503, count: Infinity });
  const { text } = await renderPage({ proxy: '/k8s', transport: cluster.transport });
  expect([text, cluster.requests.length]).toEqual(['failed:', 3]);
});

it("leaves a gateway's stream at its first snapshot", async () => {
  const frames = ['reset', 'synced'].map(
    (type, index) => `data: ${JSON.stringify({ seq: index + 1, type })}\n\n`,
  );
  const stream$ = NEVER.pipe(
    startWith({ status: 200, headers: { 'content-type': 'text/event-stream' } }, ...frames),
  );
  const { text } = await renderPage({ gateway: '/stream', transport: () => stream$ });
  expect(text).toBe('ready:');
});
