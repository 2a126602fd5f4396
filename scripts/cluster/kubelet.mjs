import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { ContainerLog } from './container-log.mjs';
import { httpsFetch } from './https-fetch.mjs';

const NODE = 'stand-in';
const SYNC_MS = 200;

/**
 * Plays the scheduler and one node for a cluster from `startCluster`, until `stop()`. It runs no program: it binds
 * every Pod that has no node, reports it ready, removes it once it is deleted, and serves the logs that a test writes.
 * A Pod for which `mayStart(pod)` is false stays Pending. Where a method takes `container`, the default is the first.
 */
export async function startKubelet(info, { mayStart = () => true } = {}) {
  const send = sender(info);
  /** Each container's runs, oldest first, by `uid/container`. */
  const runs = new Map();
  const uids = new Map();

  const runsOf = ({ metadata, spec }, container = spec.containers[0].name) => {
    const key = `${metadata.uid}/${container}`;
    uids.set(`${metadata.namespace}/${metadata.name}`, metadata.uid);
    if (!runs.has(key)) runs.set(key, [{ log: new ContainerLog() }]);
    return runs.get(key);
  };
  const report = (pod) => send('PATCH', `${pathOf(pod)}/status`, { status: podStatus(pod, runsOf) });

  async function syncPod(pod) {
    const { metadata, spec, status } = pod;
    if (metadata.deletionTimestamp && spec.nodeName === NODE) {
      await send('DELETE', pathOf(pod), { gracePeriodSeconds: 0, preconditions: { uid: metadata.uid } });
      for (const { name } of spec.containers) runsOf(pod, name).at(-1).log.end();
    } else if (status.phase === 'Pending' && (spec.nodeName ?? NODE) === NODE && mayStart(pod)) {
      const binding = { metadata: { name: metadata.name }, target: { name: NODE } };
      if (!spec.nodeName) await send('POST', `${pathOf(pod)}/binding`, binding);
      await report(pod);
    }
  }

  // The API server does not check a kubelet's certificate, so its own will do.
  const certs = join(dirname(info.kubeconfigs.admin), 'certs');
  const tls = { cert: info.ca, key: readFileSync(join(certs, 'apiserver.key')) };
  const server = createServer(tls, (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'https://127.0.0.1');
    const [, , namespace, name, container] = pathname.split('/');
    const all = runs.get(`${uids.get(`${namespace}/${name}`)}/${container}`);
    const run = all?.at(searchParams.get('previous') === 'true' ? -2 : -1);
    if (run) run.log.serve(searchParams, response);
    else response.writeHead(400).end(`container "${container}" in pod "${name}" has no such log`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await send('POST', '/api/v1/nodes', {
    metadata: { name: NODE },
    status: {
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      daemonEndpoints: { kubeletEndpoint: { Port: server.address().port } },
      conditions: [{ type: 'Ready', status: 'True' }],
    },
  });
  // Admission taints a new node as not ready, and the controller that would lift that does not run.
  await send('PATCH', `/api/v1/nodes/${NODE}`, { spec: { taints: null } });

  let running = true;
  const syncing = (async () => {
    while (running) {
      // A Pod may go, or the API server restart, at any moment. The next round tries again.
      await send('GET', '/api/v1/pods')
        .then(({ items }) => Promise.allSettled(items.map(syncPod)))
        .catch(() => undefined);
      await delay(SYNC_MS);
    }
  })();

  return {
    /** The `ContainerLog` of a container's latest run. */
    log: (pod, container) => runsOf(pod, container).at(-1).log,
    async exit(pod, exitCode, container) {
      const run = Object.assign(runsOf(pod, container).at(-1), { exitCode });
      await report(pod);
      run.log.end();
    },
    /** Has a container exit, if it has not, and start again. */
    async restart(pod, container) {
      const all = runsOf(pod, container);
      const last = all.at(-1);
      last.exitCode ??= 1;
      all.push({ log: new ContainerLog() });
      await report(pod);
      last.log.end();
    },
    async stop() {
      running = false;
      await syncing;
      server.close().closeAllConnections();
    },
  };
}

function podStatus(pod, runsOf) {
  const stateOf = ({ exitCode }) => (exitCode === undefined ? { running: {} } : { terminated: { exitCode } });
  const containerStatuses = pod.spec.containers.map(({ name, image }) => {
    const all = runsOf(pod, name);
    const [state, lastState] = [stateOf(all.at(-1)), all.length > 1 ? stateOf(all.at(-2)) : {}];
    return {
      name,
      image,
      imageID: '',
      ready: 'running' in state,
      restartCount: all.length - 1,
      state,
      lastState,
    };
  });
  const status = containerStatuses.every(({ ready }) => ready) ? 'True' : 'False';
  const conditions = [{ type: 'Ready', status, lastTransitionTime: new Date().toISOString() }];
  return { phase: 'Running', conditions, containerStatuses };
}

function pathOf({ metadata }) {
  return `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
}

function sender({ url, ca, tokens }) {
  const fetch = httpsFetch({ url, ca, token: tokens.admin });
  return async (method, path, body) => {
    const headers = {
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
    };
    const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.json();
  };
}
