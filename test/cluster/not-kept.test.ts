import { firstValueFrom } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { commit, regionPolicy } from '../../src/index.js';
import { eventually } from './support/cluster.js';
import { CONFIGMAPS, DEPLOYMENTS, cluster, deployment, openConsole } from './support/console.js';

const app = ['spec', 'template', 'spec', 'containers', { name: 'app' }];
const memory = [...app, 'resources', 'limits', 'memory'];
const history = ['spec', 'revisionHistoryLimit'];
const web = () => deployment([{ name: 'app', image: 'app:1', resources: { limits: { memory: '2Gi' } } }]);

describe.for(['version', 'fields'])("under '%s',", (precondition) => {
  describe.for([
    ['2048Mi over 2Gi', memory, '2048Mi'],
    ['the removal of a field with a default', history, null],
  ])('%s', ([, path, value]) => {
    test('is reported, and stays dirty', async () => {
      const { editor, editors } = await openConsole(DEPLOYMENTS, web(), { precondition });
      editor.set(path, value);
      expect(await firstValueFrom(commit(editor))).toMatchObject({ type: 'committed', notKept: [path] });
      expect(editor.state).toMatchObject({ notKept: [path], changes: [{ path }], lastSave: 'not-stored' });
      expect(editors.unsaved).toHaveLength(1);
    });

    test('is reported, and dropped with dropNotKept', async () => {
      const { editor, editors, stored } = await openConsole(DEPLOYMENTS, web(), {
        precondition,
        dropNotKept: true,
      });
      // Alone, the write changes nothing and has no echo. Beside another edit it has one.
      for (const [replicas, lastSave] of [
        [1, 'not-stored'],
        [2, 'partly-stored'],
      ]) {
        editor.set(path, value);
        editor.set(['spec', 'replicas'], replicas);
        expect(await firstValueFrom(commit(editor))).toMatchObject({ type: 'committed', notKept: [path] });
        expect(editor.state).toMatchObject({ notKept: [path], changes: [], canSave: false, lastSave });
        expect([editor.state.draft, editors.unsaved]).toEqual([await stored(), []]);
      }
    });
  });

  test('a misspelt key in a new list item is named', async () => {
    const { editor, press, stored } = await openConsole(DEPLOYMENTS, web(), { precondition });
    const item = [...app, 'env', { name: 'MODE' }];
    editor.set(item, { name: 'MODE', vaule: 'fast' });
    expect(await press()).toBe('saved');
    expect((await stored()).spec.template.spec.containers[0].env).toEqual([{ name: 'MODE' }]);
    expect(editor.state).toMatchObject({
      notKept: [[...item, 'vaule']],
      changes: [{ path: [...item, 'vaule'], value: 'fast' }],
    });
  });

  test('removing the last finalizer of a terminating object leaves nothing in notKept', async () => {
    const finalizers = ['metadata', 'finalizers'];
    const { editor, link, path } = await openConsole(
      CONFIGMAPS,
      { metadata: { name: 'a', finalizers: ['example.com/keep'] } },
      { precondition, policy: regionPolicy([finalizers]) },
    );
    await cluster.delete(path);
    await eventually(() => expect(editor.state.server.metadata.deletionTimestamp).toBeDefined());
    const reported = [];
    editor.state$.subscribe(({ notKept }) => reported.push(...notKept));

    const release = link.holdEvents();
    editor.remove(finalizers);
    expect(await firstValueFrom(editor.save())).toMatchObject({ type: 'saved' });
    expect(editor.state.removed).toBeUndefined();
    release();
    await eventually(() => expect(editor.state.removed).toBeDefined());
    expect([reported, editor.state.changes, editor.state.lastSave]).toEqual([[], [], 'stored']);
  });
});
