import { BehaviorSubject, concatMap, defer, delay, first, firstValueFrom, map, switchMap, timer } from 'rxjs';
import { expect, onTestFinished } from 'vitest';
import { serverUpstream } from '../../../src/host/index.js';
import {
  LiveResourceStore,
  conditionalEditors,
  consolePolicy,
  fetchTransport,
  nativeSource,
} from '../../../src/index.js';
import { serveProxy } from '../../host/support/loopback.js';
import { eventually, sharedCluster } from './cluster.js';
import { live } from './gateway.js';

export const cluster = sharedCluster();

/** A page reaches the API server itself, or through the host proxy. */
export const ROUTES = ['directly', 'through the proxy'];

export const CONFIGMAPS = { version: 'v1', resource: 'configmaps' };
export const SECRETS = { version: 'v1', resource: 'secrets' };
export const DEPLOYMENTS = { group: 'apps', version: 'v1', resource: 'deployments' };

export const collectionOf = ({ group = '', version, resource, namespace = '' }) =>
  `${group ? `/apis/${group}` : '/api'}/${version}${namespace && `/namespaces/${namespace}`}/${resource}`;

export const deployment = (containers: object[] = [{ name: 'app', image: 'app:1' }]) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec: {
    selector: { matchLabels: { app: 'web' } },
    template: { metadata: { labels: { app: 'web' } }, spec: { containers } },
  },
});

/** Installs a custom resource with a status subresource, whose spec may hold anything beside `properties`. */
export async function installGadgets(properties = {}) {
  const group = `${await cluster.namespace()}.example.com`;
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const openAPIV3Schema = { type: 'object', properties: { spec: { ...open, properties }, status: open } };
  await cluster.post('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: `gadgets.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { plural: 'gadgets', kind: 'Gadget' },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          subresources: { status: {} },
          schema: { openAPIV3Schema },
        },
      ],
    },
  });
  const type = { group, version: 'v1', resource: 'gadgets' };
  await eventually(() => cluster.get(collectionOf(type)));
  const gadget = (spec) => ({ apiVersion: `${group}/v1`, kind: 'Gadget', metadata: { name: 'g' }, spec });
  return { type, gadget };
}

async function hostProxy() {
  const { url } = await serveProxy({
    upstream: serverUpstream({ url: cluster.url, ca: cluster.ca, token: cluster.tokens.admin }),
    actAs: 'host',
    authenticate: () => ({ user: 'alice' }),
    authorize: () => true,
    resources: [{ group: '*', resource: '*' }, { resource: 'secrets' }],
    allowJsonPatch: true,
    allowCreate: true,
    allowDelete: true,
    onError: () => undefined,
  });
  return `${url}/k8s`;
}

/**
 * A source in a new namespace. Each request, and each piece of its answer, takes `oneWayMs` longer.
 * `link.beforeWrite` runs once, between the capture of the next write and its request. `link.holdEvents()`
 * holds the watch back until the function that it returns is called.
 */
export async function connect(type, { route = ROUTES[0], oneWayMs = 0 } = {}) {
  const scope = { namespace: await cluster.namespace(), ...type };
  const direct = route === ROUTES[0];
  const send = fetchTransport(direct ? cluster.fetchAs() : undefined);
  const held$ = new BehaviorSubject(false);
  const holdEvents = () => {
    held$.next(true);
    return () => held$.next(false);
  };
  const whenReleased = (piece) =>
    held$.pipe(
      first((held) => !held),
      map(() => piece),
    );
  const answerTo = (request) =>
    request.kind === 'watch' ? send(request).pipe(concatMap(whenReleased)) : send(request);
  const link = { writes: [], beforeWrite: undefined, holdEvents };
  const transport = (request) =>
    defer(async () => {
      if (request.kind !== 'write') return;
      const { beforeWrite } = link;
      link.beforeWrite = undefined;
      link.writes.push(request);
      await beforeWrite?.();
    }).pipe(
      switchMap(() => timer(oneWayMs)),
      switchMap(() => answerTo(request).pipe(delay(oneWayMs))),
    );
  const source = nativeSource<any>({ proxy: direct ? cluster.url : await hostProxy(), scope, transport });
  return { source, link, collection: collectionOf(scope) };
}

/** Creates an object and opens it under `consolePolicy`. */
export async function openConsole(type, manifest, { route, oneWayMs, ...options }: any = {}) {
  const { source, link, collection } = await connect(type, { route, oneWayMs });
  const created = await cluster.post(collection, manifest);
  const store = new LiveResourceStore(source);
  onTestFinished(() => store.close());
  await live(store);
  const editors = conditionalEditors<any>(store, { policy: consolePolicy, ...options });
  const editor = editors.open(created);
  const path = `${collection}/${created.metadata.name}`;
  return {
    store,
    editors,
    editor,
    link,
    collection,
    path,
    stored: () => cluster.get(path),
    /** Presses Save once, waits until that has settled, and gives the outcome's type. */
    async press() {
      const { type } = await firstValueFrom(editor.save());
      await eventually(() => expect(editor.state.phase).toBe('idle'));
      return type;
    },
  };
}
