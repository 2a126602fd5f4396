import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createGateway, serverUpstream } from '../../../src/host/index.js';

// One replica of a gateway. It takes its upstream as JSON, and prints its port.
const gateway = createGateway({
  upstream: serverUpstream(JSON.parse(process.argv[2])),
  authenticate: ({ headers }) => ({ user: headers['x-user'] as string }),
  authorize: () => true,
  actAs: 'impersonate',
  resources: [{ resource: 'configmaps' }],
  sharedWatches: true,
  editing: true,
});
const server = createServer(gateway).listen(0, '127.0.0.1', () => {
  console.log(`port ${(server.address() as AddressInfo).port}.`);
});
