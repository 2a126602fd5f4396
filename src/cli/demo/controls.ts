import type { IncomingMessage, ServerResponse } from 'node:http';
import { isKrmError } from '../../api/error.js';
import { readJsonBody } from '../../host/shared/body.js';
import { mountAt } from '../../host/shared/mount.js';
import type { HostHandler } from '../../host/shared/options.js';
import { checkOrigin } from '../../host/shared/origin.js';
import { UNCACHED, refusal, sendRefusal, toRefusal } from '../../host/shared/refusal.js';
import type { Action } from './actions.js';

/** `GET /demo` says that this is the demo and lists its actions, and `POST /demo/<action>` performs one. */
export function demoControls(actions: ReadonlyMap<string, Action>): HostHandler {
  const addressOf = mountAt('/demo');

  async function control(request: IncomingMessage, response: ServerResponse, name: string): Promise<void> {
    const names = [...actions.keys()];
    if (name === '' && request.method === 'GET') {
      response.writeHead(200, { ...UNCACHED, 'content-type': 'application/json' });
      response.end(JSON.stringify({ demo: true, actions: names }));
      return;
    }
    const action = actions.get(name);
    if (!action) throw refusal(404, `The demo's actions are ${names.join(', ')}.`);
    if (request.method !== 'POST') throw refusal(405, 'An action takes a POST.');
    checkOrigin(request);
    const hasBody = Number(request.headers['content-length']) > 0 || 'transfer-encoding' in request.headers;
    action(hasBody ? (await readJsonBody(request, ['application/json'])).value : null);
    response.writeHead(204, UNCACHED).end();
  }

  return (request, response, next) => {
    const address = addressOf(request);
    if (!address) return next?.();
    control(request, response, address.path.slice(1)).catch((error: unknown) => {
      // The cluster's own errors are about what the request named, and the demo has nothing to hide.
      const fromCluster = isKrmError(error) && toRefusal(error) !== error;
      sendRefusal(response, fromCluster ? refusal(400, error.message) : error);
    });
  };
}
