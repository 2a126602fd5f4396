import { invalidOption } from '../option-checks.js';

/** The optional peer. It parses YAML, tunnels through proxies and refreshes an `auth-provider`'s token. */
export type Client = typeof import('@kubernetes/client-node');

/** Loads the peer, or says how to get it. */
export async function importClient(): Promise<Client> {
  try {
    return await import('@kubernetes/client-node');
  } catch (error) {
    throw invalidOption(
      'Cluster credentials need an optional package: npm install @kubernetes/client-node ' +
        '(@kubernetes/client-node@1 under Node 20)',
      error,
    );
  }
}
