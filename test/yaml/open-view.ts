import { expect } from 'vitest';
import { yamlView } from '../../src/yaml/index.js';
import { widget } from '../support/objects.js';
import { openRig } from '../support/open-rig.js';

export const lastApplied = 'kubectl.kubernetes.io/last-applied-configuration';
export const app = { name: 'app', image: 'app:1' };
export const mesh = { name: 'mesh', image: 'mesh:1' };
export const web = (version, spec = {}, ready = 0) =>
  widget(version, { replicas: 1, containers: [app], ...spec }, { status: { ready } });

/** Adds a YAML view to a rig. `type` replaces a piece of its text. */
export function withView<Rig extends { editor }>(rig: Rig, viewOptions?) {
  const view = yamlView(rig.editor, viewOptions);
  const type = (from, to) => {
    expect(view.state.text).toContain(from);
    view.setText(view.state.text.replace(from, to));
  };
  return { ...rig, view, type };
}

export const open = (object, options?, viewOptions?) => withView(openRig(object, options), viewOptions);
