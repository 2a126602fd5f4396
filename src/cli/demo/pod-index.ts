import type { FakeCluster } from '../../testing/fake-cluster.js';
import { type Pod, isReady, ownerOf } from './workloads.js';

/** The demo's Pods by UID, kept up to date from each write. A tick cannot afford to list or scan 100,000 of them. */
export class PodIndex {
  /** Those of ReplicaSets. */
  readonly owned = new Map<string, Pod>();
  /** All others, in the order of their creation. */
  readonly loose = new Map<string, Pod>();
  /** The loose ones that are not ready. */
  readonly waiting = new Map<string, Pod>();
  #turn = this.loose.values();

  /** It must be made before the first Pod. */
  constructor(cluster: FakeCluster) {
    cluster.writes$.subscribe(({ before, after }) => {
      const { kind, metadata } = after ?? before ?? {};
      if (kind === 'Pod' && metadata) this.#file(metadata.uid, after as Pod | undefined);
    });
  }

  /** The next loose Pods, taking turns. There are fewer at the end of a round. */
  nextLoose(count: number): Pod[] {
    const pods = take(this.#turn, count);
    if (pods.length > 0) return pods;
    this.#turn = this.loose.values();
    return take(this.#turn, count);
  }

  #file(uid: string, pod: Pod | undefined): void {
    const isOwned = pod && ownerOf(pod, 'ReplicaSet') !== undefined;
    const put = (map: Map<string, Pod>, belongs: boolean | undefined): unknown =>
      pod && belongs ? map.set(uid, pod) : map.delete(uid);
    put(this.owned, isOwned);
    put(this.loose, !isOwned);
    put(this.waiting, pod && !isOwned && !isReady(pod));
  }
}

/** The next items of an iterator, which can go on from there. */
export function take<Item>(items: Iterator<Item>, count: number): Item[] {
  const taken: Item[] = [];
  while (taken.length < count) {
    const next = items.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}
