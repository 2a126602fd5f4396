// Types into one object of a synced store, and times each keystroke up to the new state's delivery.
import { LiveResourceStore, conditionalEditors, consolePolicy, nativeSource } from 'krm-rx';
import { setTimeout as sleep } from 'node:timers/promises';
import { first, firstValueFrom } from 'rxjs';
import { answer } from '../child.mjs';
import { scopeOf } from '../clients.mjs';
import { median, percentile } from '../measure.mjs';

const KEYSTROKES = 500;

answer({
  /** With `keyed`, lists are merged by key. With `allEdited`, every key of `data` has an edit already. */
  async type({ origin, resource, path, keyed, allEdited }) {
    const store = new LiveResourceStore(nativeSource({ proxy: origin, scope: scopeOf(resource) }));
    store.snapshot$.subscribe(() => undefined);
    const { objects } = await firstValueFrom(store.snapshot$.pipe(first(({ synced }) => synced)));
    const object = objects[objects.length >> 1];
    const editor = conditionalEditors(store, keyed ? { policy: consolePolicy } : {}).open(object);
    const edited = allEdited ? Object.keys(object.data) : [];
    if (allEdited) editor.set(['data'], Object.fromEntries(edited.map((key) => [key, 'edited'])));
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
    const { changes } = editor.state;
    if (changes.length !== (edited.length || 1) || (keyed && changes[0].path.length !== path.length)) {
      throw new Error('The draft does not have the changes that the measurement is about.');
    }
    return { medianMs: median(timesMs), p99Ms: percentile(timesMs, 0.99) };
  },
});
