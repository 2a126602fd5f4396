import { NEVER, defer, finalize, timer } from 'rxjs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Rechecks } from '../../src/host/gateway/rechecks.js';

const EVERY_MS = 60_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Streams whose checks have all just fallen due. */
function streams(count, check$) {
  const rechecks = new Rechecks(EVERY_MS);
  const [started, underWay] = [[], new Set()];
  const stops = Array.from({ length: count }, (_, stream) => {
    const noted$ = defer(() => {
      started.push(stream);
      underWay.add(stream);
      return check$.pipe(finalize(() => underWay.delete(stream)));
    });
    return rechecks.repeat(noted$, {});
  });
  vi.advanceTimersByTime(EVERY_MS);
  return { started, underWay, stops };
}

test('checks that fall due together run 50 at a time, in order, and again in the next period', () => {
  const { started } = streams(120, timer(100));
  expect(started).toHaveLength(50);
  vi.advanceTimersByTime(100);
  expect(started).toHaveLength(100);
  vi.advanceTimersByTime(5000);
  expect(started).toEqual([...Array(120).keys()]);
  vi.advanceTimersByTime(EVERY_MS - 5100);
  expect(started).toHaveLength(170);
});

test('a check that hangs holds the others up for a second, and is not started twice', () => {
  const { started } = streams(120, NEVER);
  vi.advanceTimersByTime(999);
  expect(started).toHaveLength(50);
  vi.advanceTimersByTime(1);
  expect(started).toHaveLength(100);
  vi.advanceTimersByTime(3 * EVERY_MS);
  expect(started).toHaveLength(120);
});

test('a stream that ends leaves the queue, or stops its check and hands on its turn', () => {
  const { started, underWay, stops } = streams(53, NEVER);
  stops[50]();
  stops[0]();
  expect([started.slice(50), underWay.has(0)]).toEqual([[51], false]);
  for (const stop of stops) stop();
  expect([underWay.size, vi.getTimerCount()]).toEqual([0, 0]);
});
