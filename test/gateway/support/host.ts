import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { onTestFinished } from 'vitest';
import { LiveResourceStore, gatewaySource, resourceStreamURL } from '../../../src/index.js';
import { handlers } from '../../host/support/handlers.js';
import { listen as listenOn, until } from '../../host/support/loopback.js';
import { eventsIn, summary } from './objects.js';

export { until };

/** Serves a handler on loopback until the test ends, and returns its origin. */
export const listen = (handler) => listenOn(createServer(handler));

/** A `fetch` that the test gateway takes for this user's. */
export const fetchAs =
  (user: string) =>
  (url, init: any = {}) =>
    fetch(url, { ...init, headers: { ...init.headers, 'x-user': user } });

/** Ways to use the gateway at `url`. */
export function gatewayAt(url: string) {
  const objectURL = (scope) => resourceStreamURL(`${url}/object`, scope);
  return {
    url,
    /** Opens a stream and keeps every byte of it. */
    stream: (scope, user = 'alice') =>
      openStream(typeof scope === 'string' ? `${url}?${scope}` : resourceStreamURL(url, scope), user),
    store(scope, user = 'alice', options = {}) {
      const backoff = { initialMs: 20, maxMs: 200 };
      const source = gatewaySource<any>({ url, scope, fetch: fetchAs(user), backoff, ...options });
      const store = new LiveResourceStore<any>(source);
      onTestFinished(() => store.close());
      return store;
    },
    read: (scope, user = 'alice') => fetchAs(user)(objectURL(scope)),
    save: (scope, body, { user = 'alice', query = '', headers = {} } = {}) =>
      fetchAs(user)(objectURL(scope) + query, {
        method: 'PATCH',
        headers: { 'content-type': 'application/json', ...headers },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      }),
  };
}

/** A gateway that believes the `x-user` header, with what it reported. */
export async function startGateway(options) {
  const [events, errors, audits, responses]: any[][] = [[], [], [], []];
  const gateway = handlers.gateway({
    authenticate: ({ headers }) => ({ user: headers['x-user'] as string }),
    authorize: () => true,
    actAs: 'impersonate',
    resources: 'any',
    editing: true,
    onEvent: (event) => events.push(event),
    onError: (error) => errors.push(error),
    audit: (event) => audits.push(event),
    ...options,
  });
  const server = createServer((request, response) => {
    responses.push(response);
    gateway(request, response);
  });
  const origin = await listenOn(server.on('upgrade', gateway.upgrade));
  const count = (type) => events.filter((event) => event.type === type).length;
  return { ...gatewayAt(`${origin}/resource-stream/v1`), events, errors, audits, responses, count };
}

async function openStream(url: string, user: string) {
  const request = get(url, { headers: { 'x-user': user }, agent: false });
  onTestFinished(() => void request.destroy());
  const [response] = await once(request, 'response');
  const stream = {
    response,
    text: '',
    ended: false,
    events: () => eventsIn(stream.text),
    summary: () => stream.events().map(summary),
    leave: () => request.destroy(),
    /** Waits for an event, given in the words of `summary`. */
    async reaches(wanted: string) {
      await until(() => {
        if (!stream.summary().includes(wanted)) throw new Error(`No "${wanted}" in: ${stream.summary()}`);
      });
      return stream;
    },
    async ends() {
      await until(() => {
        if (!stream.ended) throw new Error('The stream is still open.');
      });
      return stream.events();
    },
  };
  response.setEncoding('utf8').on('data', (text) => (stream.text += text));
  response.on('error', () => undefined).on('close', () => (stream.ended = true));
  return stream;
}

/** Everything in a response, headers included. */
export const allBytes = async (response: Response) =>
  `${[...response.headers].join('\n')}\n${await response.text()}`;
