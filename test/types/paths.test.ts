import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';

const fileAt = (path) => fileURLToPath(new URL(path, import.meta.url));

test('literal paths and their values are checked against the resource type', () => {
  const { config } = ts.readConfigFile(fileAt('../../tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, fileAt('../..'));
  const program = ts.createProgram([fileAt('./paths.ts')], options);
  const problems = ts.getPreEmitDiagnostics(program, program.getSourceFile(fileAt('./paths.ts')));
  expect(ts.formatDiagnostics(problems, ts.createCompilerHost(options))).toBe('');
});
