export type { YamlProblem } from './problem.js';
export type { TextReplacement } from './rewrite.js';
export { type YamlState, type YamlView, type YamlViewOptions, yamlView } from './yaml-view.js';
