import type { KrmError } from '../../api/error.js';
import type { Exchange } from './exchange.js';
import { type Actor, type Identity, actorFor, checkIdentity } from './identity.js';
import type { Access, AuditEvent, HostOptions } from './options.js';
import { checkOrigin } from './origin.js';
import { type TakePlace, places } from './places.js';
import { refusal, toRefusal } from './refusal.js';

/** A signed-in person, and who their upstream requests are made as. */
export interface Caller<I extends Identity> {
  readonly identity: I;
  readonly actor: Actor;
}

/** The rules that every handler applies. Each check throws a refusal. */
export interface Guard<I extends Identity> {
  checkOrigin(exchange: Exchange): void;
  /** Checks a request that may ask for a WebSocket. `name` is the handler's, for the message. */
  checkUpgrade(exchange: Exchange, name: 'proxy' | 'gateway'): void;
  identify(exchange: Exchange): Promise<Caller<I>>;
  permit(access: Access<I>): Promise<void>;
  /** Takes one of a user's streams, and returns the function that gives it back. */
  openStream(identity: I): () => void;
  /** Waits until a user may send one more large body. */
  readonly takeUpload: TakePlace;
  audit(event: AuditEvent): void;
  /** The refusal for anything thrown. When the host or the cluster failed, `onError` hears of it. */
  report(error: unknown): KrmError;
}

// At 3 MiB each, this bounds the memory that one person's writes can hold.
const MAX_LARGE_UPLOADS = 8;

/** Binds an application's checked options into a `Guard`. */
export function createGuard<I extends Identity>(options: HostOptions<I, never>): Guard<I> {
  const { actAs, allowSystemIdentities, maxStreamsPerIdentity = 100, onError = console.error } = options;
  const streams = new Map<string, number>();

  function report(error: unknown): KrmError {
    const refused = toRefusal(error);
    // A failing logger must not take the answer, or the process, with it.
    if ((refused.httpStatus ?? 500) >= 500) ask('onError', () => onError(refused)).catch(() => undefined);
    return refused;
  }

  return {
    report,
    checkOrigin: (exchange) => checkOrigin(exchange, options.origins),
    takeUpload: places(MAX_LARGE_UPLOADS, `One user may send ${MAX_LARGE_UPLOADS} large writes at a time.`),

    checkUpgrade(exchange, name) {
      // Any page may open a WebSocket to any site, with that site's cookies, and read from it.
      if (exchange.isWebSocket) checkOrigin(exchange, options.origins);
      else if (exchange.header('sec-websocket-key') !== undefined) {
        throw refusal(
          400,
          `The host carries no WebSockets until its server's upgrade event calls ${name}.upgrade.`,
        );
      }
    },

    async identify({ original }) {
      // Each kind of handler takes the `authenticate` that fits its own kind of request.
      const identity = await ask('authenticate', () => options.authenticate(original as never));
      checkIdentity(identity, allowSystemIdentities === true);
      return { identity, actor: actorFor(identity, actAs) };
    },

    async permit(access) {
      // The policy gets a copy of the scope, so nothing it does can change what is forwarded.
      const copy = { ...access, scope: { ...access.scope } };
      const allowed: unknown = await ask('authorize', () => options.authorize(copy));
      if (allowed === true) return;
      const { resource, namespace } = access.scope;
      const where = namespace ? ` in the namespace ${namespace}` : '';
      const what = access.subresource ? `${resource}/${access.subresource}` : resource;
      throw refusal(403, `The host's policy does not allow this ${access.verb} of ${what}${where}.`);
    },

    openStream({ user }) {
      const open = streams.get(user) ?? 0;
      if (open >= maxStreamsPerIdentity) {
        throw refusal(
          429,
          `One user may hold ${maxStreamsPerIdentity} streams open. Close a tab or a watch.`,
        );
      }
      streams.set(user, open + 1);
      let held = true;
      return () => {
        if (!held) return;
        held = false;
        const left = (streams.get(user) ?? 1) - 1;
        if (left > 0) streams.set(user, left);
        else streams.delete(user);
      };
    },

    audit(event) {
      ask('audit', () => options.audit?.(event)).catch(report);
    },
  };
}

/** Calls the application. Whatever it throws fails closed, and its text stays on the server. */
async function ask<T>(name: string, call: () => T | Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    throw refusal(500, `The host's ${name} function failed.`, error);
  }
}
