import type { IncomingMessage } from 'node:http';
import type { KrmError } from '../../api/error.js';
import { type Actor, type Identity, actorFor, checkIdentity } from './identity.js';
import { type Access, type AuditEvent, type HostOptions, checkHostOptions } from './options.js';
import { checkOrigin } from './origin.js';
import { refusal, toRefusal } from './refusal.js';

/** A signed-in person, and who their upstream requests are made as. */
export interface Caller<I extends Identity> {
  readonly identity: I;
  readonly actor: Actor;
}

/** The rules that every handler applies. Each check throws a refusal. */
export interface Guard<I extends Identity> {
  checkOrigin(request: IncomingMessage): void;
  identify(request: IncomingMessage): Promise<Caller<I>>;
  permit(access: Access<I>): Promise<void>;
  /** Takes one of a user's streams, and returns the function that gives it back. */
  openStream(identity: I): () => void;
  audit(event: AuditEvent): void;
  /** The refusal for anything thrown. When the host or the cluster failed, `onError` hears of it. */
  report(error: unknown): KrmError;
}

/** Binds an application's options into a `Guard`, or throws for options that are not safe to run with. */
export function createGuard<I extends Identity>(options: HostOptions<I>): Guard<I> {
  checkHostOptions(options);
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
    checkOrigin: (request) => checkOrigin(request, options.origins),

    async identify(request) {
      const identity = await ask('authenticate', () => options.authenticate(request));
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
      throw refusal(403, `The host's policy does not allow this ${access.verb} of ${resource}${where}.`);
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
