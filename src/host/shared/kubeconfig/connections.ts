import type { Agent } from 'node:http';
import type { Connection } from '../server-upstream.js';
import type { Certificates } from './cluster.js';
import type { Credentials } from './credentials.js';

// Loading reads files and may run a failing plugin, which is too slow for every request of a burst.
const RELOAD_MS = 1000;

// A load that has not ended by then holds up no further request.
const STUCK_MS = 60_000;

/** Follows credentials as they rotate, and keeps one pool of sockets for as long as the certificates last. */
export function connections(
  load: () => Promise<Credentials & Certificates>,
  createAgent: (certificates: Certificates) => Promise<Agent>,
): () => Promise<Connection> {
  let pool: { agent: Agent; certificates: string } | undefined;
  let latest: Promise<Connection> | undefined;
  let expiresAt = 0;

  async function reload(): Promise<Connection> {
    const { ca, cert, key, authorization, forget } = await load();
    const certificates = [ca, cert, key].join();
    if (pool?.certificates !== certificates) {
      const agent = await createAgent({ ca, cert, key });
      if (pool) retire(pool.agent);
      pool = { agent, certificates };
    }
    const onUnauthorized = (): void => {
      if (forget?.()) expiresAt = 0;
    };
    return { agent: pool.agent, headers: authorization ? { authorization } : {}, onUnauthorized };
  }

  return () => {
    if (latest && performance.now() < expiresAt) return latest;
    expiresAt = performance.now() + STUCK_MS;
    return (latest = reload().finally(() => (expiresAt = performance.now() + RELOAD_MS)));
  };
}

/** Closes a pool's idle sockets, and the others as their requests end. */
function retire(agent: Agent): void {
  Object.assign(agent, { keepAlive: false });
  for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
}
