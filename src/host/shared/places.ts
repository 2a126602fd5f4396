import { refusal } from './refusal.js';

/** Gives a place back. Calling it again does nothing. */
export type Release = () => void;

/** Waits for one of a key's places. Throws a refusal when none comes free in time, or when `signal` aborts. */
export type TakePlace = (key: string, signal?: AbortSignal) => Promise<Release>;

// A burst has passed by then. Whoever still waits is better told to come back.
const WAIT_MS = 10_000;

interface Room {
  taken: number;
  /** In order of arrival. */
  readonly waiting: Set<() => void>;
}

/**
 * Lets `limit` holders in at a time for each key, and has the others wait their turn.
 *
 * @param busy The message of the 429 for one who waited in vain.
 */
export function places(limit: number, busy: string): TakePlace {
  const rooms = new Map<string, Room>();

  return async (key, signal) => {
    const room = rooms.get(key) ?? { taken: 0, waiting: new Set() };
    rooms.set(key, room);
    if (room.taken < limit) room.taken++;
    else if (!(await turnIn(room, signal))) throw refusal(429, busy);

    let held = true;
    return () => {
      if (!held) return;
      held = false;
      const [next] = room.waiting;
      if (next) next();
      else if (--room.taken === 0) rooms.delete(key);
    };
  };
}

/** True when a holder has handed its place over. */
function turnIn({ waiting }: Room, signal?: AbortSignal): Promise<boolean> {
  if (signal?.aborted) return Promise.resolve(false);
  return new Promise((resolve) => {
    const leave = (admitted: boolean): void => {
      waiting.delete(admit);
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      resolve(admitted);
    };
    const admit = (): void => leave(true);
    const giveUp = (): void => leave(false);
    const timer = setTimeout(giveUp, WAIT_MS);
    signal?.addEventListener('abort', giveUp);
    waiting.add(admit);
  });
}
