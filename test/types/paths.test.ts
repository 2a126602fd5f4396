import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';

const fileAt = (path) => fileURLToPath(new URL(path, import.meta.url));

test.each([
  ['literal paths and their values are checked against the resource type', './paths.ts'],
  ['pools and views keep their types, and metadata-only stores cannot be edited', './large-pages.ts'],
  ["a host's options hold an upstream, and its factories also take a function", './host-options.ts'],
])('%s', (_name, file) => {
  const { config } = ts.readConfigFile(fileAt('../../tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, fileAt('../..'));
  const program = ts.createProgram([fileAt(file)], options);
  const problems = ts.getPreEmitDiagnostics(program, program.getSourceFile(fileAt(file)));
  expect(ts.formatDiagnostics(problems, ts.createCompilerHost(options))).toBe('');
});
