import { Hono } from 'hono';
import { deleteCookie, setCookie } from 'hono/cookie';
import { sign, verify } from 'hono/jwt';
import { parse } from 'hono/utils/cookie';
import { createFetchGateway, createFetchProxy } from 'krm-rx/host';

const SESSION_SECONDS = 8 * 60 * 60;

/**
 * An application in which signed-in people read ConfigMaps and see Secrets without their values, and editors change
 * both. `signIn(credentials)` stands for your identity provider: it gives `{ user, groups }`, or nothing.
 */
export function createApp({ upstream, secret, signIn, audit = console.log }) {
  const rules = {
    upstream,
    actAs: 'impersonate',
    async authenticate(request) {
      const { session = '' } = parse(request.headers.get('cookie') ?? '');
      const claims = await verify(session, secret, 'HS256').catch(() => null);
      return claims?.identity;
    },
    authorize: ({ identity, verb }) => verb !== 'patch' || identity.groups.includes('editors'),
    audit,
  };
  const proxy = createFetchProxy({ ...rules, resources: [{ resource: 'configmaps' }] });
  const gateway = createFetchGateway({ ...rules, resources: [{ resource: 'secrets' }], editing: true });

  const app = new Hono();
  // They check the bytes of a body, so they come before anything that reads one.
  app.use(async ({ req }, next) => (await proxy(req.raw)) ?? (await gateway(req.raw)) ?? next());
  app.post('/session', async (context) => {
    // Only JSON is read, which a form on another site cannot send.
    const isJson = context.req.header('content-type')?.startsWith('application/json');
    const credentials = isJson && (await context.req.json().catch(() => null));
    const identity = credentials && (await signIn(credentials));
    if (!identity) return context.body(null, 401);
    const session = await sign({ identity, exp: Math.floor(Date.now() / 1000) + SESSION_SECONDS }, secret);
    const secure = context.req.url.startsWith('https:');
    setCookie(context, 'session', session, { httpOnly: true, sameSite: 'Strict', secure });
    return context.body(null, 204);
  });
  app.delete('/session', (context) => {
    deleteCookie(context, 'session');
    return context.body(null, 204);
  });
  return app;
}
