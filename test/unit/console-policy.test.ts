import { describe, expect, test } from 'vitest';
import { consolePolicy } from '../../src/index.js';
import { editorRig } from '../support/editor-rig.js';
import { configMap, widget } from '../support/objects.js';

const containers = ['spec', 'template', 'spec', 'containers'];
const app = { name: 'app', image: 'app:1' };
const deployment = (version, list) => ({
  ...widget(version, { template: { spec: { containers: list } } }),
  apiVersion: 'apps/v1',
  kind: 'Deployment',
});

describe('consolePolicy', () => {
  test.for([
    [['rules'], true],
    [['subjects', 0, 'name'], true],
    [['binaryData', 'a'], true],
    [['spec', 'status'], true],
    [['metadata', 'labels'], true],
    [['metadata', 'annotations', 'a'], true],
    [['status', 'phase'], false],
    [['metadata', 'finalizers'], false],
    [['metadata', 'ownerReferences', 0], false],
    [['metadata', 'name'], false],
    [['metadata'], false],
    [['kind'], false],
    [[], false],
  ] as const)('%j is editable: %s', ([path, editable]) => {
    expect(editorRig(configMap(1), { policy: consolePolicy }).editor.isEditable(path)).toBe(editable);
  });

  test('keeps an edit on its container when a sidecar is put before it', () => {
    const { editor, push } = editorRig(deployment(1, [app]), { policy: consolePolicy });
    const sidecar = { name: 'sidecar', image: 'sidecar:1' };
    editor.set([...containers, 0, 'image'], 'app:2');
    push(deployment(2, [sidecar, app]));
    expect(editor.state.conflicts).toEqual([]);
    expect(editor.state.draft.spec.template.spec.containers).toEqual([sidecar, { ...app, image: 'app:2' }]);
  });

  test.for([
    ['a custom kind of the same name', 'example.com/v1', 'Deployment', containers],
    ['a list without keys', 'apps/v1', 'Deployment', [...containers, 0, 'args']],
    ['a member that every object has', 'apps/v1', 'Deployment', [...containers, 0, 'constructor']],
  ] as const)('gives no keys to %s', ([, apiVersion, kind, path]) => {
    expect(consolePolicy.listKeys(path, { apiVersion, kind })).toBeUndefined();
  });
});
