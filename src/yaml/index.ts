export type { TextRange } from './locate.js';
export type { YamlProblem } from './problem.js';
export { type Manifests, readManifests } from './read-manifests.js';
export type { TextReplacement } from './rewrite.js';
export { type YamlState, type YamlView, type YamlViewOptions, yamlView } from './yaml-view.js';
