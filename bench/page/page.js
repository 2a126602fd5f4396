// A page that shows the count and the first screenful of a large list, as a virtual table would.
import { clients } from './clients.js';

const heading = document.querySelector('h1');
const rows = Array.from({ length: 50 }, () => document.createElement('li'));
document.querySelector('ol').append(...rows);

function render(objects) {
  heading.textContent = `${objects.length} Pods`;
  objects.slice(0, rows.length).forEach(({ metadata, status }, index) => {
    const text = `${metadata.name} ${status.phase} ${metadata.resourceVersion}`;
    if (rows[index].textContent !== text) rows[index].textContent = text;
  });
}

let seen = 0;
let changed = () => undefined;

/** Resolves with the number of Pods once they are listed. */
window.list = (client) =>
  new Promise((synced, failed) =>
    clients[client]({ render, synced, failed, changed: () => changed(++seen) })?.catch(failed),
  );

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
