import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import type { Connection } from './server-upstream.js';

// Loading reads files and may run a plugin, which is too slow for every request of a burst.
const RELOAD_MS = 1000;

// A plugin that has not answered by then is run again.
const STUCK_MS = 60_000;

/** Follows credentials as they rotate, and keeps one pool of sockets for as long as the certificates last. */
export function connections(load: () => Promise<RequestOptions>): () => Promise<Connection> {
  let pool: { agent: Agent; certificates: string } | undefined;
  let latest: Promise<Connection> | undefined;
  let expiresAt = 0;

  async function reload(): Promise<Connection> {
    const { agent, ca, cert, key, auth, headers = {} } = await load();
    const certificates = [ca, cert, key].map(String).join();
    if (pool?.certificates !== certificates) {
      if (pool) retire(pool.agent);
      pool = { agent: Object.assign(agent as Agent, { keepAlive: true }), certificates };
    }
    const own = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), String(value).trim()]);
    if (auth) own.push(['authorization', `Basic ${Buffer.from(auth).toString('base64')}`]);
    return { agent: pool.agent, headers: Object.fromEntries(own) as Record<string, string> };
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
