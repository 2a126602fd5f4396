// A gateway that says how much memory it holds.
import { createGateway, serverUpstream } from 'krm-rx/host';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { answer, listen } from '../child.mjs';
import { cpuMs, retainedBytes } from '../measure.mjs';

let gateway;
let open = 0;

answer({
  cpuMs,

  serve(origin) {
    gateway = createGateway({
      upstream: serverUpstream({ url: origin }),
      authenticate: ({ headers }) => ({ user: headers['x-user'] }),
      authorize: () => true,
      actAs: 'impersonate',
      resources: 'any',
      sharedWatches: true,
      editing: true,
      // Nobody is cut off before the memory has been read, however slow the machine.
      maxStallMs: 900_000,
      onEvent({ type, code }) {
        if (type === 'stream-opened') open++;
        if (code && type.startsWith('stream-')) process.exit(1);
      },
    });
    return listen(createServer(gateway));
  },

  async serveOnSocket(path) {
    await once(createServer(gateway).listen({ path, backlog: 2048 }), 'listening');
  },

  /** The heap, and the buffers outside it, once this many streams are open and the sockets have taken their fill. */
  async memory(streams) {
    while (open < streams) await sleep(50);
    await sleep(1000);
    return { heap: retainedBytes(), buffers: process.memoryUsage().arrayBuffers };
  },
});
