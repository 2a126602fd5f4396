import { getRequestListener } from '@hono/node-server';
import { describe, test } from 'vitest';
import {
  createFetchGateway,
  createFetchProxy,
  createGateway,
  createHostProxy,
} from '../../../src/host/index.js';

/** What the rigs serve: Node's handlers, until a test file calls `useFetchHandlers`. */
export const handlers = {
  throughFetch: false,
  proxy: createHostProxy as (options) => any,
  gateway: createGateway as (options) => any,
};

/**
 * For what a Fetch-style server does not pass on: upgrades, a path before its dot segments are resolved, and the end
 * of a pipelined connection. These are defined only for Node's handlers.
 */
export const onlyInNode = {
  get test() {
    return handlers.throughFetch ? (leaveOut as never) : test;
  },
  get describe() {
    return handlers.throughFetch ? (leaveOut as never) : describe;
  },
};

const leaveOut = Object.assign(() => undefined, { each: () => () => undefined });

/** Has the rigs of this test file serve the Fetch-style handlers, behind Hono's server for Node. */
export function useFetchHandlers() {
  handlers.throughFetch = true;
  handlers.proxy = (options) => behindHono(createFetchProxy, options);
  handlers.gateway = (options) => behindHono(createFetchGateway, options);
}

function behindHono(create, options) {
  // The tests' `authenticate` functions are written for Node's request.
  const sockets = new WeakMap();
  const asNodeRequest = (request) => ({
    headers: Object.fromEntries(request.headers),
    socket: sockets.get(request),
  });
  const handler = create({
    ...options,
    authenticate: options.authenticate && ((request) => options.authenticate(asNodeRequest(request))),
  });
  const answer = async (request, { incoming }) => {
    sockets.set(request, incoming.socket);
    return (await handler(request)) ?? new Response(null, { status: 404 });
  };
  const listener = getRequestListener(answer);
  return Object.assign(listener, { upgrade: (_, socket) => socket.destroy() });
}
