import { type Observable, catchError, defer, endWith, of } from 'rxjs';
import { KrmError, toKrmError } from '../../api/error.js';
import type { KrmObject, Resource } from '../../api/kubernetes/object.js';
import { nativeObjectURL } from '../../api/kubernetes/urls.js';
import { refuseNearMisses } from '../../api/near-miss.js';
import { member } from '../../json/value.js';
import { type SourceOrStore, nativeAccess } from '../native-access.js';
import { storedName } from '../stored-name.js';
import { defaultContainer } from './container-state.js';
import { type LogEvent, lastEvent } from './log-event.js';
import { LogFollower } from './log-follower.js';
import { logLines } from './log-lines.js';
import { logRequests } from './log-requests.js';

/** Options of `podLogs`. */
export interface LogOptions {
  /** By default the one that kubectl picks: that of the Pod's `default-container` annotation, or the first. */
  readonly container?: string | undefined;
  /** Goes on with each new line, until the container exits. After a restart, subscribe again for the next run. */
  readonly follow?: boolean | undefined;
  /** Begins with this many of the latest lines. By default it begins with the oldest that the node still has. */
  readonly tailLines?: number | undefined;
  /** Begins with the lines of so many seconds ago. */
  readonly sinceSeconds?: number | undefined;
  /** Reads the run before the container's last restart. That run is over, so `follow` has no effect. */
  readonly previous?: boolean | undefined;
}

/**
 * Reads the log of a Pod's container, from each subscription until it is unsubscribed. Any native source lends its
 * login, whatever it watches. Closing that source's store or pool does not end the log.
 *
 * A log that is not followed is read by name alone. If another Pod has taken the name, it is that Pod's log.
 *
 * A followed log resumes after a drop with no line lost or doubled, and is renewed when it has been quiet for 45 s.
 * It goes `live` in Firefox too, and behind proxies that hold a quiet response's headers. Its limits:
 *
 * - It follows one run of a container. When the Pod's `restartCount` rises, subscribe again.
 * - A node serves only the current file of a log, and nothing of a deleted Pod. Lines that go that way during a drop
 *   are lost.
 * - It reads the Pod to tell an exit from a broken connection. Without `get` on `pods`, it takes two clean ends in a
 *   row for an exit. It may then run on into a restarted container, without what the old one wrote during a drop.
 * - Over HTTP/1.1 it holds one of the browser's six connections, as a watch does. For more, use HTTP/2 or
 *   `webSocketTransport`.
 *
 * @example
 * ```ts
 * import { type KrmObject, type LiveResourceStore, podLogs } from 'krm-rx';
 *
 * declare const pods: LiveResourceStore;
 * declare const pod: KrmObject;
 * declare const output: HTMLPreElement;
 *
 * const subscription = podLogs(pods, pod, { follow: true, tailLines: 200 }).subscribe((event) => {
 *   if (event.type === 'line') output.append(`${event.text}\n`);
 *   else output.dataset.state = event.type;
 * });
 *
 * // Closes the connection.
 * subscription.unsubscribe();
 * ```
 */
export function podLogs<T extends Resource = KrmObject>(
  source: SourceOrStore<T>,
  pod: Resource,
  options: LogOptions = {},
): Observable<LogEvent> {
  checkOptions(pod, options);
  const { proxy, http, scope } = nativeAccess(source, 'podLogs');
  const target = storedName(pod, scope, 'podLogs');
  const { namespace, name } = target;
  if (!namespace) throw new KrmError('INVALID_ARGUMENT', 'podLogs() needs a Pod with metadata.namespace.');
  const requests = logRequests(
    http,
    nativeObjectURL(proxy, { version: 'v1', resource: 'pods', namespace, name }),
  );
  const { follow, tailLines, sinceSeconds, previous } = options;
  const query = { container: options.container || defaultContainer(pod), tailLines, sinceSeconds, previous };

  if (follow && !previous) return defer(() => new LogFollower(requests, target, query).events());
  return requests.read(query).pipe(
    logLines(() => true),
    endWith<LogEvent>({ type: 'ended', reason: 'end-of-log' }),
    catchError((error: unknown) => of(lastEvent(toKrmError(error), target))),
  );
}

function checkOptions(pod: Resource, options: LogOptions): void {
  refuseNearMisses('the options of podLogs()', options, {
    container: 'string',
    follow: 'boolean',
    tailLines: 'number',
    sinceSeconds: 'number',
    previous: 'boolean',
  });
  const isCount = (value: number | undefined, least: number): boolean =>
    value === undefined || (Number.isSafeInteger(value) && value >= least);
  const { container = '', tailLines, sinceSeconds } = options;
  const kind = member(pod, 'kind') ?? 'Pod';
  const problem =
    (kind !== 'Pod' && kind !== 'PartialObjectMetadata' && 'a Pod') ||
    (typeof container !== 'string' && "container as the container's name") ||
    (!isCount(tailLines, 0) && 'tailLines as a whole number from 0') ||
    (!isCount(sinceSeconds, 1) && 'sinceSeconds as a whole number from 1');
  if (problem) throw new KrmError('INVALID_ARGUMENT', `podLogs() needs ${problem}.`);
}
