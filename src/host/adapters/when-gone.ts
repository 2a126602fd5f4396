import type { IncomingMessage } from 'node:http';
import type { Writable } from 'node:stream';

/** Aborts when an answer ends. One that is queued on a pipelined connection hears nothing of its closing. */
export function whenGone({ socket }: IncomingMessage, answer: Writable): AbortSignal {
  if (socket.destroyed || answer.destroyed) return AbortSignal.abort();
  const gone = new AbortController();
  const leave = (): void => {
    socket.off('close', leave);
    gone.abort();
  };
  socket.once('close', leave);
  answer.once('close', leave);
  return gone.signal;
}
