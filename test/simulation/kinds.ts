import { type Projection, regionPolicy, withOpenAPIKeyedLists } from '../../src/index.js';
import type { AdmissionReview } from '../../src/testing/index.js';
import { type Path, decode, encode } from './oracles/fields.js';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export const WIDGETS = { group: 'example.com', version: 'v1', resource: 'widgets' };

const ITEMS = ['spec', 'items'];
const item = (name, ...rest): Path => [...ITEMS, { name }, ...rest];
const LABEL = ['metadata', 'labels', 'tier'];
const NOTE = ['metadata', 'annotations', 'note'];

export const FINALIZERS: Path = ['metadata', 'finalizers'];

/** A gateway's settings, and the ids that they withhold. */
const view = (projection: Projection, redact: string[] = [], hidden = redact.map((it) => it.slice(1))) => ({
  projection,
  redact,
  hidden,
});

/**
 * What can be edited. `leaves` hold text, and `wholes` are the maps, items and lists above them. Of the
 * gateway's two `views`, the second withholds values.
 */
export const KINDS = {
  ConfigMap: {
    scope: { version: 'v1', resource: 'configmaps' },
    content: { apiVersion: 'v1', data: { a: 'a0', b: 'b0' } },
    leaves: [['data', 'a'], ['data', 'b'], ['data', 'c'], ['data', 'locked'], LABEL, NOTE] as Path[],
    wholes: [['data']] as Path[],
    views: [view('krm-full/v1'), view('krm-full/v1', ['/data/a', '/data/c'])],
  },
  Secret: {
    scope: { version: 'v1', resource: 'secrets' },
    content: { apiVersion: 'v1', stringData: { a: 'a0', b: 'b0' } },
    leaves: [...['a', 'b', 'c'].map((key) => ['stringData', key]), ['data', 'a'], ['data', 'b'], NOTE],
    wholes: [['data'], ['stringData']] as Path[],
    views: [view('krm-raw/v1'), view('krm-full/v1', [], ['data'])],
  },
  Widget: {
    scope: WIDGETS,
    content: {
      apiVersion: 'example.com/v1',
      spec: {
        size: 's0',
        items: [
          { name: 'web', image: 'w0', pull: 'always', env: [{ name: 'a', value: 'e0' }] },
          { name: 'log', image: 'l0', pull: 'always' },
        ],
      },
    },
    leaves: [
      ...[item('web', 'image'), item('web', 'cpu'), item('log', 'image'), item('db', 'image')],
      ...[item('web', 'env', { name: 'a' }, 'value'), item('web', 'env', { name: 'b' }, 'value')],
      ...[
        ['spec', 'size'],
        ['spec', 'locked'],
        ['spec', 'limits', 'cpu'],
        ['spec', 'limits', 'memory'],
      ],
    ] as Path[],
    wholes: [
      ...[ITEMS, item('web'), item('log'), item('db'), item('web', 'env'), item('web', 'env', { name: 'a' })],
      ['spec', 'limits'],
    ],
    views: [view('krm-spec/v1'), view('krm-spec/v1', ['/spec/size', '/spec/limits/cpu'])],
  },
};

export type Kind = keyof typeof KINDS;

/** Paths that no policy may open. */
export const FORBIDDEN: Path[] = [
  ['metadata'],
  ['metadata', 'annotations'],
  ['metadata', 'annotations', LAST_APPLIED],
  ['metadata', 'managedFields'],
  ['metadata', 'resourceVersion'],
];

export const manifestOf = ({ kind, finalizers }: { kind: Kind; finalizers: boolean }, name: string) => ({
  kind,
  metadata: {
    name,
    namespace: 'app',
    labels: { scope: 'in' },
    ...(finalizers && { finalizers: ['example.com/cleanup'] }),
    ...(name === 'one' && { annotations: { [LAST_APPLIED]: '{}' } }),
  },
  ...KINDS[kind].content,
});

const keyed = (properties = {}) => ({
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['name'],
  items: { properties },
});

/** It allows everything, so that only the library's own protection keeps the machinery out of a patch. */
export const openPolicy = regionPolicy([[]]);

export const keyedPolicy = withOpenAPIKeyedLists(openPolicy, {
  properties: { spec: { properties: { items: keyed({ env: keyed() }) } } },
});

/** True for a field that admission keeps at its old value, or fills in. */
export const isAdmissionsOwn = (id: string): boolean => /\/(locked|pull)$/.test(id);

/** Lowers the case of all text, defaults each item's `pull`, and ignores changes to `locked`. */
export function normalise({ object, oldObject }: AdmissionReview): void {
  const lower = (node, encoded) => {
    for (const key in node) {
      const value = node[key];
      if (typeof value === 'object') lower(value, encoded);
      else node[key] = encoded ? encode(decode(value).toLowerCase()) : value.toLowerCase();
    }
  };
  const { data, spec, metadata } = object as any;
  for (const node of [spec, metadata.labels, metadata.annotations]) lower(node, false);
  lower(data, object.kind === 'Secret');
  for (const each of spec?.items ?? []) each.pull ??= 'always';
  const top = object.kind === 'Widget' ? 'spec' : 'data';
  const locked = (oldObject as any)?.[top]?.locked;
  if (locked === undefined) delete (object as any)[top]?.locked;
  else ((object as any)[top] ??= {}).locked = locked;
}
