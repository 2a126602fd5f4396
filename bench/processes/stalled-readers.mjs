// Opens event streams, and reads nothing beyond their headers.
import { resourceStreamURL } from 'krm-rx';
import { once } from 'node:events';
import { get } from 'node:http';
import { answer } from '../child.mjs';
import { scopeOf } from '../clients.mjs';

answer({
  async join({ socketPath, resource, joiners }) {
    const path = resourceStreamURL('/resource-stream/v1', scopeOf(resource));
    for (let index = 0; index < joiners; index++) {
      await once(
        get({ socketPath, path, headers: { 'x-user': `stalled-${index}` }, agent: false }),
        'response',
      );
    }
  },
});
