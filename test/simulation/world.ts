import { Subject, catchError, switchMap, timer } from 'rxjs';
import { mergePatchBetween } from '../../src/json/merge-patch.js';
import { type FakeCluster, type Fault, fakeCluster } from '../../src/testing/index.js';
import type { Backend } from './client.js';
import { throughGateway, throughProxy, withOpaqueVersions } from './hosts.js';
import { KINDS, WIDGETS, manifestOf, normalise } from './kinds.js';
import { withLine } from './lasting.js';
import { type Path, encodeAll, fieldsOf, idOf, stored, valueAt } from './oracles/fields.js';
import type { Send } from './oracles/wire.js';
import type { Revision, Write } from './oracles/write.js';
import type { Change, ClientSetup, Scenario, SentTwice } from './scenario.js';
import { describeRevision } from './trace.js';
import type { Verdict } from './verdict.js';

/** The cluster, its admission, the faults on the way to it, and everybody who writes without an editor. */
export class World implements Backend {
  readonly cluster: FakeCluster;
  readonly scope;
  readonly writes: Write[] = [];
  readonly viewChanged$ = new Subject<void>();
  /** When the last write that is held up will arrive. */
  quietAt = 0;
  /** Admission refuses some of the texts that begin with `bad`. */
  #validating = true;
  #redacting: boolean;
  /** Kept here and not in the cluster, so that none meets the second copy of a write. */
  readonly #writeFaults: (Fault | SentTwice)[] = [];
  readonly #histories = new Map<string, Revision[]>();
  /** What each field held before its last change. */
  readonly #former = new Map<string, string | undefined>();
  #serial = 0;

  constructor(
    private readonly scenario: Scenario,
    readonly verdict: Verdict,
  ) {
    const { kind, normalising } = scenario;
    this.#redacting = scenario.redacting;
    this.scope = { ...KINDS[kind].scope, namespace: 'app', labelSelector: 'scope=in' };
    this.cluster = fakeCluster({
      objects: [manifestOf(scenario, 'one'), manifestOf(scenario, 'two')],
      resources: [{ ...WIDGETS, kind: 'Widget', statusSubresource: true }],
      latencyMs: ({ headers }) => Number(headers['x-latency']),
      admit: (review) => {
        if (this.#validating && /"bad\d*[05]"/.test(review.request.text)) {
          this.#writeOf(review.request)!.invalid = true;
          review.invalid('metadata.labels', 'Invalid value');
        }
        if (normalising) normalise(review);
      },
    });
    this.cluster.requests$.subscribe((request) => {
      if (request.fault) verdict.reach(`fault ${request.fault}`);
      this.#writeOf(request)?.copies.push(request);
    });
    this.cluster.writes$.subscribe(({ before, after, request, resourceVersion }) => {
      const revision = { version: Number(resourceVersion), before, after, by: this.#writeOf(request) };
      verdict.trace?.(`the cluster has ${describeRevision(revision)}`);
      this.historyOf((after ?? before)!.metadata.uid).push(revision);
      revision.by?.checkLanding(revision, normalising, verdict);
    });
  }

  /** What the gateway shows, and the ids that this withholds. */
  get view() {
    return KINDS[this.scenario.kind].views[Number(this.#redacting)];
  }

  connect({ latencyMs, opaque, projected }: ClientSetup): Send {
    const send: Send = (request, write) => this.#send(request, latencyMs, write);
    return (projected ? throughGateway : throughProxy)(opaque ? withOpaqueVersions(send) : send, this);
  }

  historyOf(uid: string): Revision[] {
    if (!this.#histories.has(uid)) this.#histories.set(uid, []);
    return this.#histories.get(uid)!;
  }

  inject(fault: Fault | SentTwice): void {
    if (fault.verb === 'patch') this.#writeFaults.push(fault);
    else this.cluster.inject(fault);
  }

  stopFaults(): void {
    this.cluster.clearFaults();
    this.#writeFaults.length = 0;
    this.#validating = false;
  }

  #send(request, latencyMs: number, write?: Write) {
    const headers = { ...request.headers, 'x-latency': String(latencyMs) };
    if (write) headers['x-write'] = String(this.writes.push(write) - 1);
    const response$ = this.cluster.transport({ ...request, headers });
    const fault = write && this.#writeFaults.shift();
    if (fault?.type === 'sent-twice') {
      this.verdict.reach('fault sent-twice');
      this.cluster.inject({ type: 'lost-response', verb: 'patch' });
      return response$.pipe(catchError(() => timer(fault.delayMs).pipe(switchMap(() => response$))));
    }
    if (fault?.type === 'late-write')
      this.quietAt = Math.max(this.quietAt, Date.now() + latencyMs + fault.delayMs);
    if (fault) this.cluster.inject(fault);
    return response$;
  }

  /** Somebody else acts on an object. One that is gone is created again. `draft` is a client's. */
  interfere(what: Change | string, name: string, draft): void {
    const { cluster, scenario } = this;
    if (what === 'redaction') {
      this.#redacting = !this.#redacting;
      return this.viewChanged$.next();
    }
    const manifest = manifestOf(scenario, name);
    const object: any = cluster.get(manifest);
    if (!object) return void cluster.create(manifest);
    if (what === 'delete') return cluster.delete(object);
    if (what === 'replace') return void cluster.recreate(object);
    const { scope } = object.metadata.labels;
    const beat = String(++this.#serial);
    const patches = {
      selector: { metadata: { labels: { scope: scope === 'in' ? 'out' : 'in' } } },
      finalize: { metadata: { finalizers: null } },
      churn: scenario.kind === 'Widget' ? { status: { beat } } : { metadata: { labels: { beat } } },
    };
    cluster.patch(object, typeof what === 'string' ? patches[what] : this.#patchFor(object, what, draft));
  }

  #patchFor(object, change: Change, draft) {
    const path = change.path.map((key) => (key === 'stringData' ? 'data' : key));
    const [id, current] = [idOf(path), valueAt(object, path)];
    let value =
      change.do === 'reverse' ? current?.toReversed() : change.do === 'set' ? change.value : undefined;
    if (change.do === 'line') value = withLine(current, change.key, change.value);
    if (value === '=back') value = this.#former.get(id);
    if (value === '=sent' || value === '=server') {
      value = draft && fieldsOf(draft).get(idOf(change.path))?.replace(/^bad/, 'o').toLowerCase();
    }
    this.#former.set(id, fieldsOf(object).get(stored(id)));
    if (object.kind === 'Secret' && path[0] === 'data') value = encodeAll(value);
    return mergePatchBetween(object, withValue(object, path, value)) as object;
  }

  #writeOf(request): Write | undefined {
    return this.writes[request?.headers['x-write']];
  }
}

/** A copy with a value put in or taken out. A new item goes first, which shifts all the others. */
function withValue(parent, [segment, ...rest]: Path, value) {
  if (segment === undefined) return value;
  const old = valueAt(parent, [segment]);
  if (old === undefined && value === undefined) return parent;
  const next = withValue(old, rest, value);
  if (typeof segment === 'string') {
    const { [segment]: replaced, ...others } = parent ?? {};
    return next === undefined ? others : { ...others, [segment]: next };
  }
  if (!old) return [{ ...segment, ...next }, ...(parent ?? [])];
  return parent.flatMap((item) => (item === old ? (next ?? []) : item));
}
