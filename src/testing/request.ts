import type { Json } from '../json/value.js';
import type { FaultEffect } from './fault-types.js';

/** What a request does, in the words of RBAC. `other` is discovery, or a path that is not served. */
export type FakeVerb = 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete' | 'other';

/** A request, as the fake understood it. */
export interface FakeRequest {
  /** Counts from 1. */
  readonly id: number;
  /** When it was sent, by `asyncScheduler.now()`. */
  readonly sentAt: number;
  readonly verb: FakeVerb;
  readonly method: string;
  readonly url: string;
  /** Names are lowercase. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  /** The first value of each parameter. */
  readonly query: Readonly<Record<string, string | undefined>>;
  /** The body, when it is JSON. */
  readonly body: Json | undefined;
  /** The body as it was sent. */
  readonly text: string;
  /** Empty for the core group. With `version` and `resource`, it is what the URL says, served or not. */
  readonly group: string;
  readonly version: string;
  readonly resource: string;
  readonly subresource: string | undefined;
  readonly namespace: string | undefined;
  readonly name: string | undefined;
  /** The HTTP status, once the server has answered, whether or not the client heard it. */
  readonly status: number | undefined;
  /** The type of the injected fault that it met. */
  readonly fault: FaultEffect['type'] | undefined;
}

/** The verbs that change objects. */
export const WRITE_VERBS: readonly FakeVerb[] = ['create', 'update', 'patch', 'delete'];

/** True for a request whose response stays open: a watch, or a followed log. */
export function isStream({ verb, subresource, query }: FakeRequest): boolean {
  return verb === 'watch' || (subresource === 'log' && isSet(query.follow));
}

/** The media type of a request's body, without parameters. */
export function mediaType({ headers }: FakeRequest): string {
  return (headers['content-type']?.split(';')[0] ?? '').trim().toLowerCase();
}

/** Reads a flag in a query as Kubernetes does: anything but `0` and `false` is true. */
export function isSet(flag: string | undefined): boolean {
  return flag !== undefined && !/^(0|false)$/i.test(flag);
}
