import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import type { ObjectMeta } from 'krm-rx';

export interface ConfigMap {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  data: Record<string, string>;
}

export const scope = { version: 'v1', resource: 'configmaps', namespace: 'default' };
export const ref = { ...scope, name: 'settings' };
export const settings = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace: 'default', name: 'settings' },
  data: { colour: 'red', size: 'small' },
};

/** Waits until a check gives something, and returns that. */
export async function until<T>(check: () => T): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await setTimeout(5)) {
    const value = check();
    if (value) return value;
  }
  throw new Error(`Still false: ${check}`);
}

export async function listen(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** True only when two types are the same. A union that gains or loses a member is another type. */
export type Same<A, B> = [A, B] extends [B, A] ? true : false;
export type Holds<Claims extends true[]> = Claims;
