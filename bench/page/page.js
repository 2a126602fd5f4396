// A page that shows the count and one sorted screenful of a large list, as a virtual table would.
import { LiveResourceStore, liveQuery, machineryPaths, nativeSource } from '/krm-rx.js';

const heading = document.querySelector('h1');
const rows = Array.from({ length: 50 }, () => document.createElement('li'));
document.querySelector('ol').append(...rows);

// In this order every event moves its Pod to the top, so each frame has new rows to show.
const lastChange = ({ metadata }) => Number(metadata.resourceVersion);

function render({ objects, total }) {
  heading.textContent = `${total} Pods`;
  objects.forEach((pod, index) => {
    const text = `${pod.metadata.name} ${pod.status.phase} ${lastChange(pod)}`;
    if (rows[index].textContent !== text) rows[index].textContent = text;
  });
}

let store;

/** Resolves with the number of Pods once they are listed. */
window.list = () =>
  new Promise((resolve, reject) => {
    const scope = { version: 'v1', resource: 'pods' };
    store = new LiveResourceStore(nativeSource({ proxy: '', scope, omit: machineryPaths }));
    store.connection$.subscribe(({ error }) => error && reject(error));
    liveQuery(store, { orderBy: lastChange, descending: true, limit: rows.length }).subscribe((result) => {
      render(result);
      if (result.synced) resolve(result.total);
    });
  });

/** Resolves once this many events have been applied. */
window.receive = (events) =>
  new Promise((resolve) => store.objectEvents$.subscribe(() => --events === 0 && resolve()));

/** True when the rows show what a sort from scratch would. */
window.showsNewest = () => {
  const versions = store.snapshot.objects.map(lastChange).sort((a, b) => b - a);
  return rows.every((row, index) => row.textContent.endsWith(` ${versions[index]}`));
};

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
