// Holds many event streams open, and notes when each frame arrives.
import { resourceStreamURL } from 'krm-rx';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { answer } from '../child.mjs';
import { scopeOf } from '../clients.mjs';
import { clockMs } from '../measure.mjs';

const streams = [];

/** Resolves at the end of the snapshot. Only the first stream keeps its text. */
function subscribe(url, index) {
  const stream = (streams[index] = { snapshot: '', frames: [], arrivalsMs: [] });
  return new Promise((resolve) =>
    get(url, { headers: { 'x-user': `user-${index}` }, agent: false }, (response) => {
      let [partial, synced] = ['', false];
      response.setEncoding('utf8').on('data', (text) => {
        const frames = (partial + text).split('\n\n');
        partial = frames.pop();
        for (const frame of frames.filter((frame) => frame.startsWith('data:'))) {
          const type = /"type":"(\w+)"/.exec(frame)[1];
          if (type === 'error') throw new Error(frame);
          if (synced) stream.arrivalsMs.push(clockMs());
          if (index === 0 && synced) stream.frames.push(`${frame}\n\n`);
          else if (index === 0) stream.snapshot += `${frame}\n\n`;
          if (type === 'synced') resolve((synced = true));
        }
      });
    }),
  );
}

answer({
  async subscribe({ origin, resource = 'pods', subscribers }) {
    const url = resourceStreamURL(`${origin}/resource-stream/v1`, scopeOf(resource));
    for (let index = 0; index < subscribers; index++) await subscribe(url, index);
  },

  /** Waits until every stream has had this many events. */
  async receive(events) {
    while (streams.some(({ arrivalsMs }) => arrivalsMs.length < events)) await sleep(50);
    const [{ snapshot, frames }] = streams;
    return { snapshot, frames, arrivalsMs: streams.map(({ arrivalsMs }) => arrivalsMs) };
  },
});
