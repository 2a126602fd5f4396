import { interval } from 'rxjs';
import type { HostHandler } from '../../host/shared/options.js';
import { type Upstream, fetchUpstream } from '../../host/shared/upstream.js';
import { type FakeCluster, fakeCluster } from '../../testing/fake-cluster.js';
import { demoActions } from './actions.js';
import { admitDeployments } from './admission.js';
import { runControllers } from './controllers.js';
import { demoControls } from './controls.js';
import { demoObjects, loosePod } from './objects.js';
import { PodIndex } from './pod-index.js';

/** An in-memory cluster whose controllers are running. */
export interface Demo {
  readonly cluster: FakeCluster;
  readonly upstream: Upstream;
  readonly controls: HostHandler;
  readonly stop: () => void;
}

const TICK_MS = 1000;

/** Starts the demo cluster, with this many Pods beside those of its Deployments. */
export function startDemo(pods: number): Demo {
  const cluster = fakeCluster({
    resources: [{ group: 'example.com', version: 'v1', resource: 'caches', kind: 'Cache' }],
    objects: demoObjects(),
    admit: admitDeployments,
    // A paged list of a large demo needs the history to last until its last page.
    historyLimit: Math.max(5000, pods),
  });
  const index = new PodIndex(cluster);
  // One round starts the Deployments' Pods, and the next finds them ready.
  runControllers(cluster, index, 0);
  runControllers(cluster, index, 0);
  for (let count = 0; count < pods; count++) cluster.create(loosePod(count));
  const ticks = interval(TICK_MS).subscribe((count) => runControllers(cluster, index, count + 1));
  return {
    cluster,
    upstream: fetchUpstream(cluster.fetch),
    controls: demoControls(demoActions(cluster)),
    stop: () => ticks.unsubscribe(),
  };
}
