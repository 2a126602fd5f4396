import { firstValueFrom } from 'rxjs';
import { afterEach, expect, it, vi } from 'vitest';
import { createObject, fetchTransport, nativeSource } from '../../src/index.js';

afterEach(() => vi.useRealTimers());

it('says that open streams may be why a write timed out, from five on', async () => {
  vi.useFakeTimers();
  const transport = fetchTransport(() => new Promise(() => undefined));
  const source = nativeSource({ proxy: '/k8s', scope: { version: 'v1', resource: 'namespaces' }, transport });
  const timedOut = async () => {
    const outcome = firstValueFrom(
      createObject(source, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'a' } }),
    );
    await vi.advanceTimersByTimeAsync(30_000);
    return ((await outcome) as any).error.message;
  };
  const request = (kind) => transport({ kind, method: 'GET', url: '/k8s', headers: {} }).subscribe();
  const open = ['watch', 'watch', 'watch', 'watch', 'watch', 'list'].map(request);

  expect(await timedOut()).toMatch(/5 streams are open.*WebSockets/);
  open[0].unsubscribe();
  expect(await timedOut()).toBe('The server did not answer within 30 s.');
  for (const each of open) each.unsubscribe();
});
