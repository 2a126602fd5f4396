// A page that shows the count and the first screenful of a large list, as a virtual table would.
import { LiveResourceStore, nativeSource } from '/krm-rx.js';

const heading = document.querySelector('h1');
const rows = Array.from({ length: 50 }, () => document.createElement('li'));
document.querySelector('ol').append(...rows);

function render({ objects }) {
  heading.textContent = `${objects.length} Pods`;
  objects.slice(0, rows.length).forEach(({ metadata, status }, index) => {
    const text = `${metadata.name} ${status.phase} ${metadata.resourceVersion}`;
    if (rows[index].textContent !== text) rows[index].textContent = text;
  });
}

let store;
let seen = 0;
let changed = () => undefined;

/** Resolves with the number of Pods once they are listed. */
window.list = () =>
  new Promise((resolve, reject) => {
    store = new LiveResourceStore(nativeSource({ proxy: '', scope: { version: 'v1', resource: 'pods' } }));
    store.snapshot$.subscribe(render);
    store.snapshot$.subscribe(({ synced, objects }) => synced && resolve(objects.length));
    store.connection$.subscribe(({ error }) => error && reject(error));
    store.objectEvents$.subscribe(({ type }) => type === 'modified' && changed(++seen));
  });

/** Resolves once this many events have been applied. */
window.receive = (events) => new Promise((resolve) => (changed = (count) => count >= events && resolve()));

const longTasksMs = [];
new PerformanceObserver((entries) =>
  longTasksMs.push(...entries.getEntries().map(({ duration }) => duration)),
).observe({
  type: 'longtask',
});

/** The durations of the tasks over 50 ms since the last call. */
window.takeLongTasks = async () => {
  await new Promise((resolve) => setTimeout(resolve, 500));
  return longTasksMs.splice(0);
};

/** Blocks the main thread, to prove that a long task is seen. */
window.block = (ms) =>
  setTimeout(() => {
    for (const until = performance.now() + ms; performance.now() < until;);
  });
