import { isKrmError } from '../../api/error.js';
import { nodeHandler } from '../../host/adapters/node.js';
import { readJsonBody } from '../../host/shared/body.js';
import type { Exchange } from '../../host/shared/exchange.js';
import { type Address, mountAt } from '../../host/shared/mount.js';
import type { HostHandler } from '../../host/shared/options.js';
import { checkOrigin } from '../../host/shared/origin.js';
import { UNCACHED, refusal, toRefusal } from '../../host/shared/refusal.js';
import type { Action } from './actions.js';

/** `GET /demo` says that this is the demo and lists its actions, and `POST /demo/<action>` performs one. */
export function demoControls(actions: ReadonlyMap<string, Action>): HostHandler {
  async function control(exchange: Exchange, { path }: Address): Promise<void> {
    const [name, names] = [path.slice(1), [...actions.keys()]];
    if (name === '' && exchange.method === 'GET') {
      const headers = { ...UNCACHED, 'content-type': 'application/json' };
      exchange.send({ status: 200, headers, body: JSON.stringify({ demo: true, actions: names }) });
      return;
    }
    const action = actions.get(name);
    if (!action) throw refusal(404, `The demo's actions are ${names.join(', ')}.`);
    if (exchange.method !== 'POST') throw refusal(405, 'An action takes a POST.');
    checkOrigin(exchange);
    const hasBody = Number(exchange.header('content-length')) > 0 || exchange.header('transfer-encoding');
    action(hasBody ? (await readJsonBody(exchange, ['application/json'])).value : null);
    exchange.send({ status: 204, headers: UNCACHED });
  }

  return nodeHandler(mountAt('/demo', control, explain));
}

/** The cluster's own errors are about what the request named, and the demo has nothing to hide. */
function explain(error: unknown): unknown {
  return isKrmError(error) && toRefusal(error) !== error ? refusal(400, error.message) : error;
}
