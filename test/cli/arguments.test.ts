import { expect, test } from 'vitest';
import { parseArguments } from '../../src/cli/arguments.js';

const parse = (line) => parseArguments(line.split(' '));

test('has defaults', () => {
  const cluster = { type: 'demo', pods: 12 };
  expect(parse('serve --demo')).toEqual({ cluster, port: 8001, www: undefined, nativeSecrets: false });
});

test('takes every option, in either spelling', () => {
  const cluster = { type: 'kubeconfig', file: 'a.yaml', context: 'b' };
  const line = 'serve --kubeconfig a.yaml --context=b --port=0 --www site --native-secrets';
  expect(parse(line)).toEqual({ cluster, port: 0, www: 'site', nativeSecrets: true });
});

test.each([
  ['serve', /Choose one cluster/],
  ['serve --demo --kubeconfig a', /Choose one cluster/],
  ['serve --kubeconfig=', /--kubeconfig is empty/],
  ['serve --kubeconfig', /--kubeconfig.*missing/],
  ['serve --demo --context a', /--context goes with --kubeconfig/],
  ['serve --kubeconfig a --pods 1', /--pods goes with --demo/],
  ['serve --demo --port 65536', /--port must be a whole number/],
  ['serve --demo --port 0x50', /--port must be a whole number/],
  ['serve --demo --pods 10,000', /--pods must be .* in digits alone/],
  ['serve --demo --pods 100001', /from 0 to 100000/],
  ['serve --demo --host 0.0.0.0', /^Unknown option '--host'\. See krm-rx serve --help\.$/],
  ['serve --demo site', /Unexpected argument "site"/],
  ['proxy --demo', /Unknown command "proxy"/],
  ['--demo', /command is missing/],
])('refuses %s', (line, message) => {
  expect(() => parse(line)).toThrow(message);
});
