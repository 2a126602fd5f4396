// Types into one object of a synced store, and times each keystroke up to the new state's delivery.
import { LiveResourceStore, conditionalEditors, nativeSource } from 'krm-rx';
import { setTimeout as sleep } from 'node:timers/promises';
import { first, firstValueFrom } from 'rxjs';
import { answer } from '../child.mjs';
import { scopeOf } from '../clients.mjs';
import { median, percentile } from '../measure.mjs';

const KEYSTROKES = 500;

answer({
  async type({ origin, resource, path }) {
    const store = new LiveResourceStore(nativeSource({ proxy: origin, scope: scopeOf(resource) }));
    store.snapshot$.subscribe(() => undefined);
    const { objects } = await firstValueFrom(store.snapshot$.pipe(first(({ synced }) => synced)));
    const editor = conditionalEditors(store).open(objects[objects.length >> 1]);
    let shown;
    editor.state$.subscribe(({ draft }) => (shown = path.reduce((value, key) => value[key], draft)));

    const timesMs = [];
    for (let n = 0; n < KEYSTROKES; n++) {
      await sleep(1);
      const text = `${shown}x`;
      const startedMs = performance.now();
      editor.set(path, text);
      timesMs.push(performance.now() - startedMs);
      if (shown !== text) throw new Error('The editor does not show what was typed.');
    }
    return { medianMs: median(timesMs), p99Ms: percentile(timesMs, 0.99) };
  },
});
