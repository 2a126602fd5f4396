// This file is compiled, never run. Each line that must not compile says so.
import type { V1Deployment } from '@kubernetes/client-node';
import {
  type Editor,
  type FieldAt,
  type KrmObject,
  LiveResourceStore,
  type ObjectMeta,
  type Path,
  type SaveOutcome,
  conditionalEditors,
  nativeSource,
} from '../../src/index.js';

interface Widget {
  metadata: ObjectMeta;
  spec: {
    replicas?: number;
    mode: 'fast' | 'safe';
    limit: string | { max: number };
    containers: { name: string; image?: string; args?: string[] }[];
    extra?: unknown;
  };
}

declare const editor: Editor<Widget>;
declare const computed: Path;
declare const key: string;
declare const index: number;
declare function same<A, B>(...proof: [A] extends [B] ? ([B] extends [A] ? [] : [never]) : [never]): void;

editor.set(['spec', 'replicas'], 3);
editor.set(['spec', 'replicas'], null);
editor.set(['spec', 'mode'], 'safe');
editor.set(['spec', 'limit', 'max'], 1);
editor.set(['spec', 'containers', index, 'args', 0], '-v');
editor.set(['spec', 'containers', { name: 'web' }, 'image'], 'web:2');
editor.set(['spec', 'containers'], editor.state.draft.spec.containers);
editor.set(['spec', 'extra', 'any', 0, 'thing'], true);
editor.set(['metadata', 'labels', 'app.kubernetes.io/name'], 'web');
editor.set(['metadata', 'labels', key], 'web');
editor.set(computed, { anything: true });
editor.set(['spec', ...computed], 1);
editor.remove(['spec', 'containers', 0]);
editor.rename(['metadata', 'labels'], 'a', 'b');
for (const { path } of editor.state.conflicts) editor.keepLocal(path);
same<FieldAt<Widget, ['spec', 'containers', 0, 'name']>, string>();

// @ts-expect-error A misspelt key.
editor.set(['spec', 'replica'], 3);
// @ts-expect-error A misspelt key, where no value is given.
editor.revert(['spec', 'replica']);
// @ts-expect-error A value of the wrong type.
editor.set(['spec', 'replicas'], '3');
// @ts-expect-error A value outside a union.
editor.set(['spec', 'mode'], 'slow');
// @ts-expect-error undefined is not JSON.
editor.set(['spec', 'replicas'], undefined);
// @ts-expect-error A label is text, whatever its key.
editor.set(['metadata', 'labels', key], 1);
// @ts-expect-error A selector on a field that items lack.
editor.set(['spec', 'containers', { id: 'web' }, 'image'], 'web:2');
// @ts-expect-error A key into a list.
editor.remove(['spec', 'containers', 'length']);
// @ts-expect-error A step into a number.
editor.remove(['spec', 'replicas', 'toFixed']);
// @ts-expect-error A path is not dotted text.
editor.remove('spec.replicas');
// @ts-expect-error Reads are read-only at every depth.
editor.state.draft.spec.containers[0]?.args?.push('-v');

declare const untyped: Editor;
untyped.set(['data', 'colour'], 'blue');
// @ts-expect-error Even an untyped object has typed metadata.
untyped.set(['metadata', 'labels', 'app'], 1);

const scope = { group: 'apps', version: 'v1', resource: 'deployments' };
const store = new LiveResourceStore(nativeSource<V1Deployment>({ proxy: '/k8s', scope }));
for (const row of store.snapshot.objects) {
  const deployment = conditionalEditors(store).open(row);
  deployment.set(
    ['spec', 'template', 'spec', 'containers', { name: 'web' }, 'env', { name: 'A' }, 'value'],
    '1',
  );
  // @ts-expect-error Generated types are checked too.
  deployment.set(['spec', 'template', 'spec', 'containers', 0, 'image'], 1);
}

// @ts-expect-error A source cannot be written by hand.
new LiveResourceStore<KrmObject>({ scope });

declare const outcome: SaveOutcome;
if (outcome.type === 'saved') same<typeof outcome.warnings, readonly string[]>();
// @ts-expect-error Only some outcomes have an error.
void outcome.error;

/** A component for any kind can resolve the conflicts that it is given. */
export function keepAll<T>(anyKind: Editor<T>): void {
  for (const { path } of anyKind.state.conflicts) anyKind.keepLocal(path);
}
