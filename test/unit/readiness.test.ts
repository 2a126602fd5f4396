import { expect, test } from 'vitest';
import { conditionIs, formatSelector, rolledOut } from '../../src/index.js';

const at = (generation, status, rest = {}) => ({ metadata: { name: 'web', generation }, status, ...rest });
const ready = (rest = {}) => [
  { type: 'Other', status: 'False' },
  { type: 'Ready', status: 'True', ...rest },
];

test.each([
  ['without generations', at(undefined, { conditions: ready() }), true],
  ['whose controller reports none', at(2, { conditions: ready() }), true],
  ['whose status is current', at(2, { observedGeneration: 2, conditions: ready() }), true],
  ['whose status is behind', at(2, { observedGeneration: 1, conditions: ready() }), false],
  ['whose status is behind, as text', at(10, { observedGeneration: '9', conditions: ready() }), false],
  [
    'whose condition is behind',
    at(2, { observedGeneration: 2, conditions: ready({ observedGeneration: 1 }) }),
    false,
  ],
  ['with another status', at(1, { conditions: ready({ status: 'Unknown' }) }), false],
  ['without a status', at(1, undefined), false],
])('conditionIs for an object %s', (_, object, expected) => {
  expect(conditionIs('ready')(object)).toBe(expected);
});

test('an absent condition is not False', () => {
  const object = at(1, { conditions: ready() });
  expect([conditionIs('Other', 'False')(object), conditionIs('Absent', 'False')(object)]).toEqual([
    true,
    false,
  ]);
});

const done = { observedGeneration: 2, replicas: 3, updatedReplicas: 3, availableReplicas: 3 };
const partitioned = { replicas: 3, updateStrategy: { rollingUpdate: { partition: 2 } } };
const daemons = {
  observedGeneration: 2,
  desiredNumberScheduled: 2,
  updatedNumberScheduled: 2,
  numberAvailable: 2,
};

test.each([
  ['Deployment', { replicas: 3 }, done, true],
  ['Deployment', { replicas: 3 }, { ...done, observedGeneration: 1 }, false],
  ['Deployment', { replicas: 3 }, { ...done, replicas: 4 }, false],
  ['Deployment', { replicas: 3 }, { ...done, updatedReplicas: 2 }, false],
  ['Deployment', { replicas: 3 }, { ...done, availableReplicas: 2 }, false],
  ['Deployment', { replicas: 1 }, done, false],
  ['Deployment', { replicas: 0 }, { observedGeneration: 2 }, true],
  ['Deployment', { replicas: 0 }, {}, false],
  ['StatefulSet', { replicas: 3 }, { ...done, updatedReplicas: 1 }, false],
  ['StatefulSet', partitioned, { ...done, updatedReplicas: 1 }, true],
  ['StatefulSet', partitioned, { ...done, updatedReplicas: undefined }, false],
  ['DaemonSet', {}, daemons, true],
  ['DaemonSet', {}, { ...daemons, numberAvailable: 1 }, false],
  ['DaemonSet', {}, { ...daemons, updatedNumberScheduled: 1 }, false],
])('rolledOut of a %s with %j and %j is %s', (kind, spec, status, expected) => {
  expect(rolledOut(at(2, status, { kind, spec }))).toBe(expected);
});

test('rolledOut refuses a kind that it would never find rolled out', () => {
  expect(() => rolledOut(at(1, {}, { kind: 'Job' }))).toThrow(/use conditionIs/);
});

test('formatSelector sorts, and refuses what would select other objects than were meant', () => {
  const matchExpressions = [
    { key: 'tier', operator: 'NotIn', values: ['b', 'a'] },
    { key: 'old', operator: 'DoesNotExist' },
  ];
  expect(formatSelector({ matchLabels: { z: '1', app: 'web' }, matchExpressions })).toBe(
    '!old,app=web,tier notin (a,b),z=1',
  );
  for (const selector of [undefined, null, 'app=web', { app: 'web' }, { matchLabels: { app: 'a,b' } }]) {
    expect(() => formatSelector(selector as never)).toThrow(
      expect.objectContaining({ code: 'INVALID_ARGUMENT' }),
    );
  }
});
