import { text } from 'node:stream/consumers';
import { type KrmObject, isKrmObject } from '../../api/kubernetes/object.js';
import { tryParse } from '../../api/http/response.js';
import { asStatus } from '../../api/kubernetes/status.js';
import { nativeCollectionURL, nativeObjectURL } from '../../api/kubernetes/urls.js';
import { readPath } from '../../json/path.js';
import { member } from '../../json/value.js';
import type { Actor } from '../shared/identity.js';
import { refusal } from '../shared/refusal.js';
import { type UpstreamResponse, sendUpstream } from '../shared/upstream.js';
import { clusterRefusal } from './safe-status.js';
import { type Viewed, parseWholeObjects } from './upstream-watch.js';
import type { View } from './view.js';

/**
 * Reads the whole object that a scope names, as `actor`, or throws a refusal. With a label selector it lists,
 * so that a policy which confines somebody by selector holds here too.
 */
export async function readObject({ target, scope, view }: Viewed, actor: Actor): Promise<KrmObject> {
  const path = scope.labelSelector ? nativeCollectionURL('', scope) : nativeObjectURL('', scope);
  const request = { method: 'GET', path, headers: { accept: 'application/json' } } as const;
  const body = await successBody(await sendUpstream(target.upstream, request, actor), view);
  const object = scope.labelSelector ? onlyItem(body) : body;
  if (isKrmObject(object) && object.metadata.name === scope.name) return object;
  throw refusal(502, "The cluster's answer is not the object that was asked for.");
}

/** The parsed body of a success. Any other answer is thrown, as much of it as `clusterRefusal` lets pass. */
export async function successBody(
  { body, ...head }: UpstreamResponse,
  view: View,
  written?: KrmObject,
): Promise<unknown> {
  // The status is the answer, even when the connection breaks before the body ends.
  const answer = await text(body).catch(() => '');
  if (head.status < 300) return tryParse(answer, parseWholeObjects);
  throw clusterRefusal(head, asStatus(tryParse(answer)), view, written);
}

function onlyItem(list: unknown): unknown {
  const kind = member(list, 'kind');
  if (typeof kind !== 'string') return undefined;
  const item = readPath(list, ['items', 0]);
  if (!item) throw refusal(404, 'No object has this name and matches the label selector.');
  return { kind: kind.replace(/List$/, ''), apiVersion: member(list, 'apiVersion'), ...(item as object) };
}
