import type { UpgradeHandler } from '../host/adapters/upgrade.js';
import { createGateway } from '../host/gateway/gateway.js';
import { createHostProxy } from '../host/proxy/host-proxy.js';
import type { AuditEvent, HostOptions } from '../host/shared/options.js';
import { oneLine } from '../api/kubernetes/status.js';
import { formatPath } from '../json/path.js';
import type { ServeOptions } from './arguments.js';
import { startDemo } from './demo/demo.js';
import { rootCause } from './explain.js';
import { type RunningServer, listenOnLoopback } from './loopback-server.js';
import { reachCluster } from './real-cluster.js';
import { staticFiles } from './static-files.js';

/** Starts the development server. `log` gets one line for each write and each failure. */
export async function serve(options: ServeOptions, log: (line: string) => void): Promise<RunningServer> {
  const { cluster } = options;
  const files = options.www === undefined ? undefined : await staticFiles(options.www);
  const { upstream, controls, stop } =
    cluster.type === 'demo'
      ? startDemo(cluster.pods)
      : { upstream: await reachCluster(cluster.file, cluster.context), controls: undefined, stop: undefined };

  // There is one person, who has the kubeconfig's rights, so every decision is left to the cluster's RBAC.
  const rules: HostOptions = {
    actAs: 'host',
    authenticate: () => ({ user: 'developer' }),
    authorize: () => true,
    maxStreamsPerIdentity: 1000,
    audit: (event) => log(describeWrite(event)),
    onError: (error) => log(error.cause ? `${error.message} ${rootCause(error)}` : error.message),
  };
  const proxy = createHostProxy({
    ...rules,
    upstream,
    resources: [{ group: '*', resource: '*' }, ...(options.nativeSecrets ? [{ resource: 'secrets' }] : [])],
    allowCreate: true,
    allowDelete: true,
    allowJsonPatch: true,
    allowSelfReviews: true,
    subresources: ['pods/log', '*/scale'],
  });
  const gateway = createGateway({
    ...rules,
    upstream,
    resources: 'any',
    sharedWatches: true,
    editing: true,
    singleUser: true,
    writeOnlySecrets: true,
  });
  const handlers = [proxy, gateway, controls, files].filter((handler) => handler !== undefined);
  const upgrade: UpgradeHandler = (request, socket, head) =>
    proxy.upgrade(request, socket, head, () => gateway.upgrade(request, socket, head));

  try {
    const { url, close } = await listenOnLoopback(options.port, handlers, upgrade);
    return { url, close: () => close().finally(stop) };
  } catch (error) {
    stop?.();
    throw error;
  }
}

function describeWrite({ verb, scope, subresource, paths, dryRun, outcome, httpStatus }: AuditEvent): string {
  const object = [scope.namespace, scope.name].filter(Boolean).join('/');
  const fields = paths.slice(0, 5).map(formatPath).join(', ') + (paths.length > 5 ? ', ...' : '');
  const parts = [
    verb,
    subresource ? `${scope.resource}/${subresource}` : scope.resource,
    object,
    fields && `(${fields})`,
    dryRun && 'as a dry run',
  ];
  return `${oneLine(parts.filter(Boolean).join(' '))}: ${outcome}, HTTP ${httpStatus}`;
}
