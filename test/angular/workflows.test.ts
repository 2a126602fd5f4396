// @vitest-environment jsdom
import {
  CONTAINERS,
  app,
  appContainer,
  configMap,
  sent,
  settings,
  use,
  web,
  withContainers,
} from './support/app.js';
import { HttpErrorResponse, HttpResponse, provideHttpClient, withInterceptors } from '@angular/common/http';
import { signal } from '@angular/core';
import { TestBed } from '@angular/core/testing';
import { firstValueFrom, of, throwError } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { injectEditor, injectKrm } from '../../src/angular/index.js';
import { autosave, commit, preview, undoHistory } from '../../src/index.js';
import { yamlView } from '../../src/yaml/index.js';

const COLOUR = ['data', 'colour'];
const open = (scope, options?) => use(() => injectEditor<any>(() => scope, options));

describe('a private draft', () => {
  it('commits beside a half-typed image, which stays in its own draft', async () => {
    const cluster = app();
    const [form, action] = [open(web), open(web, { draft: 'private' })];
    form.set([...CONTAINERS, 0, 'image'], 'app:half');
    action.set(['metadata', 'annotations', 'restarted'], 'now');
    expect(await firstValueFrom(commit(action))).toMatchObject({ type: 'committed' });
    expect(cluster.get<any>(web).spec.template.spec.containers).toEqual([appContainer]);
    expect([form.changes().length, form.draft().metadata.annotations, cluster.openWatches]).toEqual([
      1,
      { restarted: 'now' },
      1,
    ]);
  });

  it('asks before the page unloads, and ends with its component', () => {
    vi.useFakeTimers();
    const cluster = app({ lingerMs: 0 });
    const dialog = open(settings, { draft: 'private' });
    const mayUnload = () => window.dispatchEvent(new Event('beforeunload', { cancelable: true }));
    dialog.set(COLOUR, 'red');
    TestBed.tick();
    expect([mayUnload(), use(injectKrm).unsaved()]).toEqual([false, []]);
    dialog.destroy();
    vi.advanceTimersByTime(1);
    expect([mayUnload(), cluster.openWatches]).toEqual([true, 0]);
  });

  it('finishes a commit that has to be sent again after its component has gone', () => {
    vi.useFakeTimers();
    const cluster = app({ lingerMs: 0 });
    const dialog = open(settings, { draft: 'private' });
    const outcomes = [];
    cluster.setLatency(50);
    dialog.set(COLOUR, 'red');
    commit(dialog).subscribe(({ type }) => outcomes.push(type));
    cluster.patch(settings, { data: { size: 'large' } });
    dialog.destroy();
    vi.advanceTimersByTime(5000);
    expect([outcomes, sent(cluster, 'patch').length, cluster.openWatches]).toEqual([['committed'], 2, 0]);
  });
});

describe("the core's workflows", () => {
  function twoMaps(options?) {
    const cluster = app();
    cluster.create(configMap('other', { colour: 'green' }));
    const name = signal('settings');
    const editor = use(() =>
      injectEditor<any>(() => (name() ? { ...settings, name: name() } : undefined), options),
    );
    const turnTo = (next) => (name.set(next), TestBed.tick());
    return { cluster, editor, turnTo };
  }

  it('answer unavailable without a draft, and preview the one that is there at subscription', async () => {
    const { editor, turnTo } = twoMaps();
    const preview$ = preview(editor);
    turnTo('');
    expect([
      await firstValueFrom(commit(editor)),
      await firstValueFrom(preview$),
      editor.blockedBy(),
    ]).toEqual([{ type: 'unavailable' }, { type: 'unavailable' }, 'unavailable']);
    turnTo('other');
    editor.set(COLOUR, 'red');
    expect(await firstValueFrom(preview$)).toMatchObject({ object: { data: { colour: 'red' } } });
  });

  it.each(['shared', 'private'])('autosave each %s draft, also when it is left', (draft) => {
    vi.useFakeTimers();
    const { cluster, editor, turnTo } = twoMaps({ draft });
    const saving = autosave(editor).subscribe();
    editor.set(COLOUR, 'red');
    turnTo('other');
    editor.set(COLOUR, 'pink');
    editor.destroy();
    vi.advanceTimersByTime(1);
    const colours = ['settings', 'other'].map((name) => cluster.get<any>({ ...settings, name }).data.colour);
    expect([colours, saving.closed]).toEqual([['red', 'pink'], true]);
  });

  it('undo a batch as one step, and keep no steps of another object', () => {
    const { editor, turnTo } = twoMaps();
    const history = undoHistory(editor);
    const states = [];
    const subscription = history.state$.subscribe(({ canUndo }) => states.push(canUndo));
    editor.batch(() => [editor.set(COLOUR, 'red'), editor.set(['data', 'size'], 'large')]);
    history.undo();
    expect([editor.changes(), editor.blockedBy()]).toEqual([[], 'unchanged']);
    history.redo();
    turnTo('other');
    expect([states, history.state]).toEqual([
      [false, true, false, true, false],
      { canUndo: false, canRedo: false },
    ]);
    editor.destroy();
    expect(subscription.closed).toBe(true);
  });

  it('keep a YAML pane right by replacements alone', () => {
    const { cluster, editor, turnTo } = twoMaps();
    turnTo('');
    const view = yamlView(editor);
    let pane = '';
    view.state$.subscribe(({ replacements }) => {
      for (const { from, to, insert } of replacements.toReversed())
        pane = pane.slice(0, from) + insert + pane.slice(to);
    });
    expect(() => view.setText('a: b')).toThrow(/no draft/);
    turnTo('settings');
    view.setText((pane = pane.replace('blue', 'red')));
    cluster.patch(settings, { data: { size: 'large' } });
    expect([pane, editor.draft().data]).toEqual([view.state.text, { colour: 'red', size: 'large' }]);
    turnTo('other');
    expect([pane, pane.includes('green')]).toEqual([view.state.text, true]);
    turnTo('');
    expect(pane).toBe('');
  });

  it('tell what became of the last save', () => {
    const { editor } = twoMaps({ fieldManager: 'settings-page' });
    editor.set(COLOUR, 'red');
    editor.save();
    expect(editor.lastSave()).toBe('stored');
  });
});

describe("schema: 'load'", () => {
  const kind = { group: 'apps', version: 'v1', kind: 'Deployment' };
  const list = { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] };
  const document = {
    paths: { '/apis/apps/v1/deployments': { get: { 'x-kubernetes-group-version-kind': kind } } },
    components: {
      schemas: {
        Deployment: {
          'x-kubernetes-group-version-kind': [kind],
          ...CONTAINERS.reduceRight((inner, key) => ({ properties: { [key]: inner } }), list as object),
        },
      },
    },
  };
  function serving(...statuses) {
    const answer = vi.fn(() => {
      const status = statuses.shift();
      return status
        ? throwError(() => new HttpErrorResponse({ status }))
        : of(new HttpResponse({ body: document }));
    });
    const interceptor = (request, next) => (request.url.includes('/openapi/') ? answer() : next(request));
    return { answer, cluster: app({}, [provideHttpClient(withInterceptors([interceptor]))]) };
  }

  it('merges lists by their declared keys, and asks once for a kind', () => {
    const { cluster, answer } = serving();
    const editor = open(web, { schema: 'load' });
    open({ ...web, name: 'other' }, { schema: 'load' });
    editor.set([...CONTAINERS, 0, 'image'], 'app:2');
    cluster.patch(web, withContainers({ name: 'first', image: 'first:1' }, appContainer));
    expect(editor.draft().spec.template.spec.containers.map(({ image }) => image)).toEqual([
      'first:1',
      'app:2',
    ]);
    expect([editor.conflicts(), answer.mock.calls.length]).toEqual([[], 1]);
  });

  it("opens on a fake cluster, which has no schemas, with the policy's own list keys", () => {
    app();
    expect(open(web, { schema: 'load' }).status()).toBe('ready');
  });

  it('says why there is no schema, and asks again on reconnect()', () => {
    serving(403, 500);
    const editor = open(web, { schema: 'load' });
    const statuses = [0, 1, 2].map(() => {
      const status = [editor.status(), editor.error()?.httpStatus];
      editor.reconnect();
      return status;
    });
    expect(statuses).toEqual([
      ['forbidden', 403],
      ['failed', 500],
      ['ready', undefined],
    ]);
  });
});

it.each([
  [{ Draft: 'private' }, /Did you mean "draft"/],
  [{ draft: 'own' }, /'shared' or 'private'/],
  [{ shema: 'load' }, /Did you mean "schema"/],
  [{ lateTypng: 'keep' }, /Did you mean "lateTyping"/],
])('injectEditor refuses the options %o', (options, message) => {
  app();
  expect(() => open(web, options)).toThrow(message);
});
