// Signals, a form control and the leave-page guard, in an application without components.
import '@angular/compiler';
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { runInInjectionContext, signal } from '@angular/core';
import { FormControl } from '@angular/forms';
import { createApplication } from '@angular/platform-browser';
import {
  type KrmOptions,
  bindControl,
  fieldSignal,
  injectCollection,
  injectEditor,
  injectKrm,
  leavePageGuard,
  provideKrmTesting,
} from 'krm-rx/angular';
import { fakeCluster } from 'krm-rx/testing';
import { firstValueFrom as first } from 'rxjs';
import { type ConfigMap, ref, scope, settings, until } from './shared.js';

const { window } = new (createRequire(import.meta.url)('jsdom').JSDOM)();
Object.assign(globalThis, { window, document: window.document });

const cluster = fakeCluster({ objects: [settings] });
const environment = { production: false, identity: signal<string | null>('alice'), lingerMs: 0 };
const options: KrmOptions = environment;
const app = await createApplication({ providers: [provideKrmTesting(cluster, options)] });

class Page {
  readonly krm = injectKrm();
  readonly all = injectCollection<ConfigMap>(() => ({ ...scope, namespaced: true }));
  readonly editor = injectEditor<ConfigMap>(() => ref);
  readonly colour = bindControl(this.editor, ['data', 'colour'], new FormControl(''));
  readonly size = fieldSignal(this.editor, ['data', 'size'], { empty: '' });
}
const page = runInInjectionContext(app.injector, () => new Page());
await until(() => page.all.live() && page.colour.value === 'red');
assert.deepEqual(
  [page.all.status(), page.editor.status(), page.all.objects(), page.all.errors()],
  ['ready', 'ready', [cluster.get(ref)], []],
);

page.colour.setValue('blue');
page.size.set('large');
cluster.patch(ref, { data: { colour: 'green' } });
const conflict = { path: ['data', 'colour'], base: 'red', mine: 'blue', theirs: 'green' };
assert.deepEqual(await until(() => page.colour.errors), { krmConflict: conflict });
assert.deepEqual(
  [page.editor.conflicts(), page.editor.canSave(), page.size.changed(), page.krm.unsaved().length],
  [[conflict], false, true, 1],
);
const guard = leavePageGuard<Page>(
  ({ editor }) => editor,
  () => false,
);
assert.equal(
  runInInjectionContext(app.injector, () => guard(page)),
  false,
);

page.editor.keepLocal(['data', 'colour']);
assert.deepEqual(await first(page.editor.save()), { type: 'saved', warnings: [] });
await until(() => !page.editor.unsaved());
assert.deepEqual(cluster.get<ConfigMap>(ref)?.data, { colour: 'blue', size: 'large' });

environment.identity.set(null);
assert.deepEqual([page.all.status(), page.all.objects()], ['idle', []]);
app.destroy();
