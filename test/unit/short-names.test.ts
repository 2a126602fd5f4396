import { readFileSync, readdirSync } from 'node:fs';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { shortNames } from '../../scripts/short-names.mjs';

const root = new URL('../../', import.meta.url).pathname;

// The command is built on its own, with every name as it is.
const inSource = ({ fileName }) => fileName.startsWith(`${root}src/`) && !fileName.includes('/src/cli/');

/** False for a string that is only a tag: one that is stored, compared or named as a type. */
const mayBeKey = ({ parent }) =>
  !ts.isLiteralTypeNode(parent) &&
  !ts.isCaseClause(parent) &&
  !(ts.isBinaryExpression(parent) && /^[=!]==$/.test(parent.operatorToken.getText())) &&
  !(ts.isPropertyAssignment(parent) && parent.name.getText() === 'type');

/** The property names that the source uses, and those among them that a build must leave alone. */
function propertyNames() {
  const config = JSON.parse(readFileSync(`${root}tsconfig.json`, 'utf8'));
  const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
  const program = ts.createProgram(fileNames, options);
  const checker = program.getTypeChecker();
  const [used, fixed] = [new Set(), new Set()];

  const declares = (type, name) =>
    (type.isUnion() ? type.types : [type]).some((one) =>
      checker
        .getApparentType(one)
        .getProperty(name)
        ?.declarations?.every((declaration) => inSource(declaration.getSourceFile())),
    );
  const note = ({ text }, type) => {
    used.add(text);
    if (text && type && !declares(type, text)) fixed.add(text);
  };
  const visit = (node) => {
    if (ts.isStringLiteralLike(node) && mayBeKey(node)) fixed.add(node.text);
    // Left out of the reports, but read from objects that users make.
    if (ts.isPropertySignature(node) && node.getFullText().includes('@internal'))
      fixed.add(node.name.getText());
    if (ts.isPropertyAccessExpression(node)) note(node.name, checker.getTypeAtLocation(node.expression));
    if (ts.isBindingElement(node) && ts.isObjectBindingPattern(node.parent)) {
      note(node.propertyName ?? node.name, checker.getTypeAtLocation(node.parent));
    }
    if (node.name && ts.isObjectLiteralExpression(node.parent)) {
      note(node.name, checker.getContextualType(node.parent));
    }
    ts.forEachChild(node, visit);
  };
  for (const file of program.getSourceFiles().filter(inSource)) ts.forEachChild(file, visit);

  for (const report of readdirSync(`${root}api`)) {
    const text = readFileSync(`${root}api/${report}`, 'utf8');
    for (const [, name] of text.matchAll(/^\s+(?:readonly |get )?([\w$]+)\??[:(<]/gm)) fixed.add(name);
  }
  return { used, fixed };
}

test('the build shortens only internal property names, each to a letter of its own', () => {
  const { used, fixed } = propertyNames();
  const [names, letters] = [Object.keys(shortNames), Object.values(shortNames)];
  // A public member, a member of rxjs, a query parameter, and internals found by a string or on a user's object.
  expect(
    ['snapshot$', 'pipe', 'allowWatchBookmarks', 'core', 'lists'].filter((name) => !fixed.has(name)),
  ).toEqual([]);

  expect(names.filter((name) => fixed.has(name) || !used.has(name))).toEqual([]);
  expect(letters.filter((letter) => !letter || used.has(letter))).toEqual([]);
}, 120_000);
