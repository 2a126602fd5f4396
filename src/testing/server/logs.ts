import { EMPTY, Subject, asyncScheduler, concat, defer, filter, map, merge, of, takeWhile } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { KrmObject } from '../../api/kubernetes/object.js';
import { readPath } from '../../json/path.js';
import { type Json, isList, member, textOf } from '../../json/value.js';
import { type FakeRequest, isSet } from '../request.js';
import { Ring } from '../ring.js';
import { Refusal } from './refusal.js';
import type { Response$ } from './response.js';
import type { Storage } from './storage.js';

interface Line {
  readonly at: number;
  readonly timestamp: string;
  readonly text: string;
}

// Stands in for the rotation of a log's file.
const MAX_LINES = 5000;

/** The logs of all Pods. A container has one for each run, which its `restartCount` tells apart. */
export class Logs {
  readonly #storage: Storage;
  /** By the Pod's UID, and then by container and run. */
  readonly #logs = new Map<string, Map<string, Ring<Line>>>();
  readonly #written$ = new Subject<{ readonly log: Ring<Line>; readonly line: Line }>();
  #count = 0;

  constructor(storage: Storage) {
    this.#storage = storage;
    storage.changes$.subscribe(({ before, after }) => {
      if (before && !after) this.#logs.delete(before.metadata.uid);
    });
  }

  write(pod: KrmObject | undefined, text: string, container = containersOf(pod)[0] ?? ''): void {
    if (pod?.kind !== 'Pod' || !containersOf(pod).includes(container) || typeof text !== 'string') {
      throw new KrmError(
        'INVALID_ARGUMENT',
        'writeLog() needs a stored Pod, text, and one of its containers.',
      );
    }
    const log = this.#logOf(pod, container, runOf(pod, container).number);
    for (const part of text.replace(/\n$/, '').split('\n')) {
      const at = asyncScheduler.now();
      // Virtual time may stand still, and a kubelet's clock does not.
      const nanoseconds = String(this.#count++ % 1e6).padStart(6, '0');
      const line = { at, timestamp: new Date(at).toISOString().replace('Z', `${nanoseconds}Z`), text: part };
      log.push(line);
      this.#written$.next({ log, line });
    }
  }

  /** Answers a request for the log subresource. A followed one ends when that run of the container does. */
  serve(pod: KrmObject, { query }: FakeRequest): Response$ {
    const container = chosenContainer(pod, query.container);
    const run = runOf(pod, container);
    const number = isSet(query.previous) && !run.waiting ? run.number - 1 : run.number;
    const named = `container "${container}" in pod "${pod.metadata.name}"`;
    if (run.waiting && !run.over) throw new Refusal(400, `${named} is waiting to start`);
    if (number < 0) throw new Refusal(400, `previous terminated ${named} not found`);

    const log = this.#logOf(pod, container, number);
    const { sinceSeconds, sinceTime = '', tailLines = Infinity } = query;
    const since = sinceSeconds
      ? asyncScheduler.now() - Number(sinceSeconds) * 1000
      : Date.parse(sinceTime) || 0;
    const print = ({ timestamp, text }: Line): string =>
      `${isSet(query.timestamps) ? `${timestamp} ` : ''}${text}\n`;
    const held$ = defer(() => {
      const lines = log.toArray();
      const tail = lines.slice(Math.max(0, lines.length - Number(tailLines))).filter(({ at }) => at >= since);
      return tail.length > 0 ? of(tail.map(print).join('')) : EMPTY;
    });
    const head$ = of({ status: 200, headers: { 'content-type': 'text/plain' } });
    if (!isSet(query.follow) || run.over || number < run.number) return concat(head$, held$);

    const added$ = this.#written$.pipe(
      filter((written) => written.log === log),
      map(({ line }) => print(line)),
    );
    const over$ = this.#storage.changes$.pipe(
      filter(({ before }) => before?.metadata.uid === pod.metadata.uid),
      filter(
        ({ after }) => !after || runOf(after, container).over || runOf(after, container).number !== number,
      ),
      map(() => undefined),
    );
    return concat(head$, merge(over$, added$, held$).pipe(takeWhile((text) => text !== undefined)));
  }

  #logOf({ metadata: { uid } }: KrmObject, container: string, run: number): Ring<Line> {
    const ofPod = this.#logs.get(uid) ?? new Map<string, Ring<Line>>();
    const log = ofPod.get(`${container}/${run}`) ?? new Ring<Line>(MAX_LINES);
    this.#logs.set(uid, ofPod.set(`${container}/${run}`, log));
    // A node keeps the latest run and the one before.
    ofPod.delete(`${container}/${run - 2}`);
    return log;
  }
}

function chosenContainer(pod: KrmObject, asked: string | undefined): string {
  const [only, ...others] = itemsAt(pod, 'spec', 'containers').map((container) => textOf(container, 'name'));
  const { name } = pod.metadata;
  if (asked && containersOf(pod).includes(asked)) return asked;
  if (asked) throw new Refusal(400, `container ${asked} is not valid for pod ${name}`);
  if (only && others.length === 0) return only;
  throw new Refusal(400, `a container name must be specified for pod ${name}`);
}

function containersOf(pod: KrmObject | undefined): string[] {
  const all = [...itemsAt(pod, 'spec', 'containers'), ...itemsAt(pod, 'spec', 'initContainers')];
  return all.map((container) => textOf(container, 'name'));
}

/** The latest run of a container. Without a status, it is the first and goes on. */
function runOf(pod: KrmObject, container: string): { number: number; waiting: boolean; over: boolean } {
  const all = [
    ...itemsAt(pod, 'status', 'containerStatuses'),
    ...itemsAt(pod, 'status', 'initContainerStatuses'),
  ];
  const status = all.find((each) => member(each, 'name') === container);
  const waiting = readPath(status, ['state', 'waiting']) !== undefined;
  const over = readPath(status, [waiting ? 'lastState' : 'state', 'terminated']) !== undefined;
  return { number: Number(member(status, 'restartCount') ?? 0), waiting, over };
}

function itemsAt(pod: KrmObject | undefined, ...path: string[]): readonly Json[] {
  const items = readPath(pod, path);
  return isList(items) ? items : [];
}
