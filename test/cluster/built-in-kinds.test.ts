import { firstValueFrom } from 'rxjs';
import { expect, test } from 'vitest';
import { commit, consolePolicy, loadSchema, nativeSource, withOpenAPIKeyedLists } from '../../src/index.js';
import { eventually } from './support/cluster.js';
import {
  DEPLOYMENTS,
  ROUTES,
  cluster,
  connect,
  deployment,
  installGadgets,
  openConsole,
} from './support/console.js';

const containers = ['spec', 'template', 'spec', 'containers'];
const rbac = { group: 'rbac.authorization.k8s.io', version: 'v1' };

const schemaOf = (scope): Promise<any> =>
  firstValueFrom(loadSchema(nativeSource({ proxy: cluster.url, fetch: cluster.fetchAs(), scope })));

/** Each list in a schema, as its path and the keys that the server declares for it. */
function listsIn(schema, path = []) {
  if (schema.type === 'array') {
    return [[path, schema['x-kubernetes-list-map-keys']], ...listsIn(schema.items, [...path, 0])];
  }
  return Object.entries(schema.properties ?? {})
    .filter(([name]) => name !== 'metadata' && name !== 'status')
    .flatMap(([name, property]) => listsIn(property, [...path, name]));
}

test.for([
  ...['pods', 'podtemplates', 'replicationcontrollers', 'services', 'serviceaccounts'].map((r) => ['', r]),
  ...['deployments', 'statefulsets', 'daemonsets', 'replicasets'].map((resource) => ['apps', resource]),
  ...['jobs', 'cronjobs'].map((resource) => ['batch', resource]),
  ['admissionregistration.k8s.io', 'mutatingwebhookconfigurations'],
  ['admissionregistration.k8s.io', 'validatingwebhookconfigurations'],
])(
  "consolePolicy keys exactly the lists that the server's OpenAPI does: %s %s",
  async ([group, resource]) => {
    const schema = await schemaOf({ group, version: 'v1', resource });
    const type = {
      apiVersion: group ? `${group}/v1` : 'v1',
      kind: schema['x-kubernetes-group-version-kind'][0].kind,
    };
    const declared = listsIn(schema);
    expect(declared.filter(([, keys]) => keys)).not.toEqual([]);
    expect(declared.map(([path]) => [path, consolePolicy.listKeys(path, type as any)])).toEqual(declared);
  },
);

test.for(['version', 'fields'])(
  "an edit stays on its container when a sidecar is put before it, under '%s'",
  async (precondition) => {
    const { editor, link, path, stored } = await openConsole(DEPLOYMENTS, deployment(), { precondition });
    editor.set([...containers, 0, 'image'], 'app:2');
    const sidecar = { name: 'sidecar', image: 'sidecar:1' };
    link.beforeWrite = () =>
      cluster.patch(path, { spec: deployment([sidecar, { name: 'app', image: 'app:1' }]).spec });
    expect(await firstValueFrom(commit(editor))).toMatchObject({ type: 'committed', notKept: [] });
    expect((await stored()).spec.template.spec.containers).toMatchObject([
      sidecar,
      { name: 'app', image: 'app:2' },
    ]);
    expect(link.writes).toHaveLength(2);
  },
);

test('a port that is added without its protocol settles on the default', async () => {
  const { editor, press } = await openConsole(DEPLOYMENTS, deployment());
  editor.set([...containers, { name: 'app' }, 'ports'], [{ containerPort: 80 }]);
  expect([await press(), editor.state.changes]).toEqual(['saved', []]);
  expect(editor.state.draft.spec.template.spec.containers[0].ports).toEqual([
    { containerPort: 80, protocol: 'TCP' },
  ]);
});

test("a Role's rules and a binding's subjects can be saved", async () => {
  const metadata = { name: 'readers' };
  const roleRef = { apiGroup: rbac.group, kind: 'Role', name: 'readers' };
  for (const [resource, manifest, field, item] of [
    ['roles', { metadata }, 'rules', { apiGroups: [''], resources: ['pods'], verbs: ['get'] }],
    ['rolebindings', { metadata, roleRef }, 'subjects', { apiGroup: rbac.group, kind: 'User', name: 'bob' }],
  ] as const) {
    const { editor, press, stored } = await openConsole({ ...rbac, resource }, manifest);
    editor.set([field, 0], item);
    expect([await press(), (await stored())[field]]).toEqual(['saved', [item]]);
  }
});

test.for(ROUTES)('loadSchema gives a custom resource its list keys, %s', async (route) => {
  const { type, gadget } = await installGadgets({
    parts: {
      type: 'array',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['id'],
      items: {
        type: 'object',
        required: ['id'],
        properties: { id: { type: 'string' }, size: { type: 'integer' } },
      },
    },
  });
  const { source } = await connect(type, { route });
  const schema: any = await eventually(() => firstValueFrom(loadSchema(source)));
  expect(schema.properties.metadata.properties.labels.type).toBe('object');

  const policy = withOpenAPIKeyedLists(consolePolicy, schema);
  const page = await openConsole(type, gadget({ parts: [{ id: 'a', size: 1 }] }), { route, policy });
  page.editor.set(['spec', 'parts', { id: 'a' }, 'size'], 2);
  page.link.beforeWrite = () =>
    cluster.patch(page.path, { spec: { parts: [{ id: 'b' }, { id: 'a', size: 1 }] } });
  expect(await firstValueFrom(commit(page.editor))).toMatchObject({
    object: { spec: { parts: [{ id: 'b' }, { id: 'a', size: 2 }] } },
  });
});

test('loadSchema ends on the schema of CRDs, which contains itself', async () => {
  const schema = await schemaOf({
    group: 'apiextensions.k8s.io',
    version: 'v1',
    resource: 'customresourcedefinitions',
  });
  const { openAPIV3Schema } = schema.properties.spec.properties.versions.items.properties.schema.properties;
  expect(openAPIV3Schema.properties.$ref.type).toBe('string');
  expect(JSON.stringify(schema)).not.toContain('#/components/');
});

test.for([{ resource: 'nothings' }, { group: 'nowhere.example.com', resource: 'nothings' }])(
  'loadSchema fails with NOT_FOUND for %o',
  (scope) => expect(schemaOf({ version: 'v1', ...scope })).rejects.toMatchObject({ code: 'NOT_FOUND' }),
);
