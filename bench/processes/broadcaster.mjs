// The two servers that are compared: the gateway, and a bare broadcast of the frames that the gateway sent.
import { createGateway, serverUpstream } from 'krm-rx/host';
import { createServer, get } from 'node:http';
import { createInterface } from 'node:readline';
import { answer, listen } from '../child.mjs';
import { cpuMs } from '../measure.mjs';

answer({
  cpuMs,

  async gateway({ origin, projection }) {
    const gateway = createGateway({
      upstream: serverUpstream({ url: origin }),
      authenticate: ({ headers }) => ({ user: headers['x-user'] }),
      authorize: () => true,
      actAs: 'impersonate',
      resources: 'any',
      sharedWatches: true,
      projection,
    });
    return listen(createServer(gateway));
  },

  /** Writes the next frame to everybody at each upstream event, which it does not parse. */
  bare({ origin, count, snapshot, frames }) {
    const responses = [];
    const waiting = frames.map((frame) => Buffer.from(frame));
    get(`${origin}/api/v1/pods?watch=1&resourceVersion=${count}`, (input) =>
      createInterface({ input }).on('line', () => {
        const frame = waiting.shift();
        for (const response of responses) response.write(frame);
      }),
    );
    return listen(
      createServer((request, response) => {
        // Without chunks, as the gateway sends it.
        response.setHeader('connection', 'close').removeHeader('transfer-encoding');
        response.writeHead(200, { 'content-type': 'text/event-stream' }).write(snapshot);
        responses.push(response);
      }),
    );
  },
});
