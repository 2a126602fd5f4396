import { Subject, of, startWith } from 'rxjs';
import type { Backend } from '../client.js';
import { WIDGETS } from '../kinds.js';
import { ordinal } from '../oracles/fields.js';
import { passesTests, patched } from '../oracles/patches.js';
import type { Send } from '../oracles/wire.js';
import type { Revision, Write } from '../oracles/write.js';
import { describeRevision } from '../trace.js';
import type { Verdict } from '../verdict.js';

type Answer = readonly [status: number, body: object];

/** A write on its way. `response$` goes once the client has heard anything, and `answer` comes with its landing. */
export interface Transit {
  readonly write: Write;
  response$: Subject<unknown> | undefined;
  answer?: Answer;
}

const head = (status: number) => ({ status, headers: {} });

/** An API server with one object, and a network on which nothing moves until it is told to. */
export class Stage implements Backend {
  readonly scope = { ...WIDGETS, namespace: 'app' };
  object: any = {
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    metadata: { name: 'one', namespace: 'app', uid: 'u1', resourceVersion: '1' },
    spec: { a: 'old', b: 'old' },
  };
  readonly transits: Transit[] = [];
  /** The states that the watch has yet to deliver. */
  readonly events: object[] = [];
  read$: Subject<unknown> | undefined;
  readonly #watch$ = new Subject<string>();
  readonly #history: Revision[] = [];

  constructor(readonly verdict: Verdict) {}

  historyOf(): Revision[] {
    return this.#history;
  }

  connect(): Send {
    return ({ kind }, write) => {
      if (kind === 'watch') return this.#watch$.pipe(startWith(head(200)));
      if (kind === 'read') return (this.read$ = new Subject());
      if (!write) {
        const { resourceVersion } = this.object.metadata;
        const list = { kind: 'WidgetList', metadata: { resourceVersion }, items: [this.object] };
        return of(head(200), JSON.stringify(list));
      }
      const response$ = new Subject<unknown>();
      this.transits.push({ write, response$ });
      return response$;
    };
  }

  /** The write reaches the server, which applies it if its precondition holds. */
  land(transit: Transit): void {
    const { write } = transit;
    const { body } = write;
    const isJsonPatch = Array.isArray(body);
    const passes = isJsonPatch
      ? passesTests(this.object, body)
      : body.metadata.resourceVersion === this.object.metadata.resourceVersion;
    const status = passes ? 200 : isJsonPatch ? 422 : 409;
    write.copies.push({ status });
    if (passes) this.store(patched(this.object, body).spec, write);
    transit.answer = [status, passes ? this.object : { kind: 'Status', status: 'Failure', code: status }];
  }

  respond(transit: Transit): void {
    const { response$, answer } = transit;
    transit.response$ = undefined;
    reply(response$!, answer!);
  }

  /** The connection breaks. A write that has not landed still can. */
  loseAnswer(transit: Transit): void {
    const { response$ } = transit;
    transit.response$ = undefined;
    response$!.error(new TypeError('The connection broke.'));
  }

  deliverEvent(): void {
    this.#watch$.next(`${JSON.stringify({ type: 'MODIFIED', object: this.events.shift() })}\n`);
  }

  answerRead(): void {
    const { read$ } = this;
    this.read$ = undefined;
    reply(read$!, [200, this.object]);
  }

  store(spec, by?: Write): void {
    const before = this.object;
    const version = ordinal(before) + 1;
    this.object = { ...before, metadata: { ...before.metadata, resourceVersion: String(version) }, spec };
    const revision = { version, before, after: this.object, by };
    this.verdict.trace?.(`the cluster has ${describeRevision(revision)}`);
    this.#history.push(revision);
    this.events.push(this.object);
    by?.checkLanding(revision, false, this.verdict);
  }

  /** Moves everything that is under way to its end. */
  flush(afterEach: () => void): void {
    for (;;) {
      const transit = this.transits.find(({ answer, response$ }) => !answer || response$);
      if (transit && !transit.answer) this.land(transit);
      else if (transit) this.respond(transit);
      else if (this.events.length > 0) this.deliverEvent();
      else if (this.read$) this.answerRead();
      else return;
      afterEach();
    }
  }
}

function reply(response$: Subject<unknown>, [status, body]: Answer): void {
  response$.next(head(status));
  response$.next(JSON.stringify(body));
  response$.complete();
}
