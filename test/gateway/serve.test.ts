import { firstValueFrom } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../../src/cli/serve.js';
import { conditionalEditors } from '../../src/index.js';
import { gatewayAt, until } from './support/host.js';

test("krm-rx serve --demo withholds its Secret's values, and saves a label and a new value", async () => {
  const log = [];
  const options = {
    cluster: { type: 'demo', pods: 0 },
    port: 0,
    www: undefined,
    nativeSecrets: false,
  } as const;
  const server = await serve(options, (line) => log.push(line));
  onTestFinished(() => server.close());
  const gateway = gatewayAt(new URL('/resource-stream/v1', server.url).href);
  const store = gateway.store({ version: 'v1', resource: 'secrets', namespace: 'default' });
  await until(() => expect(store.connection.status).toBe('live'));

  const editor = conditionalEditors<any>(store).open(store.snapshot.objects[0]);
  expect(editor.state.server.data).toBeUndefined();
  expect(editor.state.redacted.map(({ path }) => path)).toEqual([
    ['data', 'password'],
    ['data', 'username'],
  ]);
  editor.set(['metadata', 'labels', 'tier'], 'gold');
  editor.replaceRedacted(['stringData', 'password'], 'rotated');
  expect(await firstValueFrom(editor.save())).toMatchObject({ type: 'saved' });
  await until(() => expect(editor.state.server.metadata.labels.tier).toBe('gold'));
  expect(editor.state).toMatchObject({ changes: [], redacted: [{ rev: 2 }, { rev: 1 }] });
  expect(log).toEqual([expect.stringContaining('accepted')]);
  expect(log.join()).not.toContain('rotated');
});
