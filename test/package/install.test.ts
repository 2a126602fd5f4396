import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { root } from '../../scripts/entries.mjs';
import { env, packed, run } from './support.js';

// It installs the last commit, so it does not see changes in the working tree.
const fromGit = async () => `git+${pathToFileURL(root).href.replace(/\/$/, '')}`;

const formats = [
  ['import', 'module', (name) => `await import('${name}')`],
  ['require', 'commonjs', (name) => `require('${name}')`],
] as const;

const watchAndSave = (load, entry, proxy, colour) => `(async () => {
  const { LiveResourceStore, commit, conditionalEditors, nativeSource } = ${load(entry)};
  const scope = { version: 'v1', resource: 'configmaps', namespace: 'default' };
  const store = new LiveResourceStore(nativeSource({ proxy: '${proxy}', scope }));
  conditionalEditors(store).byName$({ name: 'settings' }).subscribe(({ editor }) => {
    if (!editor) return;
    editor.set(['data', 'colour'], '${colour}');
    commit(editor).subscribe(({ type, object }) => {
      console.log(type, object.data.colour);
      store.close();
    });
  });
})()`;

describe.each([
  ['a packed tarball', packed],
  ['a git URL', fromGit],
])('installed from %s, beside rxjs alone', (_, specifier) => {
  let project;
  const node = (type, code) => run(project, process.execPath, `--input-type=${type}`, '--eval', code);

  beforeAll(async () => {
    project = mkdtempSync(join(tmpdir(), 'krm-rx-project-'));
    writeFileSync(join(project, 'package.json'), '{ "private": true }');
    await run(project, 'npm', 'install', '--prefer-offline', 'rxjs@7', await specifier(project));
  });
  afterAll(() => rmSync(project, { recursive: true, force: true }));

  /** Runs `npx krm-rx serve --demo` until the test ends, and returns the URL of its API. */
  async function serveDemo() {
    const args = ['--no-install', 'krm-rx', 'serve', '--demo', '--port', '0'];
    const npx = spawn('npx', args, {
      cwd: project,
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    // npx runs the command in a shell, so the whole group has to be ended.
    onTestFinished(() => void process.kill(-npx.pid));
    let output = '';
    npx.stdout.on('data', (data) => (output += data));
    await vi.waitFor(() => expect(output).toMatch(/http:\S+\n/), { timeout: 90_000 });
    return `${/http:\S+/.exec(output)[0]}k8s`;
  }

  test('brings no other package than diff and ws', () => {
    const installed = readdirSync(join(project, 'node_modules')).filter((name) => !/^[.@]/.test(name));
    expect(installed).toEqual(['diff', 'krm-rx', 'rxjs', 'tslib', 'ws']);
    expect(existsSync(join(project, 'node_modules/@kubernetes/client-node'))).toBe(false);
  });

  test.each([...formats.map((format) => [...format, 'krm-rx']), [...formats[0], 'krm-rx/bundle']])(
    'watches and saves through its own command (%#: by %s)',
    async (how, type, load, entry) => {
      expect(await node(type, watchAndSave(load, entry, await serveDemo(), how))).toBe(`committed ${how}`);
    },
  );

  test.each(formats)('has a test kit and a host that load by %s', async (_, type, load) => {
    const code = `console.log(typeof (${load('krm-rx/testing')}).fakeCluster, typeof (${load('krm-rx/host')}).createGateway)`;
    expect(await node(type, code)).toBe('function function');
  });

  test('takes a source from one module format in a store from the other', async () => {
    const code = `
      import { createRequire } from 'node:module';
      import { conditionalEditors } from 'krm-rx';
      import { fakeCluster } from 'krm-rx/testing';
      const { LiveResourceStore } = createRequire(process.cwd() + '/')('krm-rx');
      const store = new LiveResourceStore(fakeCluster().source({ version: 'v1', resource: 'namespaces' }));
      const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
      editor.set(['metadata', 'labels', 'team'], 'web');
      editor.save().subscribe(({ type }) => console.log(type));
      store.close();`;
    expect(await node('module', code)).toBe('saved');
  });

  test('has declarations that TypeScript 5.4 compiles, in both module formats', async () => {
    const code = `
      import { LiveResourceStore, conditionalEditors, type ObjectMeta } from 'krm-rx';
      import { fakeCluster } from 'krm-rx/testing';
      type Settings = { metadata: ObjectMeta; data: { colour: string } };
      const store = new LiveResourceStore(fakeCluster().source<Settings>({ version: 'v1', resource: 'configmaps' }));
      const editor = conditionalEditors(store).open(store.snapshot.objects[0]);
      editor.set(['data', 'colour'], 'blue');
      // @ts-expect-error
      editor.set(['data', 'color'], 'blue');`;
    const files = ['app.mts', 'app.cts'];
    for (const file of files) writeFileSync(join(project, file), code);
    const tsc = ['tsc', '--noEmit', '--strict', '--module', 'node16', '--target', 'es2022', ...files];
    expect(await run(project, 'npx', '--yes', '--prefer-offline', '--package=typescript@5.4', ...tsc)).toBe(
      '',
    );
  });

  describe.each(formats)('names the missing peer, by %s,', (_, type, load) => {
    test.each([
      ['krm-rx/yaml', /Cannot find (package|module) 'yaml'/],
      ['krm-rx/testing/msw', /Cannot find (package|module) 'msw'/],
      ['krm-rx/angular', /Cannot find (package|module) '@angular\/(core|common)/],
      ['krm-rx/angular/signal-forms', /Cannot find (package|module) '@angular\/(core|forms)/],
    ])('of %s', async (entry, message) => {
      await expect(node(type, load(entry))).rejects.toThrow(message);
    });

    test('for a kubeconfig', async () => {
      const code = `(${load('krm-rx/host')}).kubeconfigUpstream({ file: 'package.json' }).catch((e) => console.log(e.message))`;
      expect(await node(type, code)).toContain('npm install @kubernetes/client-node');
    });
  });
});
