import type { Readable } from 'node:stream';

// A server may drop a body without cancelling it, as Hono does when its client left before the handler ran.
const ABANDONED_MS = 300_000;

/**
 * A response body that takes from `source` only as fast as it is read, fails when `source` is cut, and destroys
 * it when cancelled. Node 20's `Readable.toWeb` would queue 16,384 pieces of any size first.
 */
export function webBody(source: Readable): ReadableStream<Uint8Array> {
  const pieces: AsyncIterator<Uint8Array> = source[Symbol.asyncIterator]();
  const awaitReader = (): NodeJS.Timeout => setTimeout(() => source.destroy(), ABANDONED_MS).unref();
  let abandon = awaitReader();

  return new ReadableStream<Uint8Array>(
    {
      start(controller) {
        const finish = (): void => {
          clearTimeout(abandon);
          if (!source.readableEnded) controller.error(new Error('The answer was broken off.'));
        };
        if (source.destroyed) finish();
        else source.once('close', finish);
      },
      async pull(controller) {
        clearTimeout(abandon);
        const piece = await pieces.next();
        if (piece.done) controller.close();
        else controller.enqueue(piece.value);
        if (!source.destroyed) abandon = awaitReader();
      },
      cancel: () => void source.destroy(),
    },
    { highWaterMark: 0 },
  );
}
