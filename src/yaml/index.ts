/**
 * A draft as YAML text, and pasted manifests. It needs the package `yaml`.
 *
 * @module krm-rx/yaml
 */

export type { TextReplacement } from './difference.js';
export type { TextRange } from './locate.js';
export type { YamlProblem } from './problem.js';
export { type Manifests, readManifests } from './read-manifests.js';
export type { YamlState, YamlView, YamlViewOptions } from './view-types.js';
export { yamlView } from './yaml-view.js';
