import express from 'express';
import { createServer } from 'node:http';
import type { Page } from 'playwright-core';
import { createGateway, createHostProxy, fetchUpstream } from '../../../src/host/index.js';
import { fakeCluster } from '../../../src/testing/index.js';
import { listen } from '../../host/support/loopback.js';
import { PAGE_FOLDER, editorPage } from './editor-page.js';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export const SETTINGS = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'default', name: 'settings', annotations: { owner: 'web', [LAST_APPLIED]: '{}' } },
  data: { colour: 'blue', size: 'small' },
};

/**
 * Serves the page, our proxy and our gateway over an in-memory cluster, and opens the page with a query.
 * An hour's `echoWaitMs` keeps the page's timer out of every test that does not ask for it.
 * HOST in the query stands for this server's own address.
 */
export async function editorRig(
  page: Page,
  query,
  { objects = [SETTINGS] as any[], base = '', live = true } = {},
) {
  const cluster = fakeCluster({ objects });
  const rules = {
    upstream: fetchUpstream(cluster.fetch),
    actAs: 'host' as const,
    authenticate: () => ({ user: 'alice' }),
    authorize: () => true,
    onError: () => undefined,
  };
  const app = express().use(
    createHostProxy({ ...rules, path: `${base}/k8s` }),
    createGateway({
      ...rules,
      path: `${base}/resource-stream/v1`,
      resources: [{ resource: 'secrets' }],
      editing: true,
    }),
    express.static(PAGE_FOLDER),
  );
  const origin = await listen(createServer(app));
  const ui = editorPage(page);
  const search = new URLSearchParams({ echoWaitMs: '3600000', ...query }).toString();
  await page.goto(`${origin}/?${search.replace('HOST', new URL(origin).host)}`);
  if (live) await ui.is('Live');
  cluster.clearRequests();

  /** Holds the browser's next matching request, until `release` lets it go. */
  async function hold(matches: (method: string, url: URL) => boolean) {
    let arrived, release, taken;
    const held = new Promise((resolve) => (arrived = resolve));
    const released = new Promise((resolve) => (release = resolve));
    await page.route('**/k8s/**', async (route) => {
      if (!taken && matches(route.request().method(), new URL(route.request().url()))) {
        taken = true;
        arrived();
        await released;
      }
      await route.fallback();
    });
    return { held, release };
  }

  return {
    ...ui,
    origin,
    cluster,
    stored: () => cluster.get<any>(objects[0]),
    /** Somebody else writes. */
    theyPatch: (patch) => cluster.patch<any>(objects[0], patch),
    /** The reads and writes of single objects since the page opened, such as `patch 409`. */
    calls: () =>
      cluster.requests
        .filter(({ verb }) => ['get', 'patch'].includes(verb))
        .map(({ verb, status }) => `${verb} ${status}`),
    holdPatch: () => hold((method) => method === 'PATCH'),
    holdRead: () => hold((method, url) => method === 'GET' && url.pathname.endsWith('/settings')),
    holdWatch: () => hold((_, url) => url.searchParams.has('watch')),
  };
}
