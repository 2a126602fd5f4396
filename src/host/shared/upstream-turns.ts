import type { Actor } from './identity.js';
import { type Release, type TakePlace, places } from './places.js';

// A quarter of the reads that an API server takes at once by default. Each needs a socket of its own.
const MAX_REQUESTS = 100;

// One person's slow requests leave room for everybody else's.
const MAX_REQUESTS_PER_PERSON = 25;

const turns = new WeakMap<object, { readonly ofAll: TakePlace; readonly ofPerson: TakePlace }>();

/**
 * Waits until a request may go to this upstream, whichever handler sends it.
 *
 * A watch or a followed log needs no turn. It lasts for minutes, some servers hold its head until the first event,
 * and each person's streams are capped already.
 */
export async function takeTurn(
  upstream: object,
  path: string,
  { user }: Actor,
  signal?: AbortSignal,
): Promise<Release> {
  if (/[?&](watch|follow)=(1|true)(&|$)/.test(path)) return () => undefined;
  const { ofAll, ofPerson } = turns.get(upstream) ?? {
    ofAll: places(MAX_REQUESTS, 'The host has too many requests waiting for the cluster.'),
    ofPerson: places(MAX_REQUESTS_PER_PERSON, 'Too many of your requests are waiting for the cluster.'),
  };
  turns.set(upstream, { ofAll, ofPerson });

  const releaseOwn = user === undefined ? undefined : await ofPerson(user, signal);
  const releaseShared = await ofAll('', signal).catch((error: unknown) => {
    releaseOwn?.();
    throw error;
  });
  return () => {
    releaseShared();
    releaseOwn?.();
  };
}
