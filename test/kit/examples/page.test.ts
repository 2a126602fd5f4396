// @vitest-environment jsdom
import { LiveResourceStore, conditionalEditors, nativeSource } from 'krm-rx';
import { fakeCluster } from 'krm-rx/testing';
import { fakeClusterHandlers } from 'krm-rx/testing/msw';
import { setupServer } from 'msw/node';
import { filter, switchMap } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';

interface Theme {
  metadata: { name: string };
  data: { colour: string };
}

// The page under test. It uses the global fetch, and knows nothing of the fake.
function mountPage(root: HTMLElement) {
  root.innerHTML = '<input disabled> <button disabled>Save</button> <output></output>';
  const input = root.querySelector('input')!;
  const button = root.querySelector('button')!;
  const output = root.querySelector('output')!;
  const scope = { version: 'v1', resource: 'configmaps', namespace: 'app' };
  const store = new LiveResourceStore(nativeSource<Theme>({ proxy: `${location.origin}/k8s`, scope }));

  conditionalEditors(store)
    .byName$({ namespace: 'app', name: 'theme' })
    .pipe(
      filter((lookup) => lookup.status === 'ready'),
      switchMap(({ editor }) => {
        input.disabled = false;
        input.oninput = () => editor.set(['data', 'colour'], input.value);
        button.onclick = () => editor.save();
        return editor.state$;
      }),
    )
    .subscribe(({ draft, canSave, conflicts: [conflict] }) => {
      input.value = draft.data.colour;
      button.disabled = !canSave;
      output.value = conflict ? `Somebody else chose ${conflict.theirs}.` : '';
    });
  return { input, button, output, close: () => store.close() };
}

test('a save does not overwrite an edit that the page has not seen', async () => {
  const metadata = { namespace: 'app', name: 'theme' };
  const theme = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { colour: 'red' } };
  const cluster = fakeCluster({ objects: [theme] });
  const server = setupServer(...fakeClusterHandlers(cluster, { proxy: '/k8s' }));
  server.listen({ onUnhandledRequest: 'error' });
  const { input, button, output, close } = mountPage(document.body);
  onTestFinished(() => {
    close();
    server.close();
  });
  const patiently = { timeout: 60_000 };

  await expect.poll(() => input.value, patiently).toBe('red');
  input.value = 'blue';
  input.dispatchEvent(new Event('input'));
  await expect.poll(() => button.disabled, patiently).toBe(false);

  cluster.holdEvents();
  cluster.patch(theme, { data: { colour: 'green' } });
  button.click();

  await expect.poll(() => output.value, patiently).toBe('Somebody else chose green.');
  expect(input.value).toBe('blue');
  expect(cluster.get<Theme>(theme)?.data.colour).toBe('green');
  expect(cluster.requests.filter(({ verb }) => verb === 'patch')).toMatchObject([{ status: 409 }]);
});
