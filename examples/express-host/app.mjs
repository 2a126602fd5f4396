import { ServerResponse, createServer } from 'node:http';
import cookieSession from 'cookie-session';
import express from 'express';
import { createHostProxy } from 'krm-rx/host';

const SESSION_MS = 8 * 60 * 60 * 1000;

/**
 * A server on which signed-in people read ConfigMaps, and editors change their data.
 * `signIn(credentials)` stands for your identity provider: it gives `{ user, groups }`, or nothing.
 */
export function createHost({ upstream, secret, signIn, audit = console.log }) {
  const session = cookieSession({ secret, sameSite: 'strict', maxAge: SESSION_MS });

  const proxy = createHostProxy({
    upstream,
    actAs: 'impersonate',
    resources: [{ resource: 'configmaps' }],
    async authenticate(request) {
      // No middleware runs for a WebSocket upgrade, so the session is read here.
      await new Promise((done) => session(request, new ServerResponse(request), done));
      // Only the browser keeps to maxAge, so the signed cookie holds its own end.
      return request.session.endsAt > Date.now() ? request.session.identity : null;
    },
    authorize: ({ identity, verb, paths }) =>
      ['get', 'list', 'watch'].includes(verb) ||
      (identity.groups.includes('editors') && paths.every(([field]) => field === 'data')),
    audit,
  });

  const app = express();
  // The proxy checks the bytes of a body, so it comes before any body parser.
  app.use(proxy);
  // Only JSON is read, which a form on another site cannot send.
  app.post('/session', session, express.json(), async (request, response) => {
    const identity = request.body && (await signIn(request.body));
    if (identity) request.session = { identity, endsAt: Date.now() + SESSION_MS };
    response.sendStatus(identity ? 204 : 401);
  });
  app.delete('/session', session, (request, response) => {
    request.session = null;
    response.sendStatus(204);
  });

  return createServer(app).on('upgrade', proxy.upgrade);
}
