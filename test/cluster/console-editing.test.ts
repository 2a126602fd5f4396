import { inspect } from 'node:util';
import { firstValueFrom } from 'rxjs';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  autosave,
  commit,
  createObject,
  deleteObject,
  preview,
  secretValues,
  setSecretValue,
} from '../../src/index.js';
import { saveAndRollOut } from '../support/rollout-recipe.js';
import { eventually } from './support/cluster.js';
import {
  CONFIGMAPS,
  DEPLOYMENTS,
  ROUTES,
  SECRETS,
  cluster,
  connect,
  deployment,
  openConsole,
} from './support/console.js';

const outcomeOf = (outcome$): Promise<any> => firstValueFrom(outcome$);
const settings = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'settings' },
  data: { colour: 'red' },
};
const cpu = ['spec', 'template', 'spec', 'containers', { name: 'app' }, 'resources', 'limits', 'cpu'];
const managers = ({ metadata }) => metadata.managedFields.map(({ manager }) => manager);

describe.for(ROUTES.flatMap((route) => ['version', 'fields'].map((precondition) => [route, precondition])))(
  "%s, under '%s',",
  ([route, precondition]) => {
    const options = { route, precondition, fieldManager: 'my console' };

    test('a preview changes nothing, and shows what commit then stores', async () => {
      const { editor, stored } = await openConsole(DEPLOYMENTS, deployment(), options);
      editor.set(cpu, '0.5');
      editor.set(['spec', 'nope'], 1);
      const [before, state] = [await stored(), editor.state];
      const verdict = { notKept: [['spec', 'nope']], warnings: ['unknown field "spec.nope"'] };

      const previewed = await outcomeOf(preview(editor));
      expect(previewed).toMatchObject({ type: 'previewed', ...verdict });
      expect(previewed.object.spec.template.spec.containers[0].resources).toEqual({
        limits: { cpu: '500m' },
      });
      expect(await stored()).toEqual(before);
      expect(editor.state).toBe(state);

      const committed = await outcomeOf(commit(editor));
      expect(committed).toEqual({ type: 'committed', object: await stored(), ...verdict });
      expect(committed.object.spec).toEqual(previewed.object.spec);
      expect(managers(committed.object)).toContain('my console');
    });

    test('a preview gives the causes of a refusal, and tells it from a stale draft', async () => {
      const { editor, link, path } = await openConsole(DEPLOYMENTS, deployment(), options);
      editor.set(['spec', 'replicas'], -1);
      expect(await outcomeOf(preview(editor))).toMatchObject({
        type: 'refused',
        error: { causes: [{ path: ['spec', 'replicas'] }] },
      });
      editor.set(['spec', 'replicas'], 2);
      link.beforeWrite = () => cluster.patch(path, { spec: { replicas: 3 } });
      expect(await outcomeOf(preview(editor))).toEqual({ type: 'version-stale' });
    });

    test('autosave stores the last value, though each is typed while the one before is being saved', async () => {
      const { editor, link, stored } = await openConsole(CONFIGMAPS, settings, options);
      const outcomes = [];
      const saving = autosave(editor, { debounceMs: 0 }).subscribe(({ type }) => outcomes.push(type));
      onTestFinished(() => saving.unsubscribe());
      const type = (length) => {
        editor.set(['data', 'colour'], 'yellow'.slice(0, length));
        if (length < 6) link.beforeWrite = () => type(length + 1);
      };
      type(1);
      await eventually(() => expect(outcomes).toEqual(Array(6).fill('committed')));
      expect([(await stored()).data, editor.state.changes]).toEqual([{ colour: 'yellow' }, []]);
    });

    test('adding text to a Secret leaves its bytes as they were', async () => {
      const data = { binary: '//4A', marked: Buffer.from('\ufeffa\r\n').toString('base64'), empty: '' };
      const { editor, link, press, stored } = await openConsole(
        SECRETS,
        { metadata: { name: 's' }, data },
        options,
      );
      setSecretValue(editor, 'password', 'pässword 😀');
      expect(await press()).toBe('saved');
      expect(link.writes[0].body).not.toMatch(/binary|marked|empty/);
      expect((await stored()).data).toEqual({
        ...data,
        password: Buffer.from('pässword 😀').toString('base64'),
      });
      expect(Object.fromEntries(secretValues(editor.state.server))).toEqual({
        binary: { type: 'binary', bytes: Uint8Array.of(0xff, 0xfe, 0) },
        marked: { type: 'text', text: '\ufeffa\r\n' },
        empty: { type: 'text', text: '' },
        password: { type: 'text', text: 'pässword 😀' },
      });
    });
  },
);

test('the rollout recipe waits for the generation that it saved', async () => {
  const { store, editor, path } = await openConsole(DEPLOYMENTS, deployment(), { precondition: 'fields' });
  const report = async (observedGeneration, replicas, updatedReplicas) => {
    const status = { observedGeneration, replicas, updatedReplicas, readyReplicas: 1, availableReplicas: 1 };
    await cluster.patch(`${path}/status`, { status });
    await eventually(() => expect(editor.state.server.status).toEqual(status));
  };
  await report(1, 1, 1);
  editor.set(cpu, '1');
  const results = [];
  saveAndRollOut(store, editor).subscribe(({ type }) => results.push(type));
  await eventually(() => expect(editor.state).toMatchObject({ phase: 'idle', changes: [] }));
  await report(2, 2, 1);
  expect(results).toEqual([]);
  await report(2, 1, 1);
  expect(results).toEqual(['met']);
});

describe.for(ROUTES)('%s,', (route) => {
  test('an object is created once, and a stored one can be copied', async () => {
    const { source, collection } = await connect(CONFIGMAPS, { route });
    const dry = await outcomeOf(createObject(source, { ...settings, nope: 1 }, { dryRun: true }));
    expect(dry).toMatchObject({ type: 'saved', object: settings, warnings: ['unknown field "nope"'] });

    const { object } = await outcomeOf(createObject(source, settings, { fieldManager: 'ui' }));
    expect([object, managers(object)]).toEqual([await cluster.get(`${collection}/settings`), ['ui']]);
    expect(await outcomeOf(createObject(source, object))).toMatchObject({
      type: 'refused',
      error: { code: 'CONFLICT', causes: [{ path: ['metadata', 'name'] }] },
    });

    const metadata = { ...object.metadata, name: undefined, generateName: 'copy-' };
    expect(await outcomeOf(createObject(source, { ...object, metadata }))).toMatchObject({
      object: { metadata: { name: expect.stringMatching(/^copy-./) }, data: settings.data },
    });
  });

  test('a refused create names its fields, and shows nothing of a Secret', async () => {
    const { source } = await connect(SECRETS, { route });
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' } };
    const badKey = await outcomeOf(createObject(source, { ...secret, stringData: { 'a b': 'hunter2' } }));
    expect(badKey).toMatchObject({ type: 'refused', error: { causes: [{ path: ['stringData', 'a b'] }] } });
    const badValue = await outcomeOf(createObject(source, { ...secret, data: { a: 'hunter2!' } }));
    expect(badValue.type).toBe('refused');
    expect(inspect([badKey, badValue], { depth: null })).not.toContain('hunter2');
  });

  test('a delete takes the object that it was given, and no other of that name', async () => {
    const { source, collection } = await connect(CONFIGMAPS, { route });
    const first = await cluster.post(collection, settings);
    expect(await outcomeOf(deleteObject(source, first, { dryRun: true }))).toMatchObject({ type: 'saved' });
    expect(await cluster.get(`${collection}/settings`)).toEqual(first);

    const options = { propagationPolicy: 'Background', gracePeriodSeconds: 0 } as const;
    expect(await outcomeOf(deleteObject(source, first, options))).toEqual({ type: 'saved', warnings: [] });
    expect(await outcomeOf(deleteObject(source, first))).toEqual({ type: 'unavailable' });

    const second = await cluster.post(collection, settings);
    expect(await outcomeOf(deleteObject(source, first))).toEqual({ type: 'unavailable' });
    expect(await cluster.get(`${collection}/settings`)).toEqual(second);
  });

  test('a delete by a wrong version or plural does not say that the object is gone', async () => {
    const stored = await cluster.post((await connect(CONFIGMAPS, { route })).collection, settings);
    for (const slip of [{ resource: 'configmap' }, { version: 'v2' }, { group: 'absent.example.com' }]) {
      const { source } = await connect({ ...CONFIGMAPS, ...slip }, { route });
      expect(await outcomeOf(deleteObject(source, stored))).toMatchObject({ type: 'refused' });
    }
  });

  test('a Namespace, which words its 409 differently, is guarded too', async () => {
    const { source } = await connect({ version: 'v1', resource: 'namespaces', namespace: '' }, { route });
    const name = await cluster.namespace();
    const outcome = await outcomeOf(deleteObject(source, { metadata: { name, uid: 'another' } }));
    expect(outcome).toEqual({ type: 'unavailable' });
  });
});
