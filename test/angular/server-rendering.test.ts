import '@angular/compiler';
import { provideHttpClient, withFetch } from '@angular/common/http';
import { Component, type Type } from '@angular/core';
import { FormField, form } from '@angular/forms/signals';
import { bootstrapApplication, provideClientHydration } from '@angular/platform-browser';
import { provideServerRendering, renderApplication } from '@angular/platform-server';
import { NEVER, delay, of, startWith } from 'rxjs';
import { expect, it } from 'vitest';
import {
  fieldSignal,
  injectCan,
  injectCollection,
  injectEditor,
  injectNewObject,
  injectQuery,
  provideKrm,
} from '../../src/angular/index.js';
import { krmRules } from '../../src/angular/signal-forms/index.js';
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

async function renderPage(options, page: Type<unknown> = Page) {
  const all = [
    provideServerRendering(),
    provideClientHydration(),
    provideHttpClient(withFetch()),
    provideKrm(options),
  ];
  const html = await renderApplication((context) => bootstrapApplication(page, { providers: all }, context), {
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

it('waits for a schema, a query and an answer about access, and renders forms', async () => {
  class FormPage {
    rows = injectQuery(injectCollection(() => configMaps));
    may = injectCan(() => ({ ...settings, verb: 'patch' }));
    editor = injectEditor<any>(() => settings, { schema: 'load' });
    fields = form(fieldSignal(this.editor, ['data'], { empty: { colour: '' } }), (path) =>
      krmRules(path, this.editor),
    );
    fresh = injectNewObject(() => configMaps, { apiVersion: 'v1', kind: 'ConfigMap', metadata: {} });
  }
  const template = `{{ rows.total() }} {{ may() }} {{ editor.status() }} {{ fresh.canSave() }}
    <input [formField]="fields.colour" />`;
  const page = Component({ selector: 'app-page', template, imports: [FormField] })(FormPage);

  const kind = { version: 'v1', kind: 'ConfigMap' };
  const answers = {
    openapi: {
      paths: { '/api/v1/configmaps': { get: { 'x-kubernetes-group-version-kind': kind } } },
      components: { schemas: { ConfigMap: { 'x-kubernetes-group-version-kind': [kind], properties: {} } } },
    },
    authorization: { status: { allowed: true } },
  };
  const cluster = start();
  // These answers come after the lists have ended.
  const transport = (request) => {
    const [, body] = Object.entries(answers).find(([word]) => request.url.includes(word)) ?? [];
    return body
      ? of({ status: 200, headers: {} }, JSON.stringify(body)).pipe(delay(50))
      : cluster.transport(request);
  };
  const { text } = await renderPage({ proxy: '/k8s', transport }, page);
  expect(text).toMatch(/^1 true ready true <input[^>]* value="blue"/);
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
