// Types into the YAML of a ConfigMap, and reads the CPU time of each keystroke up to the new state's delivery.
import { LiveResourceStore, conditionalEditors } from 'krm-rx';
import { fakeCluster } from 'krm-rx/testing';
import { yamlView } from 'krm-rx/yaml';
import { first, firstValueFrom } from 'rxjs';
import { answer } from '../child.mjs';
import { cpuMs, median, percentile } from '../measure.mjs';

const LINES = 12;

const keyOf = (n) => `key-${String(n).padStart(5, '0')}`;

async function openConfigMap(keys) {
  const data = Object.fromEntries(
    Array.from({ length: keys }, (_, n) => [keyOf(n), `value ${keyOf(n).slice(4)}`]),
  );
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', namespace: 'app' }, data };
  const source = fakeCluster({ objects: [object] }).source({ version: 'v1', resource: 'configmaps' });
  const store = new LiveResourceStore(source);
  store.snapshot$.subscribe(() => undefined);
  const { objects } = await firstValueFrom(store.snapshot$.pipe(first(({ synced }) => synced)));
  return conditionalEditors(store).open(objects[0]);
}

answer({
  async type({ keys }) {
    const editor = await openConfigMap(keys);
    const view = yamlView(editor);
    let text;
    view.state$.subscribe((state) => (text = state.text));
    const bytes = text.length;

    const times = { parses: [], broken: [] };
    for (let line = 0; line < LINES; line++) {
      // Each time somewhere else: more of a value, and then a new entry below it.
      const key = keyOf(Math.floor((((line * 5) % LINES) + 0.5) * (keys / LINES)));
      let caret = text.indexOf('\n', text.indexOf(key));
      for (const typed of [...' more', '\n  ', ...`new${line}: "a b"`]) {
        const next = text.slice(0, caret) + typed + text.slice(caret);
        caret += typed.length;
        const startedMs = cpuMs();
        view.setText(next);
        times[view.state.unapplied ? 'broken' : 'parses'].push(cpuMs() - startedMs);
      }
      const { data } = editor.state.draft;
      if (!data[key].endsWith(' more') || data[`new${line}`] !== 'a b')
        throw new Error('The draft lacks what was typed.');
    }
    const all = [...times.parses, ...times.broken];
    return {
      bytes,
      parsesMs: median(times.parses),
      brokenMs: median(times.broken),
      p95Ms: percentile(all, 0.95),
    };
  },
});
