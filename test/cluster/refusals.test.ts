import { inspect } from 'node:util';
import { firstValueFrom } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { commit, createObject, deleteObject, preview } from '../../src/index.js';
import { yamlView } from '../../src/yaml/index.js';
import { installWebhook } from '../contract/webhook.js';
import {
  CONFIGMAPS,
  DEPLOYMENTS,
  ROUTES,
  SECRETS,
  cluster,
  connect,
  deployment,
  installGadgets,
  openConsole,
} from './support/console.js';

const outcomeOf = (outcome$): Promise<any> => firstValueFrom(outcome$);
const pod = ['spec', 'template'];
const app = [...pod, 'spec', 'containers', { name: 'app' }];
const named = (kind, rest) => ({ apiVersion: 'v1', kind, metadata: { name: 'a' }, ...rest });

/** Saves one edit, which the server must refuse, and takes it back. */
async function refusalOf(editor, path, value) {
  editor.set(path, value);
  const { type, error } = await outcomeOf(editor.save());
  editor.discard();
  expect(type).toBe('refused');
  return error;
}

async function expectCauses(editor, cases) {
  for (const [path, value, message, at = path] of cases) {
    const error = await refusalOf(editor, path, value);
    expect(error.causes).toMatchObject([{ path: at, message: expect.stringMatching(message) }]);
    expect(inspect(error, { depth: null })).not.toMatch(/hunter2|aHVudGVyMg|Go struct/);
  }
}

describe.for([
  [ROUTES[0], 'version'],
  [ROUTES[1], 'fields'],
])("%s, under '%s',", ([route, precondition]) => {
  const options = { route, precondition, fieldValidation: 'Strict' };

  test("a Deployment's refusal has its cause on the field", async () => {
    const limits = { cpu: '1' };
    const containers = [
      { name: 'app', image: 'app:1', env: [{ name: 'A', value: 'hunter2' }], resources: { limits } },
    ];
    const { editor, stored } = await openConsole(DEPLOYMENTS, deployment(containers), options);
    await expectCauses(editor, [
      [[...app, 'resources'], { limit: limits }, /^Unknown field$/, [...app, 'resources', 'limit']],
      [[...app, 'env', { name: 'PORT' }, 'value'], 8080, /must be text/],
      [['spec', 'replicas'], 1.5, /must be a whole number/],
      [[...app, 'args'], 'run', /must be a list/],
      [[...app, 'resources', 'limits', 'memory'], '2GB', /must be a quantity/],
      [['metadata', 'labels', 'version'], 2, /must be text/],
      [['metadata', 'labels', 'a b'], 'c', /name part must consist/],
      [[...pod, 'metadata', 'labels', 'tier'], 'no way', /a valid label/],
      [['metadata', 'annotations', 'note'], 'x'.repeat(270_000), /^Too long/],
    ]);
    expect((await stored()).metadata.generation).toBe(1);
  });

  test('so has that of a ConfigMap or a Secret, whose values stay out of it', async () => {
    const big = 'x'.repeat(1_100_000);
    const map = await openConsole(CONFIGMAPS, named('ConfigMap', { data: { a: 'b' } }), options);
    await expectCauses(map.editor, [
      [['data', 'big'], big, /^Too long/],
      [['binaryData', 'b'], 'YQ', /must be base64/],
    ]);

    const data = { token: btoa('hunter2') };
    const secret = await openConsole(SECRETS, named('Secret', { data }), options);
    await expectCauses(secret.editor, [
      [['stringData', 'big'], big, /at most 1 MiB/],
      [['data', 'b'], 'hunter2!', /must be base64/],
      [['stringData', 'pin'], 1234, /must be text/],
      [['dta'], { b: 'hunter2' }, /^Unknown field$/],
    ]);

    const locked = await openConsole(SECRETS, named('Secret', { data, immutable: true }), options);
    await expectCauses(locked.editor, [[['data', 'token'], 'YQ==', /the Secret is immutable/, ['data']]]);
  });

  test('a create has its causes too', async () => {
    const { source } = await connect(DEPLOYMENTS, { route });
    const create = (rest) =>
      outcomeOf(
        createObject(source, deployment([{ name: 'app', image: 'a', ...rest }]), {
          fieldValidation: 'Strict',
        }),
      );
    const container = [...pod, 'spec', 'containers', 0];
    expect((await create({ imgae: 'b' })).error.causes).toMatchObject([{ path: [...container, 'imgae'] }]);
    expect((await create({ args: ['a', 1] })).error.causes).toMatchObject([
      { path: [...container, 'args', 1] },
    ]);
  });

  test("a webhook's denial is a refusal after one request, whatever its code", async () => {
    const { editor, store, link } = await openConsole(
      CONFIGMAPS,
      named('ConfigMap', { data: { a: 'b' } }),
      options,
    );
    let code;
    await installWebhook(
      cluster,
      store.scope.namespace,
      ({ deny }) => code && deny('add labels: {"owner"}', code),
    );
    editor.set(['data', 'a'], 'c');
    const calls = [
      () => commit(editor),
      () => preview(editor),
      () => deleteObject(store, editor.state.server),
    ];
    for (code of [404, 409, 422, 500]) {
      for (const call of calls) {
        link.writes.length = 0;
        const { type, error } = await outcomeOf(call());
        expect([type, error?.httpStatus, link.writes.length]).toEqual(['refused', code, 1]);
        expect(error.message).toMatch(/denied the request: add labels: \{"owner"\}$/);
      }
    }
  });
});

test('a custom resource: too large to store, and a cause without the aside on <nil>', async () => {
  const { type, gadget } = await installGadgets({
    n: { type: 'integer', 'x-kubernetes-validations': [{ rule: 'self < 9' }] },
  });
  const { editor } = await openConsole(type, gadget({ n: 1 }));
  for (const size of [1_700_000, 2_500_000]) {
    expect((await refusalOf(editor, ['spec', 'text'], 'x'.repeat(size))).code).toBe('TOO_LARGE');
  }
  await expectCauses(editor, [[['spec', 'n'], 1.5, /must be of type integer/]]);
});

test('a cause from a rule across fields goes when the field that set it off is set back', async () => {
  const rules = [{ rule: "self.tier != 'prod' || self.replicas >= 3", fieldPath: '.replicas' }];
  const properties = { tier: { type: 'string' }, replicas: { type: 'integer' } };
  const { type, gadget } = await installGadgets({
    size: { type: 'object', properties, 'x-kubernetes-validations': rules },
  });
  const { editor, press } = await openConsole(type, gadget({ size: { tier: 'test', replicas: 1 } }));
  editor.set(['spec', 'size', 'tier'], 'prod');
  editor.set(['spec', 'note'], 'still unsaved');
  expect(await press()).toBe('refused');
  expect(editor.state.causes).toMatchObject([{ path: ['spec', 'size', 'replicas'] }]);
  editor.set(['spec', 'size', 'tier'], 'test');
  expect(editor.state.causes).toEqual([]);
  expect(await press()).toBe('saved');
});

test("a null in a custom resource's list is kept, or the save is refused", async () => {
  const { type, gadget } = await installGadgets();
  const charts = (version) => [{ version }, { values: { cpuLimit: null } }];
  const version = ['spec', 'charts', 0, 'version'];

  const { editor, stored, press, store } = await openConsole(type, gadget({ charts: charts('a') }), {
    route: ROUTES[1],
    precondition: 'fields',
  });
  editor.set(version, 'b');
  expect([await press(), (await stored()).spec.charts]).toEqual(['saved', charts('b')]);
  const view = yamlView(editor);
  view.setText(view.state.text.replace('version: b', 'version: c'));
  expect([await press(), (await stored()).spec.charts]).toEqual(['saved', charts('c')]);
  expect(editor.state).toMatchObject({ changes: [], conflicts: [], notKept: [] });

  const copy = await outcomeOf(createObject(store, { ...editor.state.server, metadata: { name: 'copy' } }));
  expect(copy.object.spec.charts).toEqual(charts('c'));

  const merging = await openConsole(type, gadget({ charts: charts('a') }));
  const { message } = await refusalOf(merging.editor, version, 'b');
  expect(message).toMatch(/spec\.charts\[1\]\.values\.cpuLimit.*precondition 'fields'/);
  merging.editor.set(['spec', 'other'], 1);
  expect([await merging.press(), (await merging.stored()).spec.charts]).toEqual(['saved', charts('a')]);
});
