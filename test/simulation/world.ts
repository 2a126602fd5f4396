import { mergePatchBetween } from '../../src/json/merge-patch.js';
import { type FakeCluster, fakeCluster } from '../../src/testing/index.js';
import { type Path, differences, fieldsOf, idOf, stored, valueAt } from './fields.js';
import { encodeAll } from './form.js';
import { KINDS, WIDGETS, manifestOf, normalise } from './kinds.js';
import type { Change, Scenario } from './scenario.js';
import type { Verdict } from './verdict.js';
import type { Write } from './write.js';

/** The cluster, its admission, and everybody who writes to it without an editor. */
export class World {
  readonly cluster: FakeCluster;
  readonly scope;
  /** Admission refuses text that begins with `bad`. */
  validating = true;
  readonly writes: Write[] = [];
  /** What each field held before its last change. */
  readonly #former = new Map<string, string | undefined>();
  #serial = 0;

  constructor(
    private readonly scenario: Scenario,
    readonly verdict: Verdict,
  ) {
    const { kind, normalising } = scenario;
    this.scope = { ...KINDS[kind].scope, namespace: 'app', labelSelector: 'scope=in' };
    this.cluster = fakeCluster({
      objects: [manifestOf(kind, 'one'), manifestOf(kind, 'two')],
      resources: [{ ...WIDGETS, kind: 'Widget', statusSubresource: true }],
      latencyMs: ({ headers }) => Number(headers['x-latency']),
      admit: (review) => {
        const bad = this.validating && /"bad\d*[05]"/.test(review.request.text);
        if (bad) review.invalid('metadata.labels', 'Invalid value');
        if (normalising) normalise(review);
      },
    });
    this.cluster.requests$.subscribe((request) => {
      if (request.fault) verdict.reach(`fault ${request.fault}`);
      const write = this.#writeOf(request);
      if (write) write.request = request;
    });
    this.cluster.writes$.subscribe(({ before, after, request, resourceVersion }) => {
      verdict.trace?.(
        `the cluster has ${(after ?? before)?.metadata.name}@${resourceVersion} ${describe(before, after)}`,
      );
      this.#writeOf(request)?.checkLanding(before, after, normalising, verdict);
    });
  }

  send(request, latencyMs: number, write?: Write) {
    const headers = { ...request.headers, 'x-latency': String(latencyMs) };
    if (write) headers['x-write'] = String(this.writes.push(write) - 1);
    if (write) this.verdict.trace?.(`PATCH ${request.body}`);
    return this.cluster.transport({ ...request, headers });
  }

  /** Somebody else acts on an object. One that is gone is created again. `draft` is a client's. */
  interfere(what: Change | string, name: string, draft): void {
    const { cluster, scenario } = this;
    const manifest = manifestOf(scenario.kind, name);
    const object: any = cluster.get(manifest);
    if (!object) return void cluster.create(manifest);
    if (what === 'delete') return cluster.delete(object);
    if (what === 'replace') return void cluster.recreate(object);
    const { scope, hide } = object.metadata.labels;
    const beat = String(++this.#serial);
    const patches = {
      selector: { metadata: { labels: { scope: scope === 'in' ? 'out' : 'in' } } },
      redaction: { metadata: { labels: { hide: hide ? null : 'yes' } } },
      churn: scenario.kind === 'Widget' ? { status: { beat } } : { metadata: { labels: { beat } } },
    };
    cluster.patch(object, typeof what === 'string' ? patches[what] : this.#patchFor(object, what, draft));
  }

  #patchFor(object, change: Change, draft) {
    const path = change.path.map((key) => (key === 'stringData' ? 'data' : key));
    const [id, current] = [idOf(path), valueAt(object, path)];
    let value =
      change.do === 'reverse' ? current?.toReversed() : change.do === 'set' ? change.value : undefined;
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

function describe(before, after): string {
  if (!before || !after) return after ? 'created' : 'deleted';
  const now = fieldsOf(after);
  return differences(fieldsOf(before), now)
    .map((id) => `${id}: ${now.get(id)}`)
    .join('; ');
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
