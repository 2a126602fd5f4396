import { expect, test } from 'vitest';
import { managedBy, managersOf } from '../../src/index.js';
import { configMap } from '../support/objects.js';

const tracking = (id) => ({ annotations: { 'argocd.argoproj.io/tracking-id': id } });
const instance = { labels: { 'app.kubernetes.io/instance': 'shop' } };
const fluxLabels = (group) => ({
  [`${group}.toolkit.fluxcd.io/name`]: 'shop',
  [`${group}.toolkit.fluxcd.io/namespace`]: 'ops',
});
const release = { 'meta.helm.sh/release-name': 'shop', 'meta.helm.sh/release-namespace': 'ops' };
const owned = (controller) => ({ ownerReferences: [{ kind: 'Database', name: 'shop', controller }] });

test.each([
  ['no marks', {}, undefined],
  ['a tracking id', tracking('shop:/ConfigMap:app/settings'), 'argo-cd Application shop'],
  [
    'a tracking id with a namespace',
    tracking('ops_shop:/ConfigMap:app/settings'),
    'argo-cd Application shop ops',
  ],
  ["a copy of another object's tracking id", tracking('shop:/ConfigMap:app/other'), undefined],
  ['the instance label alone', instance, undefined],
  [
    'that label where Argo CD wrote',
    { ...instance, managedFields: [{ manager: 'argocd-controller' }] },
    'argo-cd Application shop',
  ],
  ['a Kustomization', { labels: fluxLabels('kustomize') }, 'flux Kustomization shop ops'],
  [
    'reconciling disabled',
    { labels: fluxLabels('kustomize'), annotations: { 'kustomize.toolkit.fluxcd.io/reconcile': 'disabled' } },
    undefined,
  ],
  ['Helm under Flux', { labels: fluxLabels('helm'), annotations: release }, 'flux HelmRelease shop ops'],
  ['Helm', { annotations: release }, 'helm Release shop ops'],
  ["a controller, and its parent's marks", { ...owned(true), annotations: release }, 'owner Database shop'],
  ['an owner that is no controller', owned(false), undefined],
  ['marks of the wrong type', { labels: 1, annotations: [], ownerReferences: [null] }, undefined],
])('managedBy for %s', (_, metadata, expected) => {
  const by = managedBy(configMap(1, {}, metadata));
  expect(by && Object.values(by).join(' ')).toBe(expected);
});

test('managersOf gives the latest first, passes over what it cannot read, and has nobody without records', () => {
  const fieldsV1 = { 'f:data': { 'f:colour': {} } };
  const managedFields = [
    null,
    { manager: 'broken', fieldsV1: { 'f:data': 1 } },
    { manager: 'old', operation: 'Apply', time: '2026-01-01T00:00:00Z', fieldsV1 },
    { manager: 'new', operation: 'Apply', time: '2026-01-02T00:00:00Z', fieldsV1 },
  ];
  const names = (object) => managersOf(object, ['data', 'colour']).map(({ manager }) => manager);
  expect(names(configMap(1, { colour: 'red' }, { managedFields }))).toEqual(['new', 'old']);
  expect(names(configMap(1, { colour: 'red' }))).toEqual([]);
});
